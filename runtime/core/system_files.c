/* Reads numbers from /proc and from the program's cgroups. */
#include "core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 4096 };

/* What follows `key` on the first line that has it; NULL if there is none. */
static char *find_in_file(const char *folder, const char *name, const char *key, char *line) {
  char *found = NULL;
  FILE *file;
  snprintf(line, LONGEST_PATH, "%s%s", folder, name);
  if (!(file = fopen(line, "re"))) return NULL;
  while (!found && fgets(line, LONGEST_PATH, file)) found = __builtin_strstr(line, key);
  (void)fclose(file);
  return found ? found + strlen(key) : NULL;
}

pragmacc_int pragmacc_number_in_file(const char *folder, const char *name, const char *key,
                                     pragmacc_int otherwise) {
  char line[LONGEST_PATH], *rest;
  const char *text = find_in_file(folder, name, key, line);
  unsigned long number = text ? strtoul(text, &rest, 10) : 0;
  if (!text || rest == text) return otherwise;
  return number < (unsigned long)PRAGMACC_SATURATED ? (pragmacc_int)number : PRAGMACC_SATURATED;
}

/* Each group above the program's own limits it too. A container sees only the top one. */
pragmacc_int pragmacc_least_of_cgroups(const char *root, const char *controller, const char *mount,
                                       pragmacc_int (*limit_in)(const char *folder)) {
  char line[LONGEST_PATH], folder[2 * LONGEST_PATH];
  const char *path = find_in_file(root, "/proc/self/cgroup", controller, line);
  pragmacc_int least = PRAGMACC_SATURATED;
  int end;
  for (end = 0; path && path[end]; end++) {
    if (path[end] != '/' && path[end] != '\n') continue;
    snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%.*s", root, mount, end, path);
    least = pragmacc_min(least, limit_in(folder));
  }
  return least;
}

/* Either version has a quota and a period, in microseconds. */
static pragmacc_int processors_in(const char *folder) {
  pragmacc_int quota = pragmacc_number_in_file(
      folder, "/cpu.max", "", pragmacc_number_in_file(folder, "/cpu.cfs_quota_us", "", PRAGMACC_SATURATED));
  pragmacc_int period = pragmacc_number_in_file(folder, "/cpu.max", " ",
                                                pragmacc_number_in_file(folder, "/cpu.cfs_period_us", "", 1));
  return pragmacc_max(pragmacc_divide_up(quota, pragmacc_max(period, 1)), 1);
}

pragmacc_int pragmacc_processor_quota(const char *root) {
  return pragmacc_min(pragmacc_min(pragmacc_least_of_cgroups(root, "::", "", processors_in),
                                   pragmacc_least_of_cgroups(root, ":cpu:", "/cpu", processors_in)),
                      pragmacc_least_of_cgroups(root, ":cpu,cpuacct:", "/cpu", processors_in));
}
