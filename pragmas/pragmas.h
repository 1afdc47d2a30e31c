/* From pragmas to constructs. */
#pragma once

#include "ir/construct.h"

/* Parses every pragma and checks its place. Gives a construct for each good one, in source order, and the
 * edits that take the pragmas out of the text. */
Constructs pragmas_lower(Unit *unit, Edits *edits);

/* The same for a pragma that is not in the source, and that the unit does not keep. NULL if it is malformed.
 */
Construct *pragmas_lower_trial(Unit *unit, Node *statement, const char *text);

/* After the tree of its statement has changed. */
void pragmas_copy_loop_again(Construct *construct);

/* Constructs for the outermost loops inside a vertical region or a time loop. */
Constructs pragmas_inner_loops(Construct *outer);

/* Once the groups are among the constructs: notes their variants for `explain`, and warns of other names. */
void pragmas_check_tuned_names(Unit *unit, Constructs constructs);
/* Parses an `amt routine`, which comes before the other pragmas, and returns its file. NULL after an error.
 */
const char *pragmas_routine_path(Unit *unit, Pragma *pragma);
