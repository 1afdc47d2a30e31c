/* What kind of loop an analysed construct has. This picks among pragmas that hold; it proves nothing. */
#pragma once

#include "ir/construct.h"

/* All its loops have a few iterations, whatever the run. */
bool is_too_short(Construct *construct);
/* Its guard is that the loop misses one row or element of what it writes. Unlike one between two buffers,
 * such a guard tends to fail in every run. */
bool may_meet_pivot(const Construct *construct);
/* It is parallel, but the loops inside are the better place, if they are too. */
bool is_second_choice(Construct *construct);
/* No other pragma would fare better. */
bool is_hopeless(const Construct *construct);
/* It is one loop that does little more than move data. */
bool is_light(const Construct *construct);
bool reads_neighbours(Construct *construct);
/* Its counter picks levels of columns, each of which needs only its own or nearby points. */
bool has_levels(Construct *construct);
/* It has two loops that a wavefront might cut. */
bool may_have_wavefront(const Construct *construct);
/* It is a wavefront with room for tiles. */
bool is_wide_wavefront(Construct *construct);
bool changes_rounding(const Construct *construct);
