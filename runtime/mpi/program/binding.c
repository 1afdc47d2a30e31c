/* The calls of MPI, all from the standard. It is compiled with the program, against the user's MPI. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "launcher.h"

#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* MPI counts in int, so longer transfers are several messages. */
#ifndef PRAGMACC_LONGEST_MESSAGE
#define PRAGMACC_LONGEST_MESSAGE (1L << 30)
#endif
enum { MOST_BLOCKS = 4096, MOST_MODULES = 1024 };
/* A rank that has had no commands for this long stops spinning, and leaves its processor to others. */
#define SPINNING_SECONDS 0.02
#define NAP_NANOSECONDS 100000

typedef struct {
  int peer, tag, sends, count;
  long bytes;
  int lengths[MOST_BLOCKS];
  MPI_Aint starts[MOST_BLOCKS];
} message;

typedef struct {
  long base, low, high;
} module;

static MPI_Request *requests;
static int request_count, request_room;
static module modules[MOST_MODULES];
static int module_count;

static void stop(const char *why) {
  fprintf(stderr, "pragmacc: error: %s\n", why);
  abort();
}

static int note_module(struct dl_phdr_info *info, PRAGMACC_UNUSED size_t size, PRAGMACC_UNUSED void *data) {
  module *own = &modules[module_count++];
  int i;
  own->base = own->high = (long)info->dlpi_addr;
  own->low = -1;
  for (i = 0; i < info->dlpi_phnum; i++) {
    long start = own->base + (long)info->dlpi_phdr[i].p_vaddr;
    if (info->dlpi_phdr[i].p_type != PT_LOAD) continue;
    if (own->low < 0) own->low = start;
    own->high = start + (long)info->dlpi_phdr[i].p_memsz;
  }
  return module_count == MOST_MODULES;
}

static int name_of(long address, pragmacc_name *name) {
  for (name->module = 0; name->module < module_count; name->module++) {
    name->offset = address - modules[name->module].base;
    if (address >= modules[name->module].low && address < modules[name->module].high) return 1;
  }
  return 0;
}

static long address_of(pragmacc_name name) {
  if (name.module >= module_count) stop("the ranks do not all run the same program");
  return modules[name.module].base + name.offset;
}

/* MPI's threads start with all signals blocked, so that they take none of the program's. The program also
 * keeps its own sequence of random numbers. */
static void start_unnoticed(void) {
  char seeds[64], *programs_seeds = initstate(1, seeds, sizeof seeds);
  sigset_t all, programs_mask;
  int threads;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &programs_mask);
  if (PMPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threads) != MPI_SUCCESS) stop("cannot start MPI");
  pthread_sigmask(SIG_SETMASK, &programs_mask, NULL);
  setstate(programs_seeds);
}

static void finish(void) { MPI_Finalize(); }

static void end_job(void) { MPI_Abort(MPI_COMM_WORLD, 0); }

static int start(int *rank, pragmacc_stopper *stop_all) {
  int ranks;
  if (!pragmacc_is_launched()) return 0;
  dl_iterate_phdr(note_module, NULL);
  start_unnoticed();
  setenv(PRAGMACC_RANK_MARK, "1", 1);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  /* Under the launcher of another MPI, each process takes itself for the only one. */
  if (ranks == 1 && pragmacc_launched_rank() > 0) {
    finish();
    _exit(0);
  }
  if (*rank == 0) pragmacc_watch_endings(stop_all, end_job);
  return ranks;
}

static MPI_Request *new_request(void) {
  if (request_count == request_room) {
    MPI_Request *grown =
        realloc(requests, sizeof(MPI_Request) * (size_t)(request_room = 2 * request_room + 16));
    if (!grown) stop("out of memory for messages");
    requests = grown;
  }
  return &requests[request_count++];
}

/* Errors end the job, as MPI's do by default. */
static void post(message *next) {
  MPI_Datatype type = MPI_BYTE;
  void *memory = (void *)next->starts[0]; /* NOLINT(performance-no-int-to-ptr) */
  int count = next->lengths[0], i;
  if (next->count > 1) {
    for (i = next->count - 1; i >= 0; i--) next->starts[i] -= next->starts[0];
    MPI_Type_create_hindexed(next->count, next->lengths, next->starts, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    count = 1;
  }
  if (next->sends)
    MPI_Isend(memory, count, type, next->peer, next->tag, MPI_COMM_WORLD, new_request());
  else
    MPI_Irecv(memory, count, type, next->peer, next->tag, MPI_COMM_WORLD, new_request());
  if (next->count > 1) MPI_Type_free(&type);
  next->bytes = next->count = 0;
}

/* Both ends cut the same ranges into the same messages. */
static void transfer(int sends, int peer, int tag, const long *ranges, long count, long shift) {
  static message next;
  const long longest = tag == PRAGMACC_COMMANDS_TAG ? INT_MAX : PRAGMACC_LONGEST_MESSAGE;
  next.sends = sends;
  next.peer = peer;
  next.tag = tag;
  for (; count > 0; count--, ranges += 2) {
    long low, length;
    for (low = ranges[0]; low < ranges[1]; low += length) {
      length = longest - next.bytes;
      if (length > ranges[1] - low) length = ranges[1] - low;
      next.starts[next.count] = low + shift;
      next.lengths[next.count++] = (int)length;
      if ((next.bytes += length) == longest || next.count == MOST_BLOCKS) post(&next);
    }
  }
  if (next.count > 0) post(&next);
}

static void send_ranges(int peer, int tag, const long *ranges, long count, long shift) {
  transfer(1, peer, tag, ranges, count, shift);
}

static void receive_ranges(int peer, int tag, const long *ranges, long count, long shift) {
  transfer(0, peer, tag, ranges, count, shift);
}

static void wait_for_all(void) {
  int i;
  for (i = 0; i < request_count; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  request_count = 0;
}

static long probe(void) {
  const struct timespec nap = {0, NAP_NANOSECONDS};
  double since = MPI_Wtime();
  MPI_Status status;
  int has_come = 0, bytes;
  while (MPI_Iprobe(0, PRAGMACC_COMMANDS_TAG, MPI_COMM_WORLD, &has_come, &status) == MPI_SUCCESS && !has_come)
    if (MPI_Wtime() - since > SPINNING_SECONDS) nanosleep(&nap, NULL);
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  return bytes;
}

PRAGMACC_ONCE pragmacc_network pragmacc_mpi_2 = {start, send_ranges, receive_ranges, wait_for_all,
                                                 probe, finish,      name_of,        address_of};
