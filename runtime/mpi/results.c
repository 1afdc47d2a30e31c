/* A step's results, and what it has done to errno and the flags, reach rank 0 in one MPI reduction.
 *
 * The blocks of a floating-point sum are combined in the tree of pragmacc_combine_all: neighbours, then
 * neighbouring pairs, and so on. A range of blocks is a few whole subtrees of that, so each rank hands on a
 * short list of them, and two neighbours' lists merge into another. Reduced sections of such a sum are added
 * to the original one by one, so their blocks all stay apart. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

enum { RECORD_ALIGNMENT = 16 };

/* Its records follow it, in order. */
typedef struct {
  pragmacc_status_log log;
  pragmacc_int count;
} __attribute__((__aligned__(RECORD_ALIGNMENT))) record_list;

static const pragmacc_launch *reduced_launch;

static pragmacc_int record_room(pragmacc_int bytes) {
  return pragmacc_divide_up(bytes, RECORD_ALIGNMENT) * RECORD_ALIGNMENT;
}

static pragmacc_int section_bytes(const pragmacc_private *item) {
  return item->merge ? pragmacc_original_of(item).bytes : 0;
}

int pragmacc_has_results(const pragmacc_launch *launch) {
  return launch->site->partial_size > 0 || launch->reduced_bytes > 0;
}

static pragmacc_int first_section(const pragmacc_launch *launch) {
  return (pragmacc_int)sizeof(pragmacc_record_head) + record_room(launch->site->partial_size);
}

pragmacc_int pragmacc_record_bytes(const pragmacc_launch *launch) {
  pragmacc_int bytes = first_section(launch);
  int i;
  for (i = 0; i < launch->private_count; i++) bytes += record_room(section_bytes(&launch->privates[i]));
  return bytes;
}

static int has_tree(const pragmacc_launch *launch) { return launch->site->flags & PRAGMACC_ORDERED; }

static pragmacc_int most_records(const pragmacc_launch *launch) {
  pragmacc_int blocks =
      has_tree(launch) ? pragmacc_divide_up(launch->trips[0], pragmacc_ordered_block(launch)) : 1;
  if (!pragmacc_has_results(launch)) return 0;
  return launch->reduced_bytes > 0 ? blocks
                                   : pragmacc_min(blocks, 2L * (64 - __builtin_clzl((unsigned long)blocks)));
}

pragmacc_int pragmacc_reduction_bytes(const pragmacc_launch *launch) {
  return (pragmacc_int)sizeof(record_list) +
         pragmacc_product(most_records(launch), pragmacc_record_bytes(launch));
}

void pragmacc_save_sections(const pragmacc_launch *launch, const pragmacc_window *windows, char *record) {
  int i;
  for (record += first_section(launch), i = 0; i < launch->private_count; i++) {
    pragmacc_int bytes = section_bytes(&launch->privates[i]);
    if (bytes > 0) memcpy(record, PRAGMACC_POINTER(windows[i].low + windows[i].shift), (size_t)bytes);
    record += record_room(bytes);
  }
}

static pragmacc_record_head *record_at(const record_list *list, pragmacc_int index) {
  return (pragmacc_record_head *)((char *)(list + 1) + index * pragmacc_record_bytes(reduced_launch));
}

static void combine_records(pragmacc_record_head *left, const pragmacc_record_head *right) {
  const pragmacc_launch *launch = reduced_launch;
  pragmacc_int at = first_section(launch);
  int i;
  left->blocks += right->blocks;
  left->has_strayed |= right->has_strayed;
  if (launch->site->partial_size) launch->site->combine(left + 1, right + 1);
  for (i = 0; i < launch->private_count; i++) {
    pragmacc_int bytes = section_bytes(&launch->privates[i]);
    if (bytes > 0) launch->privates[i].merge((char *)left + at, (const char *)right + at, bytes);
    at += record_room(bytes);
  }
}

static int may_combine(const pragmacc_record_head *left, const pragmacc_record_head *right) {
  if (!has_tree(reduced_launch)) return 1;
  return reduced_launch->reduced_bytes == 0 && left->blocks == right->blocks &&
         left->first % (2 * left->blocks) == 0 && right->first == left->first + left->blocks;
}

