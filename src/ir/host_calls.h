/* The calls of the runtime that say which resident data a plain statement uses. */
#pragma once

#include "ir/tree.h"

typedef struct HostCalls {
  Nodes calls;
  bool pins, releases_pins; /* the bytes stay at home while it runs, and the second says that this can end */
  bool is_after;            /* they follow a loop's body, for the loop's step and test */
  bool in_block;
} HostCalls;
