/* The choice of a GPU, its streams, and its errors. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

static const pragmacc_device_driver *cuda;
typedef PRAGMACC_LIST(const pragmacc_device_driver *) list_of_probed;
static list_of_probed probed;
static int chosen, has_failed, must_load;
static int programs_device; /* of the thread that holds the lock, once it has used ours */
static void *streams[2];
static int present_stream;
static pragmacc_int cache_bytes;

/* For a program that calls MPI itself: as Open MPI, MPICH, MVAPICH and Slurm give it; -1 without any. */
static int local_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                      "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"};
  unsigned i;
  for (i = 0; i < sizeof names / sizeof *names; i++) {
    const char *value = getenv(names[i]);
    if (value) return (int)strtol(value, NULL, 10);
  }
  return -1;
}

/* The program may call CUDA itself. */
static void restore_device(void) {
  if (programs_device != chosen) (void)cuda->select(programs_device);
}

/* A machine with no GPU needs no message, but one with an old driver was meant to use its GPU. */
static const char *count_devices(const pragmacc_device_driver *driver, int *devices) {
  const char *error = driver->count(devices);
  if (!error) return *devices > 0 ? NULL : "there is no CUDA device";
  *devices = 0;
  if (!driver->has_old_driver()) return error;
  error = "the CUDA driver is older than the toolkit that built this program";
  if (pragmacc_get_settings()->target != PRAGMACC_ON_CUDA)
    fprintf(stderr, "pragmacc: warning: %s; loops run on the processor\n", error);
  return error;
}

int pragmacc_list_devices(const pragmacc_remote *remote, int is_worker, unsigned long *identities, int most) {
  const pragmacc_device_driver *driver = remote->kernels->driver;
  int devices, i;
  if ((must_load = is_worker)) driver->load();
  count_devices(driver, &devices);
  for (i = 0; i < devices && i < most; i++)
    if (driver->identify(i, &identities[i])) break;
  return i;
}

static const char *prepare_device(const pragmacc_device_driver *driver) {
  const char *error = driver->select(chosen);
  if (!error) error = pragmacc_open_pool(driver);
  if (!error) error = driver->cache_bytes(chosen, &cache_bytes);
  if (!error) error = driver->open_stream(&streams[0]);
  if (!error) error = driver->open_stream(&streams[1]);
  return error ? error : pragmacc_open_staging(driver);
}

const char *pragmacc_open_device(const pragmacc_device_driver *driver, int device) {
  int devices;
  const char *error;
  if (cuda) return has_failed ? "the GPU has failed" : NULL;
  if ((error = count_devices(driver, &devices)) || (error = driver->selected(&programs_device))) return error;
  chosen = device >= 0                                 ? device
           : local_rank() >= 0 && programs_device == 0 ? local_rank() % devices
                                                       : programs_device;
  cuda = driver;
  pragmacc_before_unlocking(restore_device);
  error = prepare_device(driver);
  if (error && pragmacc_get_settings()->target != PRAGMACC_ON_CUDA)
    pragmacc_device_did("cannot use the GPU", error);
  return error;
}

const pragmacc_device_driver *pragmacc_device(void) {
  if (pragmacc_before_unlocking(restore_device)) {
    if (cuda->selected(&programs_device)) programs_device = chosen;
    if (programs_device != chosen) pragmacc_device_must("cannot select the GPU", cuda->select(chosen));
  }
  pragmacc_submit_launches();
  return cuda;
}

void *pragmacc_stream(void) { return streams[present_stream]; }

void pragmacc_use_stream(int number) { present_stream = number; }

void pragmacc_finish_stream(void) {
  pragmacc_device_must("a kernel has failed", pragmacc_device()->finish(pragmacc_stream()));
}

void pragmacc_device_must(const char *what, const char *error) {
  if (error) pragmacc_give_up(what, error);
}

int pragmacc_device_did(const char *what, const char *error) {
  if (pragmacc_get_settings()->target == PRAGMACC_ON_CUDA) pragmacc_device_must(what, error);
  if (error && !has_failed)
    fprintf(stderr, "pragmacc: warning: %s: %s; loops run on the processor from here on\n", what, error);
  has_failed |= error != NULL;
  return !error;
}

int pragmacc_device_works(void) { return cuda && !has_failed; }

pragmacc_int pragmacc_device_cache(void) { return cache_bytes; }

static const char *probe_rounding(const pragmacc_device_driver *driver) {
  double difference = 0;
  pragmacc_range result = pragmacc_bytes_at(&difference, sizeof difference);
  pragmacc_set bytes = pragmacc_set_of(&result);
  void *memory = NULL;
  const char *error = pragmacc_device()->allocate(&memory, sizeof difference);
  if (!error) error = driver->probe(memory, pragmacc_stream());
  if (!error) error = pragmacc_download(&bytes, (pragmacc_int)memory - result.low, NULL);
  if (memory) (void)driver->release(memory);
  if (!error && difference != 0)
    error = "they were compiled without --fmad=false, which would change results";
  return error;
}

int pragmacc_rounds_apart(const pragmacc_device_driver *driver) {
  const pragmacc_device_driver **known;
  PRAGMACC_EACH(known, probed)
    if (*known == driver) return 1;
  if (must_load) driver->load();
  if (!pragmacc_device_did("cannot run the kernels", probe_rounding(driver))) return 0;
  *PRAGMACC_APPEND(probed) = driver;
  return 1;
}
