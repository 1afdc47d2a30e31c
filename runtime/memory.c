/* Whether memory can be read, found without faulting. A guard asks before it loads what the original loop
 * loads only for some data. */
#include "internal.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, PAGES_WORTH_PROBING = 4, SIGNAL_SET_BYTES = 8 };

/* Linux copies in the new signal mask before it rejects the invalid request. */
static int is_page_readable(pragmacc_int address) {
  pragmacc_int page = address & -(pragmacc_int)SMALLEST_PAGE;
  return page != 0 && syscall(SYS_rt_sigprocmask, ~0, page, 0L, (long)SIGNAL_SET_BYTES) < 0 &&
         errno == EINVAL;
}

/* msync fails for a range with a hole in it, and does nothing else. */
static int is_mapped(pragmacc_int low, pragmacc_int high) {
  pragmacc_int start = low & -sysconf(_SC_PAGESIZE);
  return syscall(SYS_msync, start, high - start, 1L /* MS_ASYNC */) == 0;
}

int pragmacc_is_readable(pragmacc_int low, pragmacc_int high) {
  int saved = errno, is_readable = low >= high || is_page_readable(low);
  if (is_readable && high - low > (pragmacc_int)PAGES_WORTH_PROBING * SMALLEST_PAGE) {
    is_readable = is_page_readable(high - 1) && is_mapped(low, high);
  } else {
    for (low = (low | (SMALLEST_PAGE - 1)) + 1; is_readable && low < high; low += SMALLEST_PAGE)
      is_readable = is_page_readable(low);
  }
  errno = saved;
  return is_readable;
}

/* Byte by byte, so that a sanitizer's memcpy does not report a load whose value is never used. */
void pragmacc_peek(void *value, pragmacc_int address, pragmacc_int size) {
  const volatile char *from = PRAGMACC_POINTER(address);
  pragmacc_int i;
  memset(value, 0, (size_t)size);
  if (!pragmacc_is_readable(address, address + size)) return;
  for (i = 0; i < size; i++) ((char *)value)[i] = from[i];
}
