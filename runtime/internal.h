/* What the runtime's files share. Like them it is C89 with GNU extensions, and needs only libc and OpenMP. */
#ifndef PRAGMACC_INTERNAL_H
#define PRAGMACC_INTERNAL_H

#include "pragmacc_rt.h"

#define PRAGMACC_POINTER(address) ((char *)(address)) /* NOLINT(performance-no-int-to-ptr) */

#define PRAGMACC_SMALLEST_PAGE 4096L

/* settings.c */
typedef struct {
  int is_forced, is_serial;
  int vector_level;    /* the last of a site's leaves that this processor can run */
  const char *profile; /* its path, or NULL */
} pragmacc_settings;

const pragmacc_settings *pragmacc_get_settings(void);
int pragmacc_may_start_threads(void);
int pragmacc_fits_worker_stack(pragmacc_int bytes);
/* The threads that a loop started here may use. */
int pragmacc_available_threads(void);

/* floating.c */
typedef struct {
  unsigned long control[2];
} pragmacc_floating_mode;

/* Returns 0 if the mode cannot be handed on: an exception traps, and vector code may raise more of them. */
int pragmacc_get_floating_mode(pragmacc_floating_mode *mode);
void pragmacc_set_floating_mode(const pragmacc_floating_mode *mode);

/* profile.c */
double pragmacc_now(void);
void pragmacc_record(pragmacc_site *site, double seconds, int threads, int fell_back);
void pragmacc_write_profile(void);

/* memory.c */
int pragmacc_is_readable(pragmacc_int low, pragmacc_int high);

/* arrays.c */
/* Called for each contiguous span of an array, in the order of its subscripts; returns whether to go on. */
typedef int pragmacc_visitor(void *state, pragmacc_int low, pragmacc_int high);
int pragmacc_visit_spans(const pragmacc_array *array, pragmacc_visitor *visit, void *state);

/* privates.c */
typedef struct {
  pragmacc_window *windows; /* one for each private: those of each share, then those of each thread */
  pragmacc_int shares;
} pragmacc_copies;

/* The memory that each share needs, and the size of the reduced sections. */
pragmacc_int pragmacc_merged_bytes(const pragmacc_launch *launch);
pragmacc_int pragmacc_reduced_bytes(const pragmacc_launch *launch);
int pragmacc_make_copies(const pragmacc_launch *launch, pragmacc_int shares, int threads,
                         pragmacc_copies *copies);
const pragmacc_window *pragmacc_open_copies(const pragmacc_launch *launch, const pragmacc_copies *copies,
                                            pragmacc_int share, int thread);
/* Also frees them. */
void pragmacc_merge_copies(const pragmacc_launch *launch, pragmacc_copies *copies);

#endif
