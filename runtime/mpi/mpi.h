/* The MPI backend. program/ holds what is compiled against the user's MPI.
 *
 * Rank 0 runs the program, and tells the others of each *event*: a *step*, in which every rank runs its block
 * of one part of a launch, or a move of bytes to rank 0. No rank knows more than its own *holdings*. At a new
 * event they agree on who sends what to whom, and each keeps its side as a *plan*. When the same event comes
 * again with the same holdings on all ranks, rank 0 sends only the plan's number and the loop's variables. */
#ifndef PRAGMACC_MPI_H
#define PRAGMACC_MPI_H

#include "../gpu/program/kernels.h"
#include "../offload/offload.h"
#include "program/network.h"

const struct pragmacc_backend *pragmacc_mpi_backend(void);

/* ---- Generated code needs nothing below this line. ---- */

typedef PRAGMACC_LIST(pragmacc_int) pragmacc_words;

/* Each byte has one owner, which supplies it to the others. */
typedef struct {
  pragmacc_set current, owned;
  pragmacc_set placed; /* on rank 0: it holds all that is current on other ranks */
} pragmacc_holdings;

/* What one event sends to one peer, or receives from it. */
typedef struct {
  int peer, sends;
  pragmacc_set bytes;
  struct pragmacc_layout_of_message *layout;
  char *staged;         /* on rank 0, if the bytes cannot go straight from or to the program's memory */
  pragmacc_int version; /* of the memory that the layout is for */
} pragmacc_parcel;

typedef struct {
  PRAGMACC_LIST(pragmacc_parcel) parcels;
  pragmacc_set incoming, outgoing;
  pragmacc_set lost; /* other ranks write these */
} pragmacc_exchange;

/* The interior, which needs no halo, and up to two slices along each axis. */
enum { PRAGMACC_MOST_BOXES = 1 + 2 * PRAGMACC_AXES };

typedef struct {
  pragmacc_int low, bytes, flags;
} pragmacc_original;

/* One rank's view of a step. Its addresses are rank 0's. */
typedef struct {
  pragmacc_offload offload;
  pragmacc_original *originals; /* of its privates */
  /* Views that must keep their distance are *joined*. Each view, and then each pointer of the environment,
   * has the number of the first view that it is joined with, or -1. */
  int *joins;
  pragmacc_range *hulls; /* of this rank's block, for each such first view */
  int is_dense, uses_gpu;
  pragmacc_int block; /* outer iterations for each partial result, or 0 if their order alone matters */
  pragmacc_subdomain own, boxes[PRAGMACC_MOST_BOXES];
  int box_count, has_interior;
  pragmacc_needs needs; /* while it is being planned */
} pragmacc_rank_step;

typedef struct pragmacc_plan {
  int number;
  pragmacc_exchange exchange;
  pragmacc_rank_step *step; /* NULL for a move */
  int holdings, state;      /* afterwards: this rank's, and on rank 0 those of all ranks together */
  pragmacc_int traffic;
  /* On rank 0. */
  struct pragmacc_plan *sibling; /* starts from the same state */
  pragmacc_int serial;           /* of a step's launch */
  int part, workers, gpus;
  pragmacc_needs request; /* of a move */
  int unplaces;           /* no other rank has the bytes that it takes any more */
} pragmacc_plan;

enum { PRAGMACC_STEP, PRAGMACC_MOVE, PRAGMACC_SURVEY, PRAGMACC_STOP };

/* A step's environment follows it, and then the description of a new step. */
typedef struct {
  int kind, plan;
  int forgets; /* all plans, first */
  int environment_bytes;
  pragmacc_floating_mode mode;
  pragmacc_status first_status;
} pragmacc_event;

/* One run of a step on this rank, at this rank's addresses. */
typedef struct {
  const pragmacc_rank_step *step;
  pragmacc_launch launch;
  pragmacc_int *shifts; /* of each view */
  char **tables;        /* of each view: the copy of a row table, or NULL */
  pragmacc_status_log log;
} pragmacc_step_run;

