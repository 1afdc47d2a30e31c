/* How much memory `dace fit` may fill. */
#include "deferred.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 4096, SCRATCH_OF_A_THREAD = 8 << 20 };

/* The files of one version of cgroups. */
typedef struct {
  const char *controller; /* as /proc/self/cgroup has it */
  const char *mount, *limit, *usage;
  const char *cache; /* the line of memory.stat that counts what the kernel can take back */
} cgroup_layout;

static const cgroup_layout layouts[] = {
    {"::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file "},
    {"memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
     "total_inactive_file "}};

static pragmacc_int saturated(unsigned long number) {
  return number < (unsigned long)PRAGMACC_SATURATED ? (pragmacc_int)number : PRAGMACC_SATURATED;
}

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

/* "max" and "unlimited" are no numbers. */
static pragmacc_int number_in_file(const char *folder, const char *name, const char *key,
                                   pragmacc_int otherwise) {
  char line[LONGEST_PATH], *rest;
  const char *text = find_in_file(folder, name, key, line);
  pragmacc_int number = text ? saturated(strtoul(text, &rest, 10)) : 0;
  return text && rest != text ? number : otherwise;
}

static pragmacc_int room_in_cgroup(const cgroup_layout *layout, const char *folder) {
  pragmacc_int used =
      number_in_file(folder, layout->usage, "", 0) - number_in_file(folder, "/memory.stat", layout->cache, 0);
  return number_in_file(folder, layout->limit, "", PRAGMACC_SATURATED) - pragmacc_max(used, 0);
}

/* Each group above the program's own limits it too. A container sees only the top one. */
static pragmacc_int room_in_cgroups(const cgroup_layout *layout, const char *root) {
  char line[LONGEST_PATH], folder[2 * LONGEST_PATH];
  const char *path = find_in_file(root, "/proc/self/cgroup", layout->controller, line);
  pragmacc_int room = PRAGMACC_SATURATED;
  int end;
  for (end = 0; path && path[end]; end++) {
    if (path[end] != '/' && path[end] != '\n') continue;
    snprintf(folder, sizeof folder, "%s%s%.*s", root, layout->mount, end, path);
    room = pragmacc_min(room, room_in_cgroup(layout, folder));
  }
  return room;
}

pragmacc_int pragmacc_available_memory(const char *root) {
  pragmacc_int ram = pragmacc_product(number_in_file(root, "/proc/meminfo", "MemAvailable:", 0), 1024);
  pragmacc_int addresses =
      number_in_file(root, "/proc/self/limits", "Max address space", PRAGMACC_SATURATED) -
      1024 * number_in_file(root, "/proc/self/status", "VmSize:", 0);
  pragmacc_int in_cgroups =
      pragmacc_min(room_in_cgroups(&layouts[0], root), room_in_cgroups(&layouts[1], root));
  return pragmacc_max(0, pragmacc_min(pragmacc_min(ram, addresses), in_cgroups));
}

pragmacc_gauge *pragmacc_device_gauge;

/* The host has an array's addresses, and gets its elements in the end, so both must have room. */
pragmacc_int pragmacc_memory_budget(void) {
  PRAGMACC_PARK(ticket, 0);
  pragmacc_int users = pragmacc_users_memory(), scratch, room;
  if (users) return users;
  scratch = (pragmacc_int)SCRATCH_OF_A_THREAD * pragmacc_available_threads();
  room = pragmacc_max(0, pragmacc_available_memory("") - scratch);
  return (pragmacc_device_gauge ? pragmacc_min(room, pragmacc_device_gauge()) : room) / 5 * 4;
}