static void push_record(record_list *list, const pragmacc_record_head *record) {
  if (list->count > 0 && may_combine(record_at(list, list->count - 1), record))
    combine_records(record_at(list, list->count - 1), record);
  else
    memcpy(record_at(list, list->count++), record, (size_t)pragmacc_record_bytes(reduced_launch));
  for (; list->count > 1 && may_combine(record_at(list, list->count - 2), record_at(list, list->count - 1));
       list->count--)
    combine_records(record_at(list, list->count - 2), record_at(list, list->count - 1));
}

/* The later ranks have the earlier iterations if the loop runs towards lower addresses. */
static void merge_lists(const void *lower, void *upper) {
  const record_list *other = lower;
  record_list *list = upper;
  size_t bytes = (size_t)pragmacc_reduction_bytes(reduced_launch);
  pragmacc_int i;
  record_list *copy = NULL;
  if (other->log.what) pragmacc_log_status(&list->log, other->log.last, &other->log.position);
  if (other->count > 0 && (list->count == 0 || record_at(other, 0)->first < record_at(list, 0)->first)) {
    copy = memcpy(pragmacc_must_have(malloc(bytes)), list, bytes);
    memcpy(list + 1, other + 1, bytes - sizeof *list);
    list->count = other->count;
    other = copy;
  }
  for (i = 0; i < other->count; i++) push_record(list, record_at(other, i));
  free(copy);
}

static void push_boxes(record_list *list, pragmacc_records *boxes) {
  pragmacc_int bytes = pragmacc_record_bytes(reduced_launch), i;
  for (;;) {
    pragmacc_records *each, *next = NULL;
    for (each = boxes; each < boxes + PRAGMACC_MOST_BOXES; each++)
      if (each->items && (!next || ((pragmacc_record_head *)each->items)->first <
                                       ((pragmacc_record_head *)next->items)->first))
        next = each;
    if (!next) return;
    for (i = 0; i < next->count; i++) push_record(list, (pragmacc_record_head *)(next->items + i * bytes));
    free(next->items);
    next->items = NULL;
  }
}

static void merge_into_originals(const pragmacc_launch *original, const char *record) {
  int i;
  for (record += first_section(original), i = 0; i < original->private_count; i++) {
    const pragmacc_private *item = &original->privates[i];
    if (section_bytes(item) > 0)
      item->merge(PRAGMACC_POINTER(pragmacc_original_of(item).low), record, section_bytes(item));
    record += record_room(section_bytes(item));
  }
}

/* Subtrees that are left over have falling sizes, and join from the last. */
static int deliver_list(record_list *list, const pragmacc_launch *original) {
  pragmacc_site *site = reduced_launch->site;
  pragmacc_int i;
  for (i = 0; i < list->count; i++)
    if (record_at(list, i)->has_strayed) return 0;
  for (i = 0; i < list->count; i++) merge_into_originals(original, (char *)record_at(list, i));
  if (site->partial_size && original->reduced_bytes > 0)
    pragmacc_combine_all(site, (char *)(record_at(list, 0) + 1), list->count,
                         pragmacc_record_bytes(original));
  for (i = list->count - 1; i > 0 && original->reduced_bytes == 0; i--)
    combine_records(record_at(list, i - 1), record_at(list, i));
  if (site->partial_size) memcpy(original->result, record_at(list, 0) + 1, (size_t)site->partial_size);
  if (list->log.what) pragmacc_deliver_status(list->log.last);
  return 1;
}

int pragmacc_reduce_results(const pragmacc_step_run *run, pragmacc_records *records,
                            const pragmacc_launch *original) {
  pragmacc_int bytes = pragmacc_reduction_bytes(reduced_launch = &run->launch);
  record_list *own, *all;
  int is_whole;
  if (!pragmacc_has_results(&run->launch) && !run->log.what) return 1;
  own = pragmacc_must_allocate(original ? 2 : 1, bytes);
  all = original ? (record_list *)((char *)own + bytes) : NULL;
  own->log = run->log;
  push_boxes(own, records);
  pragmacc_the_network()->reduce(own, all, bytes, merge_lists);
  is_whole = !original || deliver_list(all, original);
  free(own);
  return is_whole;
}
