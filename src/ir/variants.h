/* The sections of --tuned-params, as they bear on loops, groups and tasks. */
#pragma once

#include "ir/unit.h"

enum { VARIANT_SIDES = 3 };

/* The keys that need leaves of their own. */
typedef struct {
  int vector_size, unroll;
} LeafForm;

typedef VEC(LeafForm) LeafForms;

/* A key that is not set is 0. */
typedef struct {
  int id;
  bool has_target;
  Target target;
  LeafForm form;
  int threads, time_tile, tile[VARIANT_SIDES], block[VARIANT_SIDES];
} Variant;

typedef struct {
  const char *name;
  VEC(Variant) all; /* by rising id */
} Variants;

/* What the file says of one pragma. */
typedef struct Tuning {
  const Variants *own; /* those of its name, else of the pipeline around it; or NULL */
  LeafForms forms;     /* that they, or those of a group or task that it runs in, ask for */
} Tuning;

/* NULL if no section has the name. The first call for a name reports its bad keys, so a foreign kernel, which
 * has keys of its own, reads `unit->tuned_sections` instead. */
const Variants *variants_named(Unit *unit, const char *name);
void add_leaf_form(Arena *arena, LeafForms *forms, LeafForm form);
