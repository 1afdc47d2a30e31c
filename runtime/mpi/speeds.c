/* Which ranks have GPUs, and how fast each rank is. A GPU serves one rank, and the others use their threads.
 * Speeds come from PRAGMACC_PLATFORM, or else from copying memory, as most loops of a model are bound by
 * that. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

/* Measured speeds that lie this close are taken for the same, so that equal ranks get equal blocks. */
#define NOISE 1.3

enum { COPIED_BYTES = 16 << 20, COPIES = 3 };

typedef struct {
  pragmacc_name remote;
  pragmacc_int wants_gpus, measures;
} survey_request;

typedef struct {
  char host[PRAGMACC_HOST_NAME];
  unsigned long gpus[PRAGMACC_MOST_GPUS];
  int gpu_count;
} rank_equipment;

typedef struct {
  double threads, gpu; /* the second is 0 without one */
  int device;
} rank_speed;

static const pragmacc_backend *own_gpu;
static rank_speed *surveyed;
static double *speeds[2], total_with_gpus;
static int has_sought_gpus;

const pragmacc_backend *pragmacc_own_gpu(void) { return own_gpu; }
const double *pragmacc_rank_speeds(int with_gpus) { return speeds[with_gpus]; }
int pragmacc_rank_has_gpu(int rank) { return surveyed && surveyed[rank].gpu > 0; }
double pragmacc_speed_with_gpus(void) { return has_sought_gpus ? total_with_gpus : 0; }

void pragmacc_tell_gpu(const pragmacc_set *bytes, int what) {
  pragmacc_set local;
  if (!own_gpu || bytes->count == 0) return;
  local = pragmacc_local_ranges(bytes);
  pragmacc_sort_set(&local);
  if (what & PRAGMACC_FETCHES) own_gpu->fetch(&local);
  if (what & PRAGMACC_TAKES) own_gpu->take(&local);
  if (what & PRAGMACC_FORGETS) own_gpu->forget_writes(&local);
  pragmacc_free_set(&local);
}

/* In the order of the ranks, each takes the first device that it sees and that is still free. Returns this
 * rank's, or -1. */
static int assign_devices(const rank_equipment *all) {
  unsigned long *taken = pragmacc_must_allocate(pragmacc_rank() + 1, sizeof *taken);
  int count = 0, device = -1, rank, i;
  for (rank = 0; rank <= pragmacc_rank(); rank++) {
    for (device = 0; device < all[rank].gpu_count; device++) {
      for (i = 0; i < count && taken[i] != all[rank].gpus[device];) i++;
      if (i == count) break;
    }
    if (device == all[rank].gpu_count) device = -1;
    if (device >= 0) taken[count++] = all[rank].gpus[device];
  }
  free(taken);
  return device;
}

static void copy_share(void *memory, int thread, int team) {
  pragmacc_int bytes = COPIED_BYTES / team;
  memcpy((char *)memory + thread * bytes, (char *)memory + COPIED_BYTES + thread * bytes, (size_t)bytes);
}

/* All ranks do this at once, so those of one host share its memory as they will later. */
static double measure_threads(void) {
  char *memory = memset(pragmacc_must_have(malloc(2 * (size_t)COPIED_BYTES)), 1, 2 * (size_t)COPIED_BYTES);
  pragmacc_context context;
  double best = 0, start, speed;
  int round;
  pragmacc_get_context(&context);
  for (round = 0; round < COPIES; round++) {
    start = pragmacc_now();
    pragmacc_run_loose_team(pragmacc_available_threads(), &context, copy_share, memory);
    if ((speed = COPIED_BYTES / (pragmacc_now() - start + 1e-9)) > best) best = speed;
  }
  free(memory);
  return best;
}

