/* The choice of a GPU, its errors, and its memory. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

static const pragmacc_device_driver *cuda;
typedef PRAGMACC_LIST(const pragmacc_device_driver *) list_of_probed;
static list_of_probed probed;
static int chosen, has_failed;
static int programs_device; /* of the thread that holds the lock, once it has used ours */
static pragmacc_int budget, allocated;

/* As Open MPI, MPICH, MVAPICH and Slurm give it; -1 without any of them. */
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

/* CUDA rounds allocations up, and needs some memory of its own to run kernels. */
static const char *measure_budget(pragmacc_int *bytes) {
  const char *error = cuda->free_bytes(bytes);
  *bytes += allocated - *bytes / 16;
  if (pragmacc_users_memory()) *bytes = pragmacc_min(*bytes, pragmacc_users_memory());
  return error;
}

/* The program may call CUDA itself. */
static void restore_device(void) {
  if (programs_device != chosen) (void)cuda->select(programs_device);
}

const char *pragmacc_open_device(const pragmacc_device_driver *driver) {
  int devices = 0;
  const char *error = driver->count(&devices, &chosen);
  if (error || devices == 0) return error ? error : "there is no CUDA device";
  programs_device = chosen;
  if (local_rank() >= 0 && programs_device == 0) chosen = local_rank() % devices;
  cuda = driver;
  pragmacc_before_unlocking(restore_device);
  error = cuda->select(chosen);
  return error ? error : measure_budget(&budget);
}

const pragmacc_device_driver *pragmacc_device(void) {
  int devices;
  if (pragmacc_before_unlocking(restore_device) && cuda->count(&devices, &programs_device))
    programs_device = chosen;
  pragmacc_device_did("cannot select the GPU", cuda->select(chosen));
  return cuda;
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
pragmacc_int pragmacc_device_budget(void) { return budget; }

pragmacc_int pragmacc_device_room(void) {
  pragmacc_int bytes = 0;
  return pragmacc_device_did("cannot measure the GPU's memory", pragmacc_device()->free_bytes(&bytes))
             ? bytes + allocated
             : PRAGMACC_SATURATED;
}

void *pragmacc_device_allocate(pragmacc_int bytes) {
  void *memory = NULL;
  if (allocated + bytes > budget || pragmacc_device()->allocate(&memory, bytes)) return NULL;
  allocated += bytes;
  return memory;
}

void pragmacc_device_free(void *memory, pragmacc_int bytes) {
  if (memory) pragmacc_device_did("cannot free memory on the GPU", pragmacc_device()->release(memory));
  allocated -= bytes;
}

int pragmacc_review_budget(void) {
  pragmacc_int now;
  if (!pragmacc_device_did("cannot measure the GPU's memory", measure_budget(&now)) || now >= budget)
    return 0;
  budget = now;
  return 1;
}

int pragmacc_rounds_apart(const pragmacc_device_driver *driver) {
  const pragmacc_device_driver **known;
  double difference = 0;
  void *memory = NULL;
  const char *error;
  PRAGMACC_EACH(known, probed)
    if (*known == driver) return 1;
  error = pragmacc_device()->allocate(&memory, sizeof difference);
  if (!error) error = driver->probe(memory);
  if (!error)
    error = driver->copy((pragmacc_int)&difference, 0, (pragmacc_int)memory, 0, sizeof difference, 1,
                         PRAGMACC_TO_HOST);
  if (!error && difference != 0)
    error = "they were compiled without --fmad=false, which would change results";
  pragmacc_device_free(memory, 0);
  if (!error) *PRAGMACC_APPEND(probed) = driver;
  return pragmacc_device_did("cannot run the kernels", error);
}
