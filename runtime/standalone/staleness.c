#include "standalone.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pragmacc_index {
  long count;
  pragmacc_item_entry entries[1];
};

static long list_all_entries(const pragmacc_sources *sources, pragmacc_item_entry *entries) {
  const char *at = sources->find_files();
  long head[2], count = 0;
  for (memcpy(head, at, sizeof head); head[0] >= 0; memcpy(head, at, sizeof head)) {
    pragmacc_file file;
    file.text = at + sizeof head;
    file.length = head[0];
    file.is_whole = (int)head[1];
    file.mentions = sources->mentions;
    count += pragmacc_list_entries(&file, entries ? entries + count : NULL);
    at = file.text + file.length;
  }
  return count;
}

/* Threads may each make one; the first is kept. Returns NULL if memory is short. */
static const struct pragmacc_index *index_of(pragmacc_sources *sources) {
  struct pragmacc_index *known = __atomic_load_n(&sources->index, __ATOMIC_ACQUIRE), *made;
  if (known) return known;
  made = malloc(sizeof *made + (size_t)list_all_entries(sources, NULL) * sizeof(pragmacc_item_entry));
  if (!made) return NULL;
  made->count = list_all_entries(sources, made->entries);
  if (__atomic_compare_exchange_n(&sources->index, &known, made, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return made;
  free(made);
  return known;
}

/* Returns NULL if it is current. */
static const char *why_stale(const pragmacc_origin *origin, const char *caller) {
  const struct pragmacc_index *index;
  int has_site = origin->function[0] != 0;
  if (has_site && !pragmacc_suits_this_build(origin->dialect))
    return "was generated for other compiler flags; run 'pragmacc rewrite' again with those of this build";
  if (has_site && pragmacc_kernels_are_fused())
    return "would give bits that depend on the threads; build with -ffp-contract=fast-honor-pragmas";
  if (!origin->sources->find_files()) return NULL;
  index = index_of(origin->sources);
  if (!index) return "cannot be checked, for lack of memory";
  if (strcmp(caller, origin->function) != 0 ||
      pragmacc_fingerprint(index->entries, index->count, origin->names, has_site) != origin->fingerprint)
    return "is older than its source or a header; run 'pragmacc rewrite' again";
  return NULL;
}

int pragmacc_check_origin(pragmacc_origin *origin, const char *caller) {
  int saved_errno = errno;
  const char *problem = why_stale(origin, caller);
  errno = saved_errno;
  if (problem && origin->is_required) {
    fprintf(stderr, "pragmacc: error: %s: the code for %s%s %s\n", origin->sources->name,
            caller[0] ? "an 'extend' region in " : "this file", caller, problem);
    exit(1);
  }
  if (problem)
    __atomic_store_n(&origin->is_stale, 1, __ATOMIC_RELAXED);
  else
    __atomic_store_n(&origin->checked_caller, caller, __ATOMIC_RELAXED);
  return !problem;
}