static void use_listed_speeds(const rank_equipment *all) {
  int ranks = pragmacc_rank_count(), rank, other;
  for (rank = 0; rank < ranks; rank++)
    if (surveyed[rank].gpu > 0)
      surveyed[rank].gpu = pragmacc_listed_speed(all[rank].host, surveyed[rank].device);
  for (rank = 0; rank < ranks; rank++) {
    int neighbours = 0, without_gpu = 0;
    for (other = 0; other < ranks; other++) {
      if (strcmp(all[rank].host, all[other].host) != 0) continue;
      neighbours++;
      without_gpu += !pragmacc_rank_has_gpu(other);
    }
    speeds[0][rank] = pragmacc_listed_speed(all[rank].host, -1) / neighbours;
    speeds[1][rank] =
        pragmacc_rank_has_gpu(rank) ? surveyed[rank].gpu : speeds[0][rank] * neighbours / without_gpu;
  }
}

static void use_measured_speeds(void) {
  int ranks = pragmacc_rank_count(), rank, other, with_gpus;
  for (with_gpus = 0; with_gpus < 2; with_gpus++)
    for (rank = 0; rank < ranks; rank++) {
      double *own = speeds[with_gpus],
             speed = with_gpus && pragmacc_rank_has_gpu(rank) ? surveyed[rank].gpu : surveyed[rank].threads;
      for (other = 0; other < rank && (own[other] > speed * NOISE || speed > own[other] * NOISE);) other++;
      own[rank] = other < rank ? own[other] : speed;
    }
}

static void note_speeds(const survey_request *request, const rank_equipment *all) {
  int ranks = pragmacc_rank_count(), rank;
  free(speeds[0]);
  speeds[0] = pragmacc_must_allocate(2L * ranks, sizeof(double));
  speeds[1] = speeds[0] + ranks;
  if (request->measures)
    use_measured_speeds();
  else
    use_listed_speeds(all);
  for (total_with_gpus = 0, rank = 0; rank < ranks; rank++)
    total_with_gpus += speeds[1][rank] / speeds[0][0] / ranks;
}

void pragmacc_follow_survey(const pragmacc_event *event) {
  const survey_request *request = (const survey_request *)(event + 1);
  const pragmacc_network *mpi = pragmacc_the_network();
  const pragmacc_remote *remote = (const pragmacc_remote *)PRAGMACC_POINTER(mpi->address_of(request->remote));
  const pragmacc_backend *gpu = request->wants_gpus ? remote->cuda() : NULL;
  rank_equipment own = {{0}}, *all = pragmacc_must_allocate(pragmacc_rank_count(), sizeof own);
  rank_speed speed = {0, 0, -1};
  mpi->host_name(own.host);
  if (gpu) own.gpu_count = gpu->for_ranks->list(remote, pragmacc_rank() > 0, own.gpus, PRAGMACC_MOST_GPUS);
  mpi->all_gather(&own, sizeof own, all);
  if (request->measures) speed.threads = measure_threads();
  if (gpu && (speed.device = assign_devices(all)) >= 0)
    speed.gpu = gpu->for_ranks->open(remote, speed.device);
  if (speed.gpu > 0) own_gpu = gpu;
  free(surveyed);
  mpi->all_gather(&speed, sizeof speed,
                  surveyed = pragmacc_must_allocate(pragmacc_rank_count(), sizeof speed));
  if (pragmacc_rank() == 0) note_speeds(request, all);
  free(all);
}

void pragmacc_survey_ranks(const pragmacc_remote *remote, int wants_gpus) {
  survey_request request = {{0, 0}, wants_gpus, !pragmacc_read_platform()};
  if (has_sought_gpus || (!wants_gpus && (surveyed || request.measures))) return;
  has_sought_gpus = wants_gpus;
  pragmacc_the_network()->name_of((pragmacc_int)remote, &request.remote);
  pragmacc_start_event(PRAGMACC_SURVEY);
  pragmacc_add_to_event(&request, sizeof request);
  pragmacc_follow_survey(pragmacc_announce_event());
}