/* events.c */
/* Returns the number of ranks on rank 0, or 0 without a launcher. The other ranks serve, and never return. */
int pragmacc_start_ranks(const pragmacc_network *network);
int pragmacc_rank(void);
int pragmacc_rank_count(void);
const pragmacc_network *pragmacc_the_network(void);
/* Rank 0 writes an event and sends it to the others. It must then follow the event itself. */
pragmacc_event *pragmacc_start_event(int kind);
void pragmacc_add_to_event(const void *data, pragmacc_int bytes);
const pragmacc_event *pragmacc_announce_event(void);
/* Follows a move, which may be new. Only rank 0 has a request. */
pragmacc_plan *pragmacc_follow_move(const pragmacc_event *event, const pragmacc_needs *request,
                                    const pragmacc_set *unplaced);
/* Takes the next so many bytes after the event's head. */
const void *pragmacc_read_event(const pragmacc_int **cursor, pragmacc_int bytes);

/* plans.c */
const pragmacc_holdings *pragmacc_holdings_now(void);
/* On rank 0: the plans that start from the present state, and whether an event should forget them all. */
pragmacc_plan *pragmacc_plans_from_here(void);
int pragmacc_has_too_many_plans(void);
void pragmacc_forget_plans(void);
/* NULL if the event is the first with its plan. */
pragmacc_plan *pragmacc_plan_of(const pragmacc_event *event);
int pragmacc_next_plan_number(void);
/* With all ranks. Returns NULL if two would write the same byte. Rank 0 also says how the
 * bytes that are placed change. */
pragmacc_plan *pragmacc_make_plan(const pragmacc_needs *needs, const pragmacc_set *placed,
                                  const pragmacc_set *unplaced);
/* Once it has been followed. */
void pragmacc_end_plan(const pragmacc_plan *plan);

/* halos.c */
/* With all ranks: finds who has the bytes that this one lacks, and who lacks or writes those that it has.
 * Returns 0 if two ranks would write a byte that it owns. */
int pragmacc_find_halos(const pragmacc_holdings *held, const pragmacc_needs *needs,
                        pragmacc_exchange *exchange);

/* parcels.c */
pragmacc_writes *pragmacc_ranks_writes(void);
void pragmacc_start_exchange(pragmacc_exchange *exchange);
void pragmacc_finish_exchange(pragmacc_exchange *exchange);
void pragmacc_free_exchange(pragmacc_exchange *exchange);

/* space.c: a worker's memory. Rank 0's is the program's own, with no shift. */
/* It may move what was mapped before. */
void pragmacc_map_hull(pragmacc_range hull, int is_dense);
pragmacc_int pragmacc_shift_of(pragmacc_range hull);
/* The ranges stay in their order, and are a set once they are sorted. */
pragmacc_set pragmacc_local_ranges(const pragmacc_set *bytes);
pragmacc_int pragmacc_space_version(void);
void pragmacc_unmap_unused(void);

/* pointers.c */
/* On rank 0. Fills in a step's `joins`, and returns 0 if those views lie too far apart. */
int pragmacc_join_views(const pragmacc_offload *offload, int *joins);
/* Gives the run its shifts, its environment and its privates. */
void pragmacc_relocate(pragmacc_step_run *run, const void *environment);
/* Once their entries have arrived. */
void pragmacc_translate_tables(const pragmacc_step_run *run);
void pragmacc_end_relocation(pragmacc_step_run *run);

/* blocks.c: rank 0 cuts the iterations. */
/* Learns from a launch how others had better be cut. Returns whether earlier plans are then out of date. */
int pragmacc_learn_from_launch(const pragmacc_offload *offload, int is_frequent);
/* Gives each rank a block, in multiples of `unit` outer iterations. `axes` has a bit for each that may be
 * cut. */
void pragmacc_cut_blocks(const pragmacc_offload *offload, int part, pragmacc_int unit, unsigned axes,
                         const double *speeds, pragmacc_subdomain *blocks);

/* layouts.c: a loop runs where its data are. */
typedef struct {
  const double *speeds;
  int is_slabs; /* the loop could be cut along one axis only */
} pragmacc_cut_terms;

