/* The CUDA backend. program/ holds what a generated .cu file includes. */
#ifndef PRAGMACC_GPU_H
#define PRAGMACC_GPU_H

#include "../offload/offload.h"
#include "program/kernels.h"

const struct pragmacc_backend *pragmacc_cuda_backend(void);

/* ---- Generated code needs nothing below this line. ---- */

enum { PRAGMACC_WIDEST_SCALAR = 8 }; /* bytes, of those that kernels may use */

enum { PRAGMACC_DEVICE_ALIGNMENT = 256, PRAGMACC_WIDEST_PITCH = 1 << 30 };

/* An offload launch while it runs on the GPU. */
typedef struct {
  pragmacc_offload *offload;
  const pragmacc_kernels *kernels;
  void *environment;
  pragmacc_domain domain;
  pragmacc_int slots;   /* for partial results and private copies */
  pragmacc_int height;  /* the outer iterations of a slab */
  pragmacc_int *shifts; /* for each view, from the host's addresses to the device's */
  int launches;         /* of kernels, so far */
} pragmacc_gpu_run;

/* What a launch that comes again need not work out again. */
typedef struct {
  pragmacc_gpu_run run;
  pragmacc_needs needs;
  pragmacc_int serial;
  pragmacc_int placement, writes; /* the versions that it holds for */
} pragmacc_gpu_plan;

/* estimates.c */
enum { PRAGMACC_GUESSED_TERMS = 8 }; /* of one point, if the loop does not show how many */
double pragmacc_count_gpu_threads(const pragmacc_offload *offload);
pragmacc_cost_estimate pragmacc_estimate_on_gpu(const pragmacc_offload *offload);

/* device.c */
/* Returns why it cannot be opened, or NULL. The program's own choice holds if `device` is -1. */
const char *pragmacc_open_device(const pragmacc_device_driver *driver, int device);
int pragmacc_list_devices(const pragmacc_remote *remote, int is_worker, unsigned long *identities, int most);
/* Also makes the device this thread's, and starts the launches that wait. */
const pragmacc_device_driver *pragmacc_device(void);
/* All work goes into one stream. Only slabs take turns with a second. */
void *pragmacc_stream(void);
void pragmacc_use_stream(int number);
/* Waits for the present stream. */
void pragmacc_finish_stream(void);
/* Returns whether there was no error. After one, the device takes no more launches. */
int pragmacc_device_did(const char *what, const char *error);
/* An error after which results are lost. */
void pragmacc_device_must(const char *what, const char *error);
int pragmacc_device_works(void);
/* Whether the kernels in this driver's file round products and sums separately, as C does. */
int pragmacc_rounds_apart(const pragmacc_device_driver *driver);
pragmacc_int pragmacc_device_cache(void);

/* memory_pool.c */
const char *pragmacc_open_pool(const pragmacc_device_driver *driver);
/* The most that may be allocated at one time. */
pragmacc_int pragmacc_device_budget(void);
/* What is free, once all of this program's data have left. */
pragmacc_int pragmacc_device_room(void);
/* NULL if it is not to be had, or not within the budget. */
void *pragmacc_device_allocate(pragmacc_int bytes);
void pragmacc_device_free(void *memory);
/* Returns whether there were any. The next allocations then take no more than they ask for. */
int pragmacc_release_idle_blocks(void);
/* Allows for memory that others have taken since the device was opened. Returns whether the budget fell. */
int pragmacc_review_budget(void);

/* staging.c. The device has each byte `shift` further on. With `writes`, the host's bytes are the program's;
 * without, they are the runtime's own. The first returns before the bytes have arrived. */
const char *pragmacc_open_staging(const pragmacc_device_driver *driver);
const char *pragmacc_upload(const pragmacc_set *bytes, pragmacc_int shift, const pragmacc_writes *writes);
const char *pragmacc_download(const pragmacc_set *bytes, pragmacc_int shift, const pragmacc_writes *writes);
const char *pragmacc_finish_uploads(void);
/* Ends the program if it fails. */
void pragmacc_download_to(void *to, const void *from, pragmacc_int bytes);

