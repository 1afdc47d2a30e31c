/* The MPI backend. Place r is rank r. program/ holds what is compiled against the user's MPI.
 *
 * Rank 0 alone keeps the directory. It writes a list of commands for each rank, itself included: what to send
 * and receive, and which iterations to run. */
#ifndef PRAGMACC_MPI_H
#define PRAGMACC_MPI_H

#include "../offload/offload.h"
#include "program/network.h"

const struct pragmacc_backend *pragmacc_mpi_backend(void);

/* ---- Generated code needs nothing below this line. ---- */

enum {
  PRAGMACC_SEND,    /* a peer, a tag, a shift, and ranges */
  PRAGMACC_RECEIVE, /* the same */
  PRAGMACC_MAP,     /* a range that the rank must have memory for */
  PRAGMACC_RUN,     /* a pragmacc_run_command, its privates, and the environment */
  PRAGMACC_WAIT,    /* for all transfers */
  PRAGMACC_AFRESH,  /* none of the rank's data are current */
  PRAGMACC_REPORT,  /* what its slabs have done to errno and the flags */
  PRAGMACC_STOP
};

typedef struct {
  pragmacc_int kind, words; /* the whole command's */
  pragmacc_int peer, tag, shift;
} pragmacc_command;

typedef struct {
  pragmacc_name remote;
  pragmacc_int part, axis, is_last;
  pragmacc_range span;
  pragmacc_int trips[PRAGMACC_AXES];
  pragmacc_int block;   /* iterations for each record of results, or 0 */
  pragmacc_int results; /* on rank 0, the address of the first record */
  pragmacc_int threads, stack_bytes, private_count;
  double work;
  pragmacc_floating_mode mode;
  pragmacc_status first_status;
} pragmacc_run_command;

typedef struct {
  pragmacc_int low, bytes, flags, is_section;
  pragmacc_name fill;
} pragmacc_private_command;

/* A record of results holds a flag, a partial result and each reduced section, at multiples of this. */
enum { PRAGMACC_RECORD_ALIGNMENT = 16 };
PRAGMACC_INLINE pragmacc_int pragmacc_record_room(pragmacc_int bytes) {
  return pragmacc_divide_up(bytes, PRAGMACC_RECORD_ALIGNMENT) * PRAGMACC_RECORD_ALIGNMENT;
}

/* One part of an offload launch, and who runs which of its iterations. */
typedef struct {
  pragmacc_offload *offload;
  int part, axis;
  pragmacc_int trips; /* on that axis */
  pragmacc_int block;
  char *results;
  pragmacc_slab *slabs; /* for each rank */
} pragmacc_offload_step;

/* commands.c */
/* Returns the number of ranks on rank 0, or 0 without a launcher. The other ranks serve, and never return. */
int pragmacc_start_ranks(const pragmacc_network *network);
int pragmacc_rank_count(void);
const pragmacc_network *pragmacc_the_network(void);
/* Returns room for the bytes that follow its head. */
void *pragmacc_add_command(int rank, int kind, pragmacc_int bytes);
void pragmacc_command_copy(int from, int to, const pragmacc_set *bytes, pragmacc_int shift);
/* Commands rank 0 to receive another rank's results into these bytes. */
void pragmacc_expect_results(int rank, pragmacc_range bytes);
/* Sends them from that rank. The memory is freed after the next wait. */
void pragmacc_send_results(void *memory, pragmacc_int bytes);
/* Adds what the rank has been told to send, or to receive. */
void pragmacc_commanded_bytes(int rank, int kind, pragmacc_set *bytes);
/* Sends out all commands, and follows its own up to the first wait. */
void pragmacc_dispatch(void);
/* The same, up to their end. */
void pragmacc_finish_commands(void);

/* space.c. A worker keeps each byte at rank 0's address with one high bit turned over. */
pragmacc_int pragmacc_local_address(pragmacc_int address);
/* Whether all the pointers of an environment move by the same distance. */
int pragmacc_keeps_distances(const pragmacc_remote *remote, const void *environment);
void pragmacc_map_range(pragmacc_range range);
void pragmacc_start_afresh(void);

/* slabs.c */
pragmacc_int pragmacc_record_bytes(const pragmacc_launch *launch);
void pragmacc_command_run(const pragmacc_offload_step *step, int rank, pragmacc_range span);
void pragmacc_follow_run_command(pragmacc_run_command *command, int rank);

/* reports.c */
pragmacc_status_log *pragmacc_log_of_rank(const pragmacc_run_command *command, const pragmacc_site *site);
void pragmacc_send_report(void);
pragmacc_status pragmacc_gather_reports(const pragmacc_site *site);

/* steps.c */
pragmacc_offload_step pragmacc_distribute(pragmacc_offload *offload, int part, pragmacc_int block);
void pragmacc_command_memory(const pragmacc_offload_step *step, int rank, const pragmacc_slab *slab);
/* Whether a region that has all these flags, narrowed to the slab, may touch any of the bytes. */
int pragmacc_slab_meets(const pragmacc_offload_step *step, const pragmacc_slab *slab, int flags,
                        const pragmacc_set *bytes);
/* Both free the slabs. The second, in halos.c, runs several steps on one exchange. */
void pragmacc_run_step(pragmacc_offload_step *step);
void pragmacc_run_steps(pragmacc_offload_step *steps, int count);

#endif
