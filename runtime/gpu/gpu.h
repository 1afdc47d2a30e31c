/* The CUDA backend. The device is place 1. program/ holds what a generated .cu file includes. */
#ifndef PRAGMACC_GPU_H
#define PRAGMACC_GPU_H

#include "../offload/offload.h"
#include "program/kernels.h"

const struct pragmacc_backend *pragmacc_cuda_backend(void);

/* ---- Generated code needs nothing below this line. ---- */

enum { PRAGMACC_WIDEST_SCALAR = 8 }; /* bytes, of those that kernels may use */

enum { PRAGMACC_GPU = 1, PRAGMACC_DEVICE_ALIGNMENT = 256, PRAGMACC_WIDEST_PITCH = 1 << 30 };

/* An offload launch while it runs on the GPU. */
typedef struct {
  const pragmacc_offload *offload;
  pragmacc_domain domain;
  pragmacc_int slots;   /* for partial results and private copies */
  pragmacc_int height;  /* the outer iterations of a slab */
  pragmacc_int *shifts; /* for each view, from the host's addresses to the device's */
  int launches;         /* of kernels, so far */
} pragmacc_gpu_run;

/* device.c */
/* Returns why it cannot be opened, or NULL. */
const char *pragmacc_open_device(const pragmacc_device_driver *driver);
/* Also makes the device this thread's. */
const pragmacc_device_driver *pragmacc_device(void);
/* Returns whether there was no error. After one, the device takes no more launches. */
int pragmacc_device_did(const char *what, const char *error);
/* An error after which results are lost. */
void pragmacc_device_must(const char *what, const char *error);
int pragmacc_device_works(void);
/* Whether the kernels in this driver's file round products and sums separately, as C does. */
int pragmacc_rounds_apart(const pragmacc_device_driver *driver);
/* The most that may be allocated at one time. */
pragmacc_int pragmacc_device_budget(void);
/* What is free, once all of this program's data have left. */
pragmacc_int pragmacc_device_room(void);
/* NULL if it is not to be had, or not within the budget. */
void *pragmacc_device_allocate(pragmacc_int bytes);
void pragmacc_device_free(void *memory, pragmacc_int bytes);
/* Allows for memory that others have taken since the device was opened. Returns whether the budget fell. */
int pragmacc_review_budget(void);

/* mirrors.c: the device's copies of ranges of the host's memory. */
/* Gives each hull a mirror. Other data return to the host if room is short, and in any case with `evicts`. */
int pragmacc_mirror_all(const pragmacc_range *hulls, int count, int evicts, pragmacc_int *shifts);
void pragmacc_evict_mirrors(void);
/* Takes memory for the range and PRAGMACC_DEVICE_ALIGNMENT bytes more, whose elements were in `former`. */
void pragmacc_adopt_mirror(pragmacc_range former, pragmacc_range range, void *memory);
void pragmacc_copy_mirrored(int from, int to, const pragmacc_set *bytes, pragmacc_int shift);

/* resizes.c */
int pragmacc_resize_on_device(const pragmacc_layout *old, pragmacc_layout *next, pragmacc_growth *growth);

/* grids.c */
/* Fills in how threads share the iterations, which only the iteration space decides, and the slots. */
void pragmacc_divide_domain(pragmacc_gpu_run *run);
/* Launches one of the loop's kernels on some of its outer iterations. Returns CUDA's error, or NULL. */
const char *pragmacc_launch_part(pragmacc_gpu_run *run, int part, pragmacc_range span);
const char *pragmacc_launch_fold(pragmacc_gpu_run *run);

/* workspace.c: partial results and private copies on the device. */
pragmacc_int pragmacc_workspace_bytes(const pragmacc_gpu_run *run);
int pragmacc_open_workspace(pragmacc_gpu_run *run);
/* Hands the results to the host. Returns 0, and delivers nothing, if an update has left its section. */
int pragmacc_empty_workspace(const pragmacc_gpu_run *run);

#endif
