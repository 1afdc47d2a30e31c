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
#include <string.h>
#include <time.h>
#include <unistd.h>

/* MPI counts in int, so longer transfers are several messages. */
#ifndef PRAGMACC_LONGEST_MESSAGE
#define PRAGMACC_LONGEST_MESSAGE (1L << 30)
#endif
enum { MOST_MODULES = 1024 };
/* A rank that has had no event for this long stops spinning, and leaves its processor to others. */
#define SPINNING_SECONDS 0.02
#define NAP_NANOSECONDS 100000

typedef struct pragmacc_layout_of_message {
  struct pragmacc_layout_of_message *next;
  void *start;
  int count;
  MPI_Datatype type;
} message;

typedef struct {
  long base, low, high;
} module;

static MPI_Request *requests;
static int request_count, request_room;
static module modules[MOST_MODULES];
static int module_count, rank_count;
static pragmacc_record_merger *present_merger;

static void stop(const char *why) {
  fprintf(stderr, "pragmacc: error: %s\n", why);
  abort();
}

static void *must_have(void *memory) {
  if (!memory) stop("out of memory for messages");
  return memory;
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

/* Only MPI is asked for the rank. */
static int start(int *rank, pragmacc_stopper *stop_all) {
  if (!pragmacc_is_launched()) return 0;
  dl_iterate_phdr(note_module, NULL);
  start_unnoticed();
  setenv(PRAGMACC_RANK_MARK, "1", 1);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  /* Under the launcher of another MPI, each process takes itself for the only one. */
  if (rank_count == 1 && pragmacc_launched_rank() > 0) {
    finish();
    _exit(0);
  }
  if (*rank == 0) pragmacc_watch_endings(stop_all, end_job);
  return rank_count;
}

static void host_name(char *name) {
  char whole[MPI_MAX_PROCESSOR_NAME];
  int length;
  MPI_Get_processor_name(whole, &length);
  snprintf(name, PRAGMACC_HOST_NAME, "%.*s", PRAGMACC_HOST_NAME - 1, whole);
}

static message *new_message(int count, const int *lengths, MPI_Aint *starts) {
  message *next = must_have(malloc(sizeof *next));
  int i;
  next->next = NULL;
  next->start = (void *)starts[0]; /* NOLINT(performance-no-int-to-ptr) */
  next->count = count > 1 ? 1 : lengths[0];
  next->type = MPI_BYTE;
  if (count == 1) return next;
  for (i = count - 1; i >= 0; i--) starts[i] -= starts[0];
  MPI_Type_create_hindexed(count, lengths, starts, MPI_BYTE, &next->type);
  MPI_Type_commit(&next->type);
  return next;
}

/* Both ends cut their bytes into messages of the same lengths. */
static message *describe(const long *ranges, long count) {
  int *lengths = must_have(malloc((size_t)count * sizeof *lengths)), blocks = 0;
  MPI_Aint *starts = must_have(malloc((size_t)count * sizeof *starts));
  message *first = NULL, **last = &first;
  long bytes = 0, low, length;
  for (; count > 0; count--, ranges += 2)
    for (low = ranges[0]; low < ranges[1]; low += length) {
      length = ranges[1] - low < PRAGMACC_LONGEST_MESSAGE - bytes ? ranges[1] - low
                                                                  : PRAGMACC_LONGEST_MESSAGE - bytes;
      starts[blocks] = low;
      lengths[blocks++] = (int)length;
      if ((bytes += length) < PRAGMACC_LONGEST_MESSAGE && (count > 1 || low + length < ranges[1])) continue;
      *last = new_message(blocks, lengths, starts);
      last = &(*last)->next;
      bytes = blocks = 0;
    }
  free(lengths);
  free(starts);
  return first;
}

static void forget(message *layout) {
  while (layout) {
    message *next = layout->next;
    if (layout->type != MPI_BYTE) MPI_Type_free(&layout->type);
    free(layout);
    layout = next;
  }
}

/* Errors end the job, as MPI's do by default. */
static void post_one(const message *next, int sends, int peer, int tag) {
  MPI_Request *request;
  if (request_count == request_room)
    requests =
        must_have(realloc(requests, sizeof(MPI_Request) * (size_t)(request_room = 2 * request_room + 16)));
  request = &requests[request_count++];
  if (sends)
    MPI_Isend(next->start, next->count, next->type, peer, tag, MPI_COMM_WORLD, request);
  else
    MPI_Irecv(next->start, next->count, next->type, peer, tag, MPI_COMM_WORLD, request);
}

static void post(const message *layout, int sends, int peer) {
  for (; layout; layout = layout->next) post_one(layout, sends, peer, PRAGMACC_DATA_TAG);
}

static void post_event(void *event, long bytes, int sends, int peer) {
  message whole;
  whole.start = event;
  whole.count = (int)bytes;
  whole.type = MPI_BYTE;
  post_one(&whole, sends, peer, PRAGMACC_EVENT_TAG);
}

static void wait_for_all(void) {
  int i;
  for (i = 0; i < request_count; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  request_count = 0;
}

static long probe(int peer) {
  const struct timespec nap = {0, NAP_NANOSECONDS};
  double since = MPI_Wtime();
  MPI_Status status;
  int has_come = 0, bytes;
  while (MPI_Iprobe(peer, PRAGMACC_EVENT_TAG, MPI_COMM_WORLD, &has_come, &status) == MPI_SUCCESS && !has_come)
    if (MPI_Wtime() - since > SPINNING_SECONDS) nanosleep(&nap, NULL);
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  return bytes;
}

static void all_gather(const void *own, long bytes, void *all) {
  MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

/* Returns their sum. */
static long find_starts(const int *words, int *starts) {
  long sum = 0;
  int rank;
  for (rank = 0; rank < rank_count; sum += words[rank++]) starts[rank] = (int)sum;
  if (sum > INT_MAX) stop("the ranks' data lie in too many pieces");
  return sum;
}

static long *trade(const long *sent, const int *sent_words, int *received_words) {
  int *starts = must_have(malloc(2 * (size_t)rank_count * sizeof *starts));
  long *received;
  MPI_Alltoall(sent_words, 1, MPI_INT, received_words, 1, MPI_INT, MPI_COMM_WORLD);
  find_starts(sent_words, starts);
  received =
      must_have(malloc((size_t)(find_starts(received_words, starts + rank_count) + 1) * sizeof *received));
  MPI_Alltoallv(sent, sent_words, starts, MPI_LONG, received, received_words, starts + rank_count, MPI_LONG,
                MPI_COMM_WORLD);
  free(starts);
  return received;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type */
static void merge_records(void *lower, void *upper, int *count, PRAGMACC_UNUSED MPI_Datatype *type) {
  if (*count > 0) present_merger(lower, upper);
}

/* A record is one element, so MPI does not split it. The operation does not commute. */
static void reduce(const void *own, void *result, long bytes, pragmacc_record_merger *merge) {
  static MPI_Op operation;
  static MPI_Datatype record;
  static long record_bytes;
  if (!record_bytes) MPI_Op_create(merge_records, 0, &operation);
  if (bytes != record_bytes) {
    if (record_bytes) MPI_Type_free(&record);
    MPI_Type_contiguous((int)(record_bytes = bytes), MPI_BYTE, &record);
    MPI_Type_commit(&record);
  }
  present_merger = merge;
  MPI_Reduce(own, result, 1, record, operation, 0, MPI_COMM_WORLD);
}

PRAGMACC_ONCE pragmacc_network pragmacc_mpi_3 = {start, finish,     host_name,    describe,  forget,
                                                 post,  post_event, wait_for_all, probe,     all_gather,
                                                 trade, reduce,     name_of,      address_of};
