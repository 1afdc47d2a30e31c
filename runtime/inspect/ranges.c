/* Sets of bytes, approximated from above. When the ranges become too many, the smallest gap is filled in. */
#include "inspect.h"

#include <string.h>

static pragmacc_int gap_after(const pragmacc_cover *cover, int i) {
  return cover->ranges[i + 1].low - cover->ranges[i].high;
}

static void join_with_next(pragmacc_cover *cover, int i) {
  pragmacc_range *range = &cover->ranges[i];
  pragmacc_join_hull(range, range[1]);
  memmove(range + 1, range + 2, (size_t)(--cover->count - i - 1) * sizeof *range);
}

static void fill_smallest_gap(pragmacc_cover *cover) {
  int i, smallest = 0;
  for (i = 1; i + 1 < cover->count; i++)
    if (gap_after(cover, i) < gap_after(cover, smallest)) smallest = i;
  join_with_next(cover, smallest);
}

void pragmacc_add_to_cover(pragmacc_cover *cover, pragmacc_int low, pragmacc_int high) {
  pragmacc_range added = {low, high}, *ranges = cover->ranges;
  int i = 0;
  if (low >= high) return;
  while (i < cover->count && ranges[i].high < low) i++;
  if (i < cover->count && ranges[i].low <= high) {
    pragmacc_join_hull(&ranges[i], added);
    while (i + 1 < cover->count && gap_after(cover, i) <= 0) join_with_next(cover, i);
    return;
  }
  memmove(ranges + i + 1, ranges + i, (size_t)(cover->count++ - i) * sizeof *ranges);
  ranges[i] = added;
  if (cover->count > PRAGMACC_MOST_RANGES) fill_smallest_gap(cover);
}
