/* Whether the program has thread-local variables that a worker would see its own copies of. */
#include "threads.h"

#include <link.h>
#include <string.h>

/* The linker defines the ends of the section that PRAGMACC_THREAD_LOCAL names. */
extern char first_own_byte[] __asm__("__start_pragmacc_thread_locals")
    __attribute__((__visibility__("hidden")));
extern char own_bytes_end[] __asm__("__stop_pragmacc_thread_locals")
    __attribute__((__visibility__("hidden")));

static int is_language_support(const char *path) {
  static const char *const names[] = {"/libc.so",        "/libgomp.so", "/libomp.so",  "/libstdc++.so",
                                      "/libgfortran.so", "/libasan.so", "/libtsan.so", "/libubsan.so"};
  unsigned i;
  for (i = 0; i < sizeof names / sizeof *names; i++)
    if (strstr(path, names[i])) return 1;
  return 0;
}

static int add_programs_bytes(struct dl_phdr_info *object, size_t size, void *total) {
  int i;
  (void)size;
  for (i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_TLS && !is_language_support(object->dlpi_name))
      *(size_t *)total += object->dlpi_phdr[i].p_memsz;
  return 0;
}

int pragmacc_is_bound_to_caller(const pragmacc_site *site) {
  size_t bytes = 0;
  if (!(site->flags & PRAGMACC_READS_UNSEEN)) return 0;
  dl_iterate_phdr(add_programs_bytes, &bytes);
  return bytes > (size_t)own_bytes_end - (size_t)first_own_byte;
}
