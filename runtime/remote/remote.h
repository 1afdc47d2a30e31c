/* Loops that run on a GPU or on other ranks, and the placement of their data.
 *
 * A *place* is a memory: 0 is the host, and the others are the device or the ranks. Data are known by their
 * host addresses everywhere. The directory says which bytes are current where, so bytes move only when a
 * place needs them and lacks them. An *errand* is one launch with all that it touches. */
#ifndef PRAGMACC_REMOTE_H
#define PRAGMACC_REMOTE_H

#include "sets.h"

enum { PRAGMACC_HOST = 0, PRAGMACC_EVERY_PART = -1 };

/* Of a reach, beside the flags of a use. */
enum {
  PRAGMACC_RESULT = 1024,   /* the host changes it when the errand is over */
  PRAGMACC_LAST_ONLY = 2048 /* only the last iteration works on it: the original of scratch memory */
};

typedef struct {
  pragmacc_footprint footprint;
  pragmacc_set rows; /* in its place, if it is reached through row pointers */
  int flags, view, part;
} pragmacc_reach;

typedef struct {
  pragmacc_int trips[PRAGMACC_AXES];
  int cut; /* the loop that ranks share */
} pragmacc_shape_of_part;

typedef struct pragmacc_errand {
  pragmacc_site *site, *row; /* the latter names its row in the profile */
  const pragmacc_remote *remote;
  pragmacc_queue *queue;
  pragmacc_launch launch;
  const pragmacc_wave *wave;
  pragmacc_floating_mode mode;
  int target, is_unknown, views;
  PRAGMACC_LIST(pragmacc_shape_of_part) parts, grids;
  PRAGMACC_LIST(pragmacc_reach) reaches;
} pragmacc_errand;

/* Some iterations of one loop of a part, or of the outer loop of all. */
typedef struct {
  int part, axis;
  pragmacc_range span;
  int is_last; /* it holds the last iteration */
} pragmacc_slab;

/* What the cost model knows of a target. */
typedef struct {
  double seconds;               /* that the errand takes there, once its data are */
  double latency, byte_seconds; /* of a transfer */
} pragmacc_prospect;

/* A target. Only the first two are called before it is open. */
typedef struct {
  int target;
  pragmacc_prospect (*estimate)(const pragmacc_errand *errand);
  /* Returns the number of places, or 0 and why it cannot run. */
  int (*open)(const pragmacc_remote *remote, const char **why);
  double opening_seconds;
  /* Returns the threads or ranks that worked, or 0 if it has changed nothing. */
  int (*run)(pragmacc_errand *errand);
  /* The host's side of a copy is `shift` bytes from the addresses. It need not be done until `complete`. */
  void (*copy)(int from, int to, const pragmacc_set *bytes, pragmacc_int shift);
  void (*complete)(void);
  /* Runs the errands that it has put off, if they touch the range. */
  void (*catch_up)(pragmacc_range range);
} pragmacc_carrier;

/* Functions, so that a rewritten file compiles a target's code only if it has that target. */
const pragmacc_carrier *pragmacc_cuda_carrier(void);
const pragmacc_carrier *pragmacc_mpi_carrier(void);

/* reaches.c */
/* Narrows a copy of the reach to the slab. Returns 0 if the slab's iterations do not touch it. */
int pragmacc_reach_of_slab(const pragmacc_reach *reach, const pragmacc_slab *slab, pragmacc_reach *own);
pragmacc_range pragmacc_reach_hull(const pragmacc_reach *reach);
/* Its bytes, with the small gaps between them unless it fills them all. */
void pragmacc_add_reach(pragmacc_set *set, const pragmacc_reach *reach);
int pragmacc_is_exact(const pragmacc_reach *reach);
pragmacc_slab pragmacc_whole_slab(const pragmacc_errand *errand);
/* The hull of each of the errand's views. The caller frees it. */
pragmacc_range *pragmacc_view_hulls(const pragmacc_errand *errand, const pragmacc_slab *slab);
/* Adds what must be current at the place before the slab runs there, and what is current only there after.
 * Unless `is_tight`, the latter may take in bytes between those that are written. */
void pragmacc_add_needs(const pragmacc_errand *errand, const pragmacc_slab *slab, int place, int is_tight,
                        pragmacc_set *needed, pragmacc_set *owned);

