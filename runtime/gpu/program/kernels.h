/* Between the runtime, which is C and knows no CUDA, and a generated .cu file. */
#ifndef PRAGMACC_KERNELS_H
#define PRAGMACC_KERNELS_H

enum {
  PRAGMACC_MOST_WINDOWS = 8,
  PRAGMACC_WARP = 32,
  PRAGMACC_FOLDING_THREADS = 256,
  PRAGMACC_PANEL_SIDE = 16
};

enum { PRAGMACC_DOMAIN_ERROR = 2, PRAGMACC_RANGE_ERROR = 3 };

/* Private copies of scratch memory or of a reduced section. */
typedef struct {
  long low, bytes;   /* the original, on the host */
  long shift, pitch; /* from there to the first copy, and from one copy to the next */
  int copies_in;
} pragmacc_device_window;

/* The iterations of one launch, and how threads share them. */
typedef struct {
  long first[3], count[3];
  long unit;           /* outer iterations that go together: in a chunk, or in a run of blocks */
  long blocks, rounds; /* a folding kernel's blocks for each unit, and the points for each thread */
  long first_slot;     /* among the partial results and the copies */
  long skew, width, diagonal, first_strip; /* of a wavefront's tiles */
  void *partials;
  int *has_strayed; /* set by an update outside a reduced section */
  /* 0, or for the last point whose call of libm failed: twice its number, plus one of PRAGMACC_*_ERROR. */
  unsigned long long *last_error;
  long rows, columns; /* of the whole loop's second and third side */
  pragmacc_device_window windows[PRAGMACC_MOST_WINDOWS];
} pragmacc_domain;

/* All that return a string give NULL, or CUDA's words for an error. */
typedef struct {
  const char *(*count)(int *devices, int *selected);
  const char *(*select)(int device);
  const char *(*free_bytes)(long *bytes);
  const char *(*allocate)(void **memory, long bytes);
  const char *(*release)(void *memory);
  const char *(*copy)(long to, long to_pitch, long from, long from_pitch, long width, long rows,
                      int direction);
  const char *(*clear)(void *memory, long bytes);
  const char *(*finish)(void);
  /* Leaves a double there, which is 0 unless the kernels were compiled to fuse products and sums. */
  const char *(*probe)(void *memory);
} pragmacc_device_driver;

enum { PRAGMACC_TO_DEVICE = 1, PRAGMACC_TO_HOST, PRAGMACC_ON_DEVICE };

/* A kernel's arguments are its environment, the shifts of its views, and a domain. */
typedef const char *pragmacc_launcher(const unsigned *grid, const unsigned *block, void **arguments);

enum {
  PRAGMACC_POINTS,  /* a thread for each point, or for a few */
  PRAGMACC_FOLDING, /* the same, and each block leaves a partial result */
  PRAGMACC_CHUNKS,  /* a thread for each range of outer iterations, with its own copies */
  PRAGMACC_WAVE,    /* a block for each tile of one diagonal */
  PRAGMACC_PANELS,  /* a block for each whole tile of a product */
  PRAGMACC_RIM      /* the points that those leave */
};

typedef struct {
  int kind, depth;
  int loops[3]; /* that a block's x, y and z run along */
  int repeat;   /* points for each thread, along the last of those */
  pragmacc_launcher *launch;
} pragmacc_kernel;

typedef struct pragmacc_kernels {
  const pragmacc_device_driver *driver;
  long environment_size, partial_size, views;
  unsigned local_privates, atomic_privates; /* a bit for each that needs no copies, or just one */
  pragmacc_launcher *fold;                  /* combines all partial results into the first */
  pragmacc_launcher *last_row;              /* of a wavefront that leaves values behind */
  const pragmacc_kernel *parts;
} pragmacc_kernels;

#endif
