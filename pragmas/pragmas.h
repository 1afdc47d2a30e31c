/* From pragmas to patterns. */
#pragma once

#include "ir/pattern.h"

/* Parses every pragma and checks its place. Gives a pattern for each good one, in source order, and the
 * edits that take the pragmas out of the text. */
Patterns pragmas_lower(Unit *unit, Edits *edits);

/* Gives each pragma its variants from --tuned-params. */
void pragmas_tune(Unit *unit, Patterns patterns);
/* Once the groups are among the patterns: notes their variants for `explain`, and warns of other names. */
void pragmas_check_tuned_names(Unit *unit, Patterns patterns);

/* The same for a pragma that is not in the source, and that the unit does not keep. NULL if it is malformed.
 */
Pattern *pragmas_lower_trial(Unit *unit, Node *statement, const char *text);

/* After the tree of its statement has changed. */
void pattern_copy_loop_again(Pattern *pattern);

/* Patterns for the outermost loops inside a vertical region or a time loop. */
Patterns pattern_nests(Pattern *outer);
/* The same loop, not yet analysed. */
Pattern *pattern_afresh(const Pattern *pattern);
