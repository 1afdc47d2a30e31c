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

/* reservations.c */
typedef enum { PRAGMACC_GROWN, PRAGMACC_OUT_OF_MEMORY, PRAGMACC_ADDRESSES_TAKEN } pragmacc_growth;
/* Returns the address of `bytes` zeros that can grow in place, to `room` bytes if at all possible; or NULL.
 */
char *pragmacc_reserve(pragmacc_reservation *memory, long bytes, long room, long alignment);
/* These two count bytes from its start. */
pragmacc_growth pragmacc_commit(pragmacc_reservation *memory, long bytes);
void pragmacc_decommit(pragmacc_reservation *memory, long bytes);
/* Whether its pages will go to the next array as they are, so that they must be cleared first. */
int pragmacc_is_reused(const pragmacc_reservation *memory);
void pragmacc_unreserve(pragmacc_reservation *memory);
long pragmacc_whole_pages(long bytes);

/* elements.c */
/* Gives `next` memory, with the elements of `old` at their indices and zeros elsewhere; that of `old` is gone
 * or taken over. `next` starts as a copy of `old` with other extents. */
pragmacc_growth pragmacc_move_elements(const pragmacc_layout *old, pragmacc_layout *next);
/* Whether the pitches stay, and the pages that are mapped suffice. */
int pragmacc_keeps_mapping(const pragmacc_layout *old, const pragmacc_layout *next);
void pragmacc_free_elements(pragmacc_layout *layout);

/* In place of pragmacc_move_elements, once a scope has made anything resident; else NULL. */
typedef pragmacc_growth pragmacc_resizer(const pragmacc_deferred *array, pragmacc_layout *next);
extern pragmacc_resizer *pragmacc_other_resizer;
pragmacc_growth pragmacc_resize_placed(const pragmacc_deferred *array, pragmacc_layout *next);

#endif
