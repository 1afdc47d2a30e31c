/* Available memory and processors, from made-up /proc and /sys trees. */
#include "base/files.h"
#include "base/text.h"
#include "runtime/deferred/deferred.h"
#include "tests/unit/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char root[] = "/tmp/pragmacc-budget-XXXXXX";

static void put(const char *name, const char *text) {
  const char *path = format(arena, "%s/%s", root, name);
  for (const char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/')); slash++)
    make_directory(arena, arena_strndup(arena, path, (size_t)(slash - path)));
  cr_assert(write_file(path, text, strlen(text)));
}

static void make_machine(void) {
  open_arena();
  cr_assert(mkdtemp(root));
  put("proc/meminfo", "MemTotal:  8000 kB\nMemFree:  1000 kB\nMemAvailable:  5000 kB\n");
  put("proc/self/limits",
      "Max stack size  8388608  unlimited  bytes\nMax address space  unlimited  unlimited  bytes\n");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_machine(void) {
  nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  close_arena();
}

TestSuite(budget, .init = make_machine, .fini = remove_machine);

Test(budget, is_the_available_ram_without_a_limit) {
  put("proc/self/cgroup", "0::/\n");
  put("sys/fs/cgroup/memory.max", "max\n");
  cr_assert_eq(pragmacc_available_memory(root), 5000 * 1024);
}

Test(budget, is_the_least_room_in_any_group_above) {
  put("proc/self/cgroup", "0::/jobs/mine\n");
  put("sys/fs/cgroup/jobs/mine/memory.max", "900000\n");
  put("sys/fs/cgroup/jobs/mine/memory.current", "100000\n");
  cr_assert_eq(pragmacc_available_memory(root), 800000);
  put("sys/fs/cgroup/jobs/memory.max", "1000000\n");
  put("sys/fs/cgroup/jobs/memory.current", "700000\n");
  put("sys/fs/cgroup/jobs/memory.stat", "anon 5\nactive_file 7\ninactive_file 50000\n");
  cr_assert_eq(pragmacc_available_memory(root), 350000);
}

Test(budget, reads_the_first_version_of_cgroups_in_a_container) {
  put("proc/self/cgroup", "5:cpu,cpuacct:/box\n4:memory:/box\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "600000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "700000\n");
  cr_assert_eq(pragmacc_available_memory(root), 0);
  put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 300000\n");
  cr_assert_eq(pragmacc_available_memory(root), 200000);
}

Test(budget, processors_follow_the_least_quota_rounded_up) {
  put("proc/self/cgroup", "0::/jobs/mine\n");
  put("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  cr_assert_gt(pragmacc_processor_quota(root), 1 << 20);
  put("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  cr_assert_eq(pragmacc_processor_quota(root), 3);
  put("sys/fs/cgroup/jobs/mine/cpu.max", "1000 50000\n");
  cr_assert_eq(pragmacc_processor_quota(root), 1);
}

Test(budget, processors_follow_the_first_version_of_cgroups) {
  put("proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/box\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  cr_assert_gt(pragmacc_processor_quota(root), 1 << 20);
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  cr_assert_eq(pragmacc_processor_quota(root), 4);
}

Test(budget, takes_the_users_in_powers_of_1024) {
  static const struct {
    const char *text;
    long bytes;
  } values[] = {{"", 0},          {"17", 17},       {"3K", 3072},
                {"5m", 5L << 20}, {"2G", 2L << 30}, {"99999999999999999999G", PRAGMACC_SATURATED}};
  for (int i = 0; i < COUNT_OF(values); i++) {
    setenv("PRAGMACC_MEMORY", values[i].text, 1);
    cr_assert_eq(pragmacc_users_memory(), values[i].bytes, "%s", values[i].text);
  }
}
