/* Launching a kernel costs the host microseconds. So the planned launches of a group wait in a *batch*, which
 * ends where a step starts again or the host needs the device. A batch that comes a second time, with the
 * same arguments, is recorded as a CUDA graph, and is one call from then on.
 *
 * A batch may also be tiled in time. Whether that pays depends on the card, so both graphs are timed once. */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_GRAPH = 3, USUAL_BATCH = 32, TESTED_BATCH = 4, LONGEST_BATCH = 1024, KNOWN_BATCHES = 16 };
enum { PLAIN, TILED, VERSIONS };

/* Each launch's plan, by its serial number, and then its environment. */
typedef PRAGMACC_LIST(pragmacc_int) batch_key;

typedef struct {
  batch_key key;
  pragmacc_int last_use;
  int uses, best;
  void *graphs[VERSIONS];
  double seconds[VERSIONS];
} known_batch;

typedef PRAGMACC_LIST(pragmacc_waiting_launch) list_of_launches;
static list_of_launches batch;
static batch_key arguments;
static known_batch known_batches[KNOWN_BATCHES];
static pragmacc_int submissions;
static int is_submitting;

void pragmacc_launch_waiting(const pragmacc_waiting_launch *launch, char *environments, pragmacc_range span) {
  pragmacc_gpu_run *run = &launch->plan->run;
  run->environment = environments + launch->environment;
  run->launches = 0;
  pragmacc_device_must("cannot launch a kernel", pragmacc_launch_kernels(run, span));
}

static void launch_batch(int version) {
  const pragmacc_waiting_launch *launch;
  if (version == TILED)
    pragmacc_launch_in_tiles(batch.items, batch.count, (char *)arguments.items, 0);
  else
    PRAGMACC_EACH(launch, batch)
      pragmacc_launch_waiting(launch, (char *)arguments.items, launch->plan->run.offload->share.spans[0]);
}

/* NULL if CUDA cannot make one. */
static void *record_graph(int version) {
  void *graph = NULL;
  if (pragmacc_device()->start_graph(pragmacc_stream())) return NULL;
  launch_batch(version);
  return pragmacc_device()->end_graph(pragmacc_stream(), &graph) ? NULL : graph;
}

static void free_graph(void **graph) {
  if (*graph) pragmacc_device_did("cannot free a graph", pragmacc_device()->free_graph(*graph));
  *graph = NULL;
}

/* A new one takes the place of that which has gone unused for longest. */
static known_batch *find_batch(void) {
  known_batch *each, *oldest = known_batches;
  size_t bytes = (size_t)arguments.count * sizeof *arguments.items;
  for (each = known_batches; each < known_batches + KNOWN_BATCHES; each++) {
    if (each->key.count == arguments.count && memcmp(each->key.items, arguments.items, bytes) == 0)
      return each;
    if (each->last_use < oldest->last_use) oldest = each;
  }
  free_graph(&oldest->graphs[PLAIN]);
  free_graph(&oldest->graphs[TILED]);
  free(oldest->key.items);
  memset(oldest, 0, sizeof *oldest);
  oldest->key.items = memcpy(pragmacc_must_have(malloc(bytes)), arguments.items, bytes);
  oldest->key.count = arguments.count;
  return oldest;
}

static void record_graphs(known_batch *known) {
  known->graphs[PLAIN] = record_graph(PLAIN);
  if (known->graphs[PLAIN] && pragmacc_launch_in_tiles(batch.items, batch.count, NULL, 1) > 0)
    known->graphs[TILED] = record_graph(TILED);
}

static void launch_graph(void *graph) {
  pragmacc_device_must("cannot launch a graph", pragmacc_device()->launch_graph(graph, pragmacc_stream()));
}

/* A graph's first launch also loads it, so each version gets two. */
static void time_version(known_batch *known, int version) {
  double start;
  pragmacc_finish_stream();
  start = pragmacc_now();
  launch_graph(known->graphs[version]);
  pragmacc_finish_stream();
  known->seconds[version] = pragmacc_now() - start;
  if (known->uses < 2 * VERSIONS) return;
  known->best = known->seconds[TILED] < known->seconds[PLAIN];
  free_graph(&known->graphs[!known->best]);
}

static void submit_known(known_batch *known) {
  known->last_use = ++submissions;
  if (known->uses == 1) record_graphs(known);
  if (known->graphs[PLAIN] && known->graphs[TILED])
    time_version(known, known->uses % VERSIONS);
  else if (known->graphs[known->best])
    launch_graph(known->graphs[known->best]);
  else
    launch_batch(pragmacc_get_settings()->is_forced ? TILED : PLAIN);
  known->uses += known->uses <= 2 * VERSIONS;
}

void pragmacc_submit_launches(void) {
  if (batch.count == 0 || is_submitting) return;
  is_submitting = 1;
  if (batch.count >= SHORTEST_GRAPH)
    submit_known(find_batch());
  else
    launch_batch(PLAIN);
  batch.count = arguments.count = is_submitting = 0;
}

void pragmacc_put_launch_off(pragmacc_gpu_plan *plan, const void *environment) {
  pragmacc_int bytes = plan->run.kernels->environment_size,
               words = pragmacc_divide_up(bytes, sizeof bytes) + 1;
  pragmacc_int usual = pragmacc_get_settings()->is_forced ? TESTED_BATCH : USUAL_BATCH;
  if (batch.count == LONGEST_BATCH || (batch.count >= usual && plan == batch.items[0].plan))
    pragmacc_submit_launches();
  pragmacc_must_have(PRAGMACC_RESERVE(arguments, words) ? &arguments : NULL);
  arguments.items[arguments.count + words - 1] = 0;
  arguments.items[arguments.count] = plan->serial;
  memcpy(arguments.items + arguments.count + 1, environment, (size_t)bytes);
  *PRAGMACC_APPEND(batch) =
      (pragmacc_waiting_launch){plan, (arguments.count + 1) * (pragmacc_int)sizeof bytes};
  arguments.count += words;
}
