/* How much memory `dace fit` may fill. */
#include "deferred.h"

enum { SCRATCH_OF_A_THREAD = 8 << 20 };

/* `cache` is the line of memory.stat that counts what the kernel can take back. */
static pragmacc_int room_in(const char *folder, const char *limit, const char *usage, const char *cache) {
  pragmacc_int used = pragmacc_number_in_file(folder, usage, "", 0) -
                      pragmacc_number_in_file(folder, "/memory.stat", cache, 0);
  return pragmacc_number_in_file(folder, limit, "", PRAGMACC_SATURATED) - pragmacc_max(used, 0);
}

static pragmacc_int room_in_version_2(const char *folder) {
  return room_in(folder, "/memory.max", "/memory.current", "inactive_file ");
}

static pragmacc_int room_in_version_1(const char *folder) {
  return room_in(folder, "/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_inactive_file ");
}

pragmacc_int pragmacc_available_memory(const char *root) {
  pragmacc_int ram =
      pragmacc_product(pragmacc_number_in_file(root, "/proc/meminfo", "MemAvailable:", 0), 1024);
  pragmacc_int addresses =
      pragmacc_number_in_file(root, "/proc/self/limits", "Max address space", PRAGMACC_SATURATED) -
      1024 * pragmacc_number_in_file(root, "/proc/self/status", "VmSize:", 0);
  pragmacc_int in_cgroups =
      pragmacc_min(pragmacc_least_of_cgroups(root, "::", "", room_in_version_2),
                   pragmacc_least_of_cgroups(root, "memory:", "/memory", room_in_version_1));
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
