/* The messages of a plan. MPI gets each parcel's ranges as one datatype, which is kept while the memory stays
 * where it is. Rank 0 goes through a buffer where offload/writes.c must see the bytes. */
#include "mpi.h"

#include <stdlib.h>

enum { KEPT_BUFFER = 1 << 20 };

static pragmacc_writes writes;

pragmacc_writes *pragmacc_ranks_writes(void) { return &writes; }

static void forget_layout(pragmacc_parcel *parcel) {
  pragmacc_the_network()->forget(parcel->layout);
  free(parcel->staged);
  parcel->layout = NULL;
  parcel->staged = NULL;
}

static int needs_buffer(const pragmacc_parcel *parcel) {
  if (pragmacc_rank() > 0) return 0;
  return parcel->sends ? pragmacc_is_witnessed(&writes, &parcel->bytes)
                       : !pragmacc_is_subset(&parcel->bytes, &writes.sure);
}

static void lay_out_parcel(pragmacc_parcel *parcel) {
  pragmacc_int version = pragmacc_rank() > 0 ? pragmacc_space_version() : writes.version;
  pragmacc_set local = {0, 0, 0};
  if (parcel->layout && parcel->version == version) return;
  forget_layout(parcel);
  if (needs_buffer(parcel)) {
    parcel->staged = pragmacc_must_allocate(pragmacc_set_bytes(&parcel->bytes), 1);
    pragmacc_add_range(&local, pragmacc_bytes_at(parcel->staged, pragmacc_set_bytes(&parcel->bytes)));
  } else {
    local = pragmacc_local_ranges(&parcel->bytes);
  }
  parcel->layout = pragmacc_the_network()->describe(&local.items->low, local.count);
  parcel->version = version;
  pragmacc_free_set(&local);
}

static void pass_through_buffer(const pragmacc_parcel *parcel) {
  const pragmacc_range *range;
  char *at = parcel->staged;
  PRAGMACC_EACH(range, parcel->bytes) {
    if (parcel->sends)
      pragmacc_pack(&writes, *range, at);
    else
      pragmacc_unpack(&writes, *range, at);
    at += pragmacc_length(*range);
  }
}

void pragmacc_start_exchange(pragmacc_exchange *exchange) {
  pragmacc_parcel *parcel;
  pragmacc_tell_gpu(&exchange->outgoing, PRAGMACC_FETCHES);
  pragmacc_tell_gpu(&exchange->lost, PRAGMACC_TAKES | PRAGMACC_FORGETS);
  PRAGMACC_EACH(parcel, exchange->parcels) {
    lay_out_parcel(parcel);
    if (parcel->staged && parcel->sends) pass_through_buffer(parcel);
    pragmacc_the_network()->post(parcel->layout, parcel->sends, parcel->peer);
  }
}

void pragmacc_finish_exchange(pragmacc_exchange *exchange) {
  int is_traced = pragmacc_get_settings()->trace_path && pragmacc_rank() == 0 && exchange->parcels.count > 0;
  double start = is_traced ? pragmacc_now() : 0;
  pragmacc_parcel *parcel;
  pragmacc_the_network()->wait();
  PRAGMACC_EACH(parcel, exchange->parcels) {
    if (parcel->staged && !parcel->sends) pass_through_buffer(parcel);
    if (parcel->staged && pragmacc_set_bytes(&parcel->bytes) > KEPT_BUFFER) forget_layout(parcel);
  }
  pragmacc_tell_gpu(&exchange->incoming, PRAGMACC_TAKES);
  if (is_traced)
    pragmacc_trace("transfer", "to and from other ranks", start,
                   pragmacc_set_bytes(&exchange->incoming) + pragmacc_set_bytes(&exchange->outgoing));
}

void pragmacc_free_exchange(pragmacc_exchange *exchange) {
  pragmacc_parcel *parcel;
  PRAGMACC_EACH(parcel, exchange->parcels) {
    forget_layout(parcel);
    pragmacc_free_set(&parcel->bytes);
  }
  free(exchange->parcels.items);
  pragmacc_free_set(&exchange->incoming);
  pragmacc_free_set(&exchange->outgoing);
  pragmacc_free_set(&exchange->lost);
}