/* directory.c: which bytes are current on the host, and which on the device. */
const pragmacc_set *pragmacc_current_on_host(void);
const pragmacc_set *pragmacc_current_on_gpu(void);
pragmacc_writes *pragmacc_gpu_writes(void);
/* All but a few bytes, such as those that the host sets in each step. */
int pragmacc_is_nearly_on_gpu(const pragmacc_set *bytes);
void pragmacc_send_to_gpu(const pragmacc_set *bytes);
void pragmacc_fetch_from_gpu(const pragmacc_set *bytes);
/* From now on the bytes are current on that side alone, whatever it holds. */
void pragmacc_give_to_gpu(const pragmacc_set *bytes);
void pragmacc_take_from_gpu(const pragmacc_set *bytes);
void pragmacc_forget_gpu_writes(const pragmacc_set *bytes);
/* Brings the range to the host, and forgets all about it. */
void pragmacc_retire(pragmacc_range range);
/* It changes whenever a mirror moves or data leave, and plans then no longer hold. */
extern pragmacc_int pragmacc_gpu_placement;

/* mirrors.c: the device's copies of ranges of the host's memory. */
/* Gives each hull a mirror. Other data return to the host if room is short, unless it `only_adds`. */
int pragmacc_mirror_all(const pragmacc_range *hulls, int count, int only_adds, pragmacc_int *shifts);
/* All but those that serve these hulls. */
void pragmacc_evict_mirrors(const pragmacc_range *hulls, int count);
/* Lets the hulls have mirrors of their own, while a kernel still reads the old ones. The next eviction frees
 * those. Returns 0 if it writes one of them. */
int pragmacc_set_mirrors_aside(const pragmacc_range *hulls, int count);
/* Takes memory for the range and PRAGMACC_DEVICE_ALIGNMENT bytes more, whose elements were in `former`. */
void pragmacc_adopt_mirror(pragmacc_range former, pragmacc_range range, void *memory);
void pragmacc_copy_mirrored(const pragmacc_set *bytes, int direction);

/* resizes.c */
int pragmacc_resize_on_device(const pragmacc_layout *old, pragmacc_layout *next, pragmacc_growth *growth);

/* slabs.c. Both return 0 if no kernel has run. The first leaves its needs in `steady` if they were nearly
 * met. */
int pragmacc_run_slabs(pragmacc_gpu_run *run, pragmacc_needs *steady);
int pragmacc_launch_slab(pragmacc_gpu_run *run, pragmacc_range span, const pragmacc_needs *needs);

/* grids.c */
/* Fills in how threads share the iterations, which only the iteration space decides, and the slots. */
void pragmacc_divide_domain(pragmacc_gpu_run *run);
/* These return CUDA's error, or NULL. The first launches the loop's kernels on some of its outer iterations.
 */
const char *pragmacc_launch_kernels(pragmacc_gpu_run *run, pragmacc_range span);
const char *pragmacc_launch_fold(pragmacc_gpu_run *run);
const char *pragmacc_launch_line(pragmacc_gpu_run *run, pragmacc_launcher *launcher, pragmacc_domain *domain,
                                 pragmacc_int blocks, pragmacc_int threads);

/* workspace.c: partial results, private copies and logs on the device. */
pragmacc_int pragmacc_workspace_bytes(const pragmacc_gpu_run *run);
int pragmacc_open_workspace(pragmacc_gpu_run *run);
/* Waits for the kernels, if they have anything to tell. */
pragmacc_device_report pragmacc_read_report(const pragmacc_gpu_run *run);
void pragmacc_deliver_results(pragmacc_gpu_run *run);

/* logs.c */
/* Lays the logs out from this address, and returns their end. */
pragmacc_int pragmacc_lay_out_logs(const pragmacc_gpu_run *run, pragmacc_domain *domain, pragmacc_int start);
const char *pragmacc_clear_logs(const pragmacc_gpu_run *run);
/* Adds the terms to their totals. */
void pragmacc_apply_logs(pragmacc_gpu_run *run);

/* cuda_graphs.c: launches whose results nobody waits for are put off, and a series that repeats becomes a
 * graph.
 */
void pragmacc_put_launch_off(pragmacc_gpu_plan *plan, const void *environment);
void pragmacc_submit_launches(void);

typedef struct {
  pragmacc_gpu_plan *plan;
  pragmacc_int environment; /* an offset among the copies */
} pragmacc_waiting_launch;

/* time_tiles.c. Launches them all, tile by tile where that can save traffic to the device's memory. With
 * `only_counts` it launches none. Returns the launches that are tiled. */
pragmacc_int pragmacc_launch_in_tiles(const pragmacc_waiting_launch *launches, pragmacc_int count,
                                      char *environments, int only_counts);
/* Ends the program if it fails. */
void pragmacc_launch_waiting(const pragmacc_waiting_launch *launch, char *environments, pragmacc_range span);

#endif
