/* Cuts the iterations of an `omp for` into shares. A static schedule gives each thread exactly the iterations
 * that OpenMP would, since a loop under `nowait` and the next may rely on that. */
#include "launch.h"

#include <omp.h>

/* A dynamic schedule has about so many for each thread, each a whole number of the user's chunks. */
enum { SHARES_PER_THREAD = 64 };

static pragmacc_int trips_of(const pragmacc_shared_loop *loop) {
  pragmacc_int distance = loop->step > 0 ? loop->limit - loop->start : loop->start - loop->limit;
  return distance > 0 ? pragmacc_divide_up(distance, pragmacc_max(loop->step, -loop->step)) : 0;
}

static int is_modest(pragmacc_int value) { return -PRAGMACC_LARGEST < value && value < PRAGMACC_LARGEST; }

int pragmacc_start_sharing(pragmacc_sharing *sharing, const pragmacc_sharing *given) {
  const pragmacc_shared_loop *loop;
  *sharing = *given;
  sharing->total = 1;
  for (loop = given->loops; loop < given->loops + given->depth; loop++) {
    if (!loop->step || !is_modest(loop->step) || !is_modest(loop->start) || !is_modest(loop->limit)) return 0;
    sharing->total = pragmacc_product(sharing->total, trips_of(loop));
  }
  if (pragmacc_get_settings()->is_tested) sharing->least = 1;
  return sharing->total >= sharing->least && is_modest(sharing->total) && is_modest(given->chunk) &&
         (given->is_dynamic || given->chunk <= 0 || given->chunk >= sharing->least);
}

/* 0 if each thread has one share. */
static pragmacc_int share_length(const pragmacc_sharing *sharing) {
  pragmacc_int chunk = pragmacc_max(sharing->chunk, sharing->is_dynamic), wanted;
  if (!sharing->is_dynamic) return chunk;
  wanted = pragmacc_max(sharing->total / SHARES_PER_THREAD / omp_get_num_threads(), sharing->least);
  return pragmacc_divide_up(wanted, chunk) * chunk;
}

pragmacc_int pragmacc_count_shares(const pragmacc_sharing *sharing) {
  pragmacc_int length = share_length(sharing);
  return length ? pragmacc_divide_up(sharing->total, length)
                : pragmacc_min(sharing->total, omp_get_num_threads());
}

/* With one share a thread, the first threads take what is left over. */
static pragmacc_int share_start(const pragmacc_sharing *sharing, pragmacc_int share) {
  pragmacc_int length = share_length(sharing), threads = omp_get_num_threads();
  if (length) return pragmacc_min(share * length, sharing->total);
  return sharing->total / threads * share + pragmacc_min(share, sharing->total % threads);
}

void pragmacc_open_share(pragmacc_piece *piece, const pragmacc_sharing *sharing, pragmacc_int share) {
  piece->at = share_start(sharing, share);
  piece->end = share_start(sharing, share + 1);
}

/* From the innermost loop outwards, it takes whole loops while they fit, then part of one, and then one
 * iteration of each. */
int pragmacc_next_piece(pragmacc_piece *piece, const pragmacc_sharing *sharing) {
  pragmacc_int position = piece->at, size = 1;
  int level, is_whole = 1;
  if (piece->at == piece->end) return 0;
  for (level = sharing->depth - 1; level >= 0; level--) {
    const pragmacc_shared_loop *loop = &sharing->loops[level];
    pragmacc_int trips = pragmacc_max(trips_of(loop), 1), first = position % trips;
    pragmacc_int count = is_whole ? pragmacc_min(trips - first, (piece->end - piece->at) / size) : 1;
    piece->pcc_first[level] = loop->start + first * loop->step;
    piece->pcc_limit[level] = loop->start + (first + count) * loop->step;
    is_whole &= count == trips;
    size *= count;
    position /= trips;
  }
  piece->at += size;
  return 1;
}

void pragmacc_end_piece(pragmacc_site *site) {
  pragmacc_end(site);
  if (pragmacc_get_settings()->profile) pragmacc_record_team(site, omp_get_num_threads());
}
