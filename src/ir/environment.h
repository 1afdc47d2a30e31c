/* What code does with the state that C gives each thread: its stack, errno and the floating-point flags. */
#pragma once

#include "base/arena.h"

/* What a unit's text and flags say of them. */
typedef struct {
  bool is_surveyed;
  bool may_read_errno, reads_flags;
  bool raises_stray_flags;        /* it reads them, and the compiler's own loops may raise more than C does */
  bool needs_openmp_threads;      /* if it is compiled with -fopenmp */
  bool may_contract, may_reorder; /* the compiler may fuse floating-point operations, or reassociate them */
  bool fuses;                     /* kernels do it explicitly */
  bool may_be_rebuilt;            /* with other flags and other text: it is being rewritten */
} UnitEnvironment;

/* What a construct's generated code does to them. */
typedef struct {
  bool is_deep;      /* it may need any amount of stack */
  bool sets_errno;   /* in a unit that may read it */
  bool orders_errno; /* to different values, so calls keep their order */
  bool reads_unseen; /* through a pure function of another file, perhaps a thread-local variable */
  bool compares_floating;
  bool hoists_status;  /* an invariant call that the launch makes may change errno or the flags */
  bool speculates;     /* so may code that the original loop skips */
  bool rounds_in_libm; /* it calls a function of libm that is not correctly rounded */
  bool may_fold_libm;  /* in a loop that the compiler could unroll completely */
  bool bits_may_vary;  /* the compiler's freedom could change the bits of its original loop */
} Environment;
