/* Between the runtime, which is C and knows no CUDA, and a generated .cu file. */
#ifndef PRAGMACC_KERNELS_H
#define PRAGMACC_KERNELS_H

enum {
  PRAGMACC_MOST_WINDOWS = 8,
  PRAGMACC_MOST_LOGS = 8,
  PRAGMACC_WARP = 32,
  PRAGMACC_SUM_LANES = 16,       /* of a floating-point sum, as on the processor */
  PRAGMACC_SHORTEST_LANES = 128, /* a single loop's block with fewer terms has none */
  PRAGMACC_FOLDING_THREADS = 256,
  /* A block of a product has a square of threads, and each thread a square of points. */
  PRAGMACC_PANEL_THREADS = 16,
  PRAGMACC_TILE_POINTS = 4,
  PRAGMACC_PANEL_SIDE = PRAGMACC_PANEL_THREADS * PRAGMACC_TILE_POINTS,
  PRAGMACC_PANEL_STEPS = 16
};

/* The most in a block of a sum. Shared memory holds a partial result for each. */
#define PRAGMACC_SUMMING_THREADS(partial_size) ((partial_size) <= 96 ? 512 : 256)

enum { PRAGMACC_DOMAIN_ERROR = 2, PRAGMACC_RANGE_ERROR = 3 };

/* Private copies of scratch memory or of a reduced section. */
typedef struct {
  long low, bytes;   /* the original, on the host */
  long shift, pitch; /* from there to the first copy, and from one copy to the next */
  int copies_in;
  unsigned spread; /* if not 0, threads share this many copies and one more, which they update atomically */
} pragmacc_device_window;

/* The terms of one reduction whose order matters. Each point has `capacity` slots, so the order of the slots
 * is the serial loop's. */
typedef struct {
  void *terms;
  /* For an array, `heads` starts a list of slots for each element, and `links` goes on with it; both count
   * from 1. For a scalar, `heads` has the number of each point's terms. */
  unsigned *heads, *links;
  long low, bytes, shift; /* the array, on the host, and the way to the device's copy */
  unsigned capacity;
} pragmacc_device_log;

/* What kernels tell the host, apart from their results. */
typedef struct {
  /* 0, or for the last point whose call of libm failed: twice its number, plus one of PRAGMACC_*_ERROR. */
  unsigned long long last_error;
  int has_strayed;     /* an update has left a reduced section */
  unsigned most_terms; /* of one point, if a log could not hold them */
} pragmacc_device_report;

/* The iterations of one launch, and how threads share them. */
typedef struct {
  long first[3], count[3];
  long unit;           /* outer iterations that go together: in a chunk, or in a run of blocks */
  long blocks, rounds; /* a folding kernel's blocks for each unit, and the points for each thread */
  long first_slot;     /* among the partial results and the copies */
  long skew, width, diagonal, first_strip; /* of a wavefront's tiles */
  unsigned idle; /* threads before the first point of a row, so that warps start at cache lines */
  void *partials;
  pragmacc_device_report *report;
  long rows, columns; /* of the whole loop's second and third side */
  pragmacc_device_window windows[PRAGMACC_MOST_WINDOWS];
  pragmacc_device_log logs[PRAGMACC_MOST_LOGS];
} pragmacc_domain;

/* Bytes on the device, and their place in a staging buffer. */
typedef struct {
  long address;
  unsigned offset, bytes;
} pragmacc_staged_run;

/* All that return a string give NULL, or CUDA's words for an error. Whatever takes a stream only starts its
 * work. */
typedef struct {
  /* Runs the constructors of CUDA and of this file, in a process that has not. */
  void (*load)(void);
  const char *(*count)(int *devices);
  /* Whether a driver is installed that is older than the toolkit. */
  int (*has_old_driver)(void);
  const char *(*identify)(int device, unsigned long *identity);
  const char *(*selected)(int *device);
  const char *(*select)(int device);
  const char *(*cache_bytes)(int device, long *bytes);
  const char *(*free_bytes)(long *bytes);
  const char *(*allocate)(void **memory, long bytes);
  const char *(*release)(void *memory);
  const char *(*allocate_pinned)(void **memory, long bytes);

  const char *(*open_stream)(void **stream);
  const char *(*finish)(void *stream);
  const char *(*open_event)(void **event);
  const char *(*record)(void *event, void *stream);
  const char *(*await)(void *event);

  const char *(*copy)(long to, long to_pitch, long from, long from_pitch, long width, long rows,
                      int direction, void *stream);
  /* Between the device and a pinned buffer. The table is pinned too. */
  const char *(*copy_runs)(const pragmacc_staged_run *runs, long count, char *buffer, int direction,
                           void *stream);
  const char *(*clear)(void *memory, long bytes, void *stream);

  const char *(*start_graph)(void *stream);
  const char *(*end_graph)(void *stream, void **graph);
  const char *(*launch_graph)(void *graph, void *stream);
  const char *(*free_graph)(void *graph);

  /* Leaves a double there, which is 0 unless the kernels were compiled to fuse products and sums. */
  const char *(*probe)(void *memory, void *stream);
} pragmacc_device_driver;

enum { PRAGMACC_TO_DEVICE = 1, PRAGMACC_TO_HOST, PRAGMACC_ON_DEVICE };

/* A kernel's arguments are its environment, the shifts of its views, and a domain. */
typedef const char *pragmacc_launcher(const unsigned *grid, const unsigned *block, void **arguments,
                                      void *stream);

enum {
  PRAGMACC_POINTS,       /* a thread for each point, or for a few */
  PRAGMACC_FOLDING,      /* the same, and each block leaves a partial result */
  PRAGMACC_SUMMING,      /* a block of threads for each block of the processor's tree of sums */
  PRAGMACC_LANE_THREADS, /* a thread for each lane of those blocks */
  PRAGMACC_CHUNKS,       /* a thread for each range of outer iterations, with its own copies */
  PRAGMACC_WAVE,         /* a block for each tile of one diagonal */
  PRAGMACC_PANELS,       /* a block for each whole tile of a product */
  PRAGMACC_RIM           /* the points that those leave */
};

typedef struct {
  int kind, depth;
  int loops[3]; /* that a block's x, y and z run along */
  int repeat;   /* points for each thread, along the last of those */
  int part,
      shared; /* the launch's part that it belongs to, and how many outer loops the two have in common */
  pragmacc_launcher *launch;
} pragmacc_kernel;

typedef struct {
  int term_bytes, element_bytes;
  int terms; /* the most that a point gives; 0 if that is not known */
  /* Adds an array's terms to its elements. NULL for a scalar, whose terms the host adds. */
  pragmacc_launcher *apply;
  int number; /* the array's view, or the scalar's row among the logs of the loop's record */
  int may_stray;
} pragmacc_kernel_log;

typedef struct pragmacc_kernels {
  const pragmacc_device_driver *driver;
  long environment_size, partial_size, views;
  /* A bit for each private that needs no copies, and for each that needs just one. */
  unsigned local_privates, atomic_privates;
  int keeps_blocks;            /* its chunks are the blocks of the processor's tree of sums */
  int has_own_libm;            /* it calls functions whose last bits may differ from the host's */
  pragmacc_launcher *fold;     /* combines all partial results into the first */
  pragmacc_launcher *last_row; /* of a wavefront that leaves values behind */
  const pragmacc_kernel *parts;
  int log_count;
  const pragmacc_kernel_log *logs;
} pragmacc_kernels;

#endif