/* directory.c */
void pragmacc_use_carrier(const pragmacc_carrier *carrier, int places);
const pragmacc_carrier *pragmacc_current_carrier(void);
int pragmacc_is_current(int place, pragmacc_range range);
pragmacc_int pragmacc_bytes_current(int place, pragmacc_range range);
/* The bytes of the range that are current nowhere but on the host, and those that are not current there. */
pragmacc_int pragmacc_bytes_at_home(pragmacc_range range);
pragmacc_int pragmacc_bytes_away(pragmacc_range range);
/* The first place other than the host at which the byte is current; else the host. */
int pragmacc_holder_of(pragmacc_int address);
/* Starts the copies that make the bytes current at the place, and leaves the others out of the set. */
void pragmacc_want(int place, pragmacc_set *bytes);
/* Once all places have said what they want. */
void pragmacc_note_arrival(int place, const pragmacc_set *bytes);
/* The bytes are written. The first leaves them current nowhere, until the second. */
void pragmacc_outdate(const pragmacc_set *bytes);
void pragmacc_bring_home(pragmacc_range range);
/* The host's bytes are the only current ones, whatever they are. */
void pragmacc_disown(const pragmacc_set *bytes);
void pragmacc_disown_range(pragmacc_range range);
/* Brings the range home, and forgets all about it. */
void pragmacc_retire(pragmacc_range range);
pragmacc_set pragmacc_current_within(int place, pragmacc_range range);
/* Counts bytes for the profile. */
void pragmacc_count_traffic(pragmacc_int bytes);
pragmacc_int pragmacc_take_traffic(void);

/* writes.c: only bytes that a loop has written may be stored in the host's memory. */
/* Returns 0 if there is no memory to tell them by. */
int pragmacc_note_writes(const pragmacc_errand *errand, const pragmacc_slab *slab);
void pragmacc_note_sure_write(const pragmacc_set *bytes);
int pragmacc_was_written_twice(const pragmacc_reach *reach);
void pragmacc_send_from_home(int to, const pragmacc_set *bytes);
void pragmacc_send_home(int from, const pragmacc_set *bytes);
/* Completes the carrier's copies, and stores what has come home. */
void pragmacc_land(void);
void pragmacc_forget_writes(pragmacc_range range);
/* The elements of temporaries that were written are of no more use, if `is_over`. */
void pragmacc_settle_temporaries(int is_over);

/* placement.c */
void pragmacc_lock_placement(void);
void pragmacc_unlock_placement(void);
/* The holder's next unlock calls the handler first. Returns 0 if that was so already. */
typedef void pragmacc_handler(void);
int pragmacc_before_unlocking(pragmacc_handler *handler);
/* Returns 0 if another thread keeps the lock for a few seconds. */
int pragmacc_lock_placement_soon(void);
/* While a thread runs its share of an errand, loops inside that must not wait for the lock. Nor may a signal
 * handler that has interrupted its holder. The first returns the earlier setting. */
int pragmacc_set_running(int is_running);
int pragmacc_is_running(void);
/* Before an errand goes away, on this thread. */
void pragmacc_start_placing(const pragmacc_carrier *carrier, int places, pragmacc_site *row);
/* Brings home all but what is resident, or that too. */
void pragmacc_release(int keeps_resident);
void pragmacc_fetch(pragmacc_range range, int is_write);
/* The same for those of the bytes that are resident. */
void pragmacc_fetch_set(const pragmacc_set *wanted, int is_write);
/* The hull of the resident sections that the range meets. */
pragmacc_range pragmacc_resident_around(pragmacc_range range);
/* Until pragmacc_release_pins, these bytes come home whenever those that are not resident do. */
void pragmacc_pin(pragmacc_range range);
/* Forgets the range without bringing it home. */
void pragmacc_drop(pragmacc_range range);
/* A deferred array is known by its size array. */
int pragmacc_is_followed(const void *sizes);
void pragmacc_move_residence(const void *sizes, pragmacc_range before, pragmacc_range after);
pragmacc_int pragmacc_resident_bytes(pragmacc_range range);
int pragmacc_is_resident_temporary(pragmacc_range range);
/* Whether all that the errand may send can be read. */
int pragmacc_can_send(const pragmacc_errand *errand);

/* host_uses.c: a loop has gone away again. */
void pragmacc_forget_small_fetches(void);

/* costs.c */
int pragmacc_pays(const pragmacc_errand *errand, const pragmacc_carrier *carrier, int is_open);
double pragmacc_errand_bytes(const pragmacc_errand *errand);
double pragmacc_seconds_at_home(const pragmacc_errand *errand);

/* errands.c */
void pragmacc_free_errand(pragmacc_errand *errand);
/* No more errands go to the target. Returns 1 with all data at home and the lock held, as pragmacc_stopper
 * allows. */
int pragmacc_close_target(int target, int is_patient);

#endif
