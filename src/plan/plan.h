/* Decides how proven and guarded patterns run, and rewrites their loops into the bodies of leaves. */
#pragma once

#include "ir/pattern.h"

void plan_pattern(Pattern *pattern);
/* Turns a function's calls to itself into tasks, or keeps the pattern if no two could run together. */
void plan_recursion(Pattern *pattern, struct Recursion *recursion);

/* Says where data move, once all patterns and groups are planned. */
void plan_placement(Unit *unit, Patterns patterns);
/* Whether annotated code of its own runs outside any leaf, where it may touch resident data. */
bool runs_as_written(const Pattern *pattern);

/* The rest of the pipeline, for loops that planning makes or finds. */
typedef struct {
  void (*analyse)(void *context, Pattern *pattern);
  void (*plan)(void *context, Pattern *pattern);
  void *context;
} Analyser;

/* Finds the groups among patterns that are analysed but not yet planned. The result also holds their
 * unannotated stages, which come first. */
Patterns plan_groups(Unit *unit, Patterns patterns, Analyser analyser);