/* Whether it belongs to the leader's part, and is about as large or larger. */
int pragmacc_is_field_like(const pragmacc_offload_region *region, const pragmacc_offload_region *leader);
void pragmacc_note_layout(const pragmacc_offload *offload, const pragmacc_offload_region *leader,
                          const pragmacc_subdomain *blocks, pragmacc_cut_terms terms);
void pragmacc_forget_layouts(void);
/* Cuts the region's part at the elements where the last large loop over them was cut. Returns that loop's
 * terms, or NULL if there was none. */
const pragmacc_cut_terms *pragmacc_follow_layout(const pragmacc_offload *offload,
                                                 const pragmacc_offload_region *region,
                                                 pragmacc_subdomain *blocks);

/* steps.c */
/* On rank 0. Adds a new step to the event, and counts the ranks and the GPUs that get a block. */
void pragmacc_describe_step(const pragmacc_offload *offload, int part, int *workers, int *gpus);
/* On every rank. */
pragmacc_plan *pragmacc_plan_step(const pragmacc_event *event);
void pragmacc_free_step(pragmacc_rank_step *step);

/* interior.c */
void pragmacc_split_block(pragmacc_rank_step *step, const pragmacc_exchange *exchange);

/* boxes.c. Rank 0 gives its launch, which gets the results. Returns 0 if an update has left its section. */
int pragmacc_run_step(pragmacc_plan *plan, const pragmacc_event *event, const pragmacc_launch *original);

/* results.c */
/* A *record* has the results of some blocks: this head, a partial result, and each reduced section. */
typedef struct {
  pragmacc_int first, blocks;
  int has_strayed;
} __attribute__((__aligned__(16))) pragmacc_record_head;

typedef struct {
  char *items;
  pragmacc_int count;
} pragmacc_records;

int pragmacc_has_results(const pragmacc_launch *launch);
pragmacc_int pragmacc_record_bytes(const pragmacc_launch *launch);
/* The bytes that each rank adds to the reduction. */
pragmacc_int pragmacc_reduction_bytes(const pragmacc_launch *launch);
void pragmacc_save_sections(const pragmacc_launch *launch, const pragmacc_window *windows, char *record);
/* With all ranks. Frees the records of each box. */
int pragmacc_reduce_results(const pragmacc_step_run *run, pragmacc_records *records,
                            const pragmacc_launch *original);

/* speeds.c */
/* With all ranks, before the first launch that may use GPUs or has a file of speeds. */
void pragmacc_survey_ranks(const pragmacc_remote *remote, int wants_gpus);
void pragmacc_follow_survey(const pragmacc_event *event);
/* On rank 0: one for each rank, or NULL if they are all the same. */
const double *pragmacc_rank_speeds(int with_gpus);
int pragmacc_rank_has_gpu(int rank);
/* Of all ranks together, against that of as many like rank 0's threads; 0 before the survey. */
double pragmacc_speed_with_gpus(void);
/* This rank's, or NULL. */
const pragmacc_backend *pragmacc_own_gpu(void);
/* Brings its GPU up to date with what the rank's memory is about to do with rank 0's bytes. */
enum { PRAGMACC_FETCHES = 1, PRAGMACC_TAKES = 2, PRAGMACC_FORGETS = 4 };
void pragmacc_tell_gpu(const pragmacc_set *bytes, int what);

/* platform.c: the file in PRAGMACC_PLATFORM. A bad one ends the program. */
enum { PRAGMACC_MOST_GPUS = 32 };

typedef struct {
  const char *name; /* empty for all other hosts */
  double cpu, gpus[PRAGMACC_MOST_GPUS];
  int has_cpu, gpu_count;
} pragmacc_host_speeds;

typedef struct {
  pragmacc_ini ini;
  PRAGMACC_LIST(pragmacc_host_speeds) hosts;
} pragmacc_platform;

/* Returns 0 if it is malformed. */
int pragmacc_parse_platform(char *text, pragmacc_int length, pragmacc_platform *platform);
/* Returns whether there is one. */
int pragmacc_read_platform(void);
/* The processors' speed if `gpu` is -1. */
double pragmacc_listed_speed(const char *host, int gpu);

#endif
