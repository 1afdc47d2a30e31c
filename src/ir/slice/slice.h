/* A nest's inspector: the slice of its tree that computes the addresses of its inspected arrays. It stores to
 * no shared memory, and loads only what the nest does not write. */
#pragma once

#include "ir/nest.h"

typedef struct {
  Node *loop;        /* the nest's own, without its test */
  Table sources;     /* for each of its loop nodes, the nest's Loop */
  bool guesses;      /* it may load what the nest does not */
  bool reads_floats; /* which seldom stay as they are */
} Slice;

/* NULL if some address depends on what the nest writes, or on a call. */
const Slice *slice_of(const Nest *nest);
/* A loop that returns 1 where the nest reaches one of these stops; NULL if that takes much of the nest's
 * work. */
Node *lookahead_of(const Nest *nest, Nodes stops);
/* The same for all its stops, so that the kernel needs none. It runs in parallel unless one of them may be
 * the loop's ordinary end. */
Node *full_lookahead(const Nest *nest);
/* Whether it does no harm, other than a fault, in iterations that the serial loop does not reach. */
bool lookahead_is_contained(const Nest *nest, Node *lookahead);
/* Whether no store of the nest can come before this load and change its element. */
bool loads_first_value(const Nest *nest, const Access *load);
/* Has the array inspected for this, if the nest then still has a slice. */
bool try_inspection(Nest *nest, Array *array, Inspection inspection);
