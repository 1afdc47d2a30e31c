/* Whether memory can be read, found without faulting. A guard asks before it loads what the original loop
 * loads only for some data. */
#include "core.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES_WORTH_PROBING = 128, MAP_LINE_BYTES = 128, SIGNAL_SET_BYTES = 8 };

/* Linux copies in the new signal mask before it rejects the invalid request. */
static int is_page_readable(pragmacc_int address) {
  pragmacc_int page = address & -PRAGMACC_SMALLEST_PAGE;
  return page != 0 && syscall(SYS_rt_sigprocmask, ~0, page, 0L, (long)SIGNAL_SET_BYTES) < 0 &&
         errno == EINVAL;
}

/* Reads a line of the memory map, which starts `low-high r`. */
static int read_mapping(FILE *maps, pragmacc_int *low, pragmacc_int *high, int *is_readable) {
  char line[MAP_LINE_BYTES], *rest;
  if (!fgets(line, sizeof line, maps)) return 0;
  *low = (pragmacc_int)strtoul(line, &rest, 16);
  *high = (pragmacc_int)strtoul(rest + (*rest == '-'), &rest, 16);
  *is_readable = rest[0] == ' ' && rest[1] == 'r';
  while (!strchr(line, '\n'))
    if (!fgets(line, sizeof line, maps)) return 0;
  return 1;
}

/* Whether the memory map shows all of it as readable. A guard page between two mappings shows nowhere else.
 * If so, the range grows to the ends of its mappings. */
static int is_mapped_readable(pragmacc_int *low, pragmacc_int *high) {
  FILE *maps = fopen("/proc/self/maps", "re");
  pragmacc_int start, end, first = *low, reached = *low;
  int is_readable;
  if (!maps) return 0;
  while (reached < *high && read_mapping(maps, &start, &end, &is_readable) && start <= reached)
    if (is_readable && end > reached) {
      first = pragmacc_min(first, start);
      reached = end;
    }
  (void)fclose(maps);
  if (reached < *high) return 0;
  *low = first;
  *high = reached;
  return 1;
}

static int is_each_page_readable(pragmacc_int low, pragmacc_int high) {
  for (; low < high; low = (low | (PRAGMACC_SMALLEST_PAGE - 1)) + 1)
    if (!is_page_readable(low)) return 0;
  return 1;
}

/* The last page is probed in any case: a mapping may be longer than its file. */
int pragmacc_is_readable(pragmacc_int low, pragmacc_int high) {
  pragmacc_int last_page = (high - 1) & -PRAGMACC_SMALLEST_PAGE;
  int saved = errno, is_readable = low >= high || is_page_readable(last_page);
  int is_long = high - low > PAGES_WORTH_PROBING * PRAGMACC_SMALLEST_PAGE;
  if (is_readable && low < high && !(is_long && is_mapped_readable(&low, &high)))
    is_readable = is_each_page_readable(low, last_page);
  errno = saved;
  return is_readable;
}

int pragmacc_find_readable(pragmacc_int low, pragmacc_int high, pragmacc_int *start, pragmacc_int *end) {
  int saved = errno;
  if (!pragmacc_is_readable(low, high)) return 0;
  *start = low & -PRAGMACC_SMALLEST_PAGE;
  *end = ((high - 1) | (PRAGMACC_SMALLEST_PAGE - 1)) + 1;
  is_mapped_readable(start, end);
  errno = saved;
  return 1;
}

__attribute__((__no_sanitize__("address", "thread"))) void
pragmacc_restore_changes(pragmacc_int low, pragmacc_int high, const char *copy) {
  for (; low < high; low++, copy++)
    if (*PRAGMACC_POINTER(low) != *copy) *PRAGMACC_POINTER(low) = *copy;
}

/* Not by memcpy, where a sanitizer would report a load whose value is never used. */
void pragmacc_copy_unwatched(pragmacc_int low, pragmacc_int high, pragmacc_int shift) {
#ifdef __x86_64__
  pragmacc_int to = low + shift, count = high - low;
  __asm__ __volatile__("rep movsb" : "+S"(low), "+D"(to), "+c"(count) : : "memory");
#else
  for (; low < high; low++) *PRAGMACC_POINTER(low + shift) = *(volatile char *)PRAGMACC_POINTER(low);
#endif
}

void pragmacc_peek(void *value, pragmacc_int address, pragmacc_int size) {
  memset(value, 0, (size_t)size);
  if (pragmacc_is_readable(address, address + size))
    pragmacc_copy_unwatched(address, address + size, (pragmacc_int)value - address);
}
