/* What the runtime's files for deferred arrays share. */
#ifndef PRAGMACC_RESIZING_H
#define PRAGMACC_RESIZING_H

#include "internal.h"

#include "deferred.h"

/* formulas.c */
/* How many dimensions and operands they have. */
void pragmacc_survey_formulas(const char *formulas, int *rank, int *operands);
/* The array's layout for these values, with no memory. Returns NULL, or why there is none. Sets a bit in
 * `deferred` for each deferred dimension. */
const char *pragmacc_plan_layout(const pragmacc_deferred *array, const long *values, pragmacc_layout *layout,
                                 int *deferred);

/* elements.c */
/* Gives `next` memory, with the elements of `old` at their indices and zeros elsewhere; that of `old` is gone
 * or taken over. Returns 0 if there is no memory, and then changes nothing. */
int pragmacc_move_elements(const pragmacc_layout *old, pragmacc_layout *next);
int pragmacc_stays_in_place(const pragmacc_layout *old, const pragmacc_layout *next);
void pragmacc_free_elements(pragmacc_layout *layout);

/* In place of pragmacc_move_elements, once a scope has made anything resident; else NULL. */
typedef int pragmacc_resizer(const pragmacc_deferred *array, pragmacc_layout *next);
extern pragmacc_resizer *pragmacc_other_resizer;
int pragmacc_resize_placed(const pragmacc_deferred *array, pragmacc_layout *next);

#endif
