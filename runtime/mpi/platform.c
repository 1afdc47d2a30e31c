/* The file in PRAGMACC_PLATFORM, with the relative speed of each host and of its GPUs. */
#include "mpi.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 15 };

static pragmacc_platform the_platform;
static const char *platform_path;

/* speed: DIGITS ["." DIGITS], whatever the locale */
static int parse_speed(const char *text, double *speed) {
  double scale = 1;
  int digits = 0, has_point = 0;
  for (*speed = 0; *text && digits <= MOST_DIGITS; text++) {
    if (*text == '.' && !has_point++) continue;
    if (*text < '0' || *text > '9') return 0;
    *speed = 10 * *speed + (*text - '0');
    scale *= has_point ? 10 : 1;
    digits++;
  }
  *speed /= scale;
  return digits > 0 && digits <= MOST_DIGITS;
}

static pragmacc_host_speeds *find_host(const pragmacc_platform *platform, const char *name, size_t length) {
  pragmacc_host_speeds *host;
  PRAGMACC_EACH(host, platform->hosts)
    if (strlen(host->name) == length && memcmp(host->name, name, length) == 0) return host;
  return NULL;
}

static int parse_gpus(pragmacc_ini *ini, pragmacc_host_speeds *host, char *list) {
  char *next;
  if (host->gpu_count) return pragmacc_ini_fails(ini, "'%s' is set twice", "gpu");
  for (; list; list = next) {
    if ((next = strchr(list, ','))) *next++ = 0;
    if (host->gpu_count == PRAGMACC_MOST_GPUS)
      return pragmacc_ini_fails(ini, "this host has too many GPUs", "");
    if (!parse_speed(list = pragmacc_trim(list), &host->gpus[host->gpu_count++]))
      return pragmacc_ini_fails(ini, "a speed is a number such as 2.5, not '%s'", list);
  }
  return 1;
}

/* setting: "cpu" "=" speed | "gpu" "=" speed {"," speed} */
static int parse_host_setting(pragmacc_ini *ini, const char *section, const char *key, char *value) {
  pragmacc_platform *platform = (pragmacc_platform *)ini;
  pragmacc_host_speeds *host = find_host(platform, section, strlen(section));
  if (!host) *(host = PRAGMACC_APPEND(platform->hosts)) = (pragmacc_host_speeds){section};
  if (pragmacc_is_word(key, "gpu")) return parse_gpus(ini, host, value);
  if (!pragmacc_is_word(key, "cpu"))
    return pragmacc_ini_fails(ini, "unknown key '%s'; the keys are cpu and gpu", key);
  if (host->has_cpu++) return pragmacc_ini_fails(ini, "'%s' is set twice", "cpu");
  return (parse_speed(value, &host->cpu) && host->cpu > 0) ||
         pragmacc_ini_fails(ini, "the speed of the processors is a number above 0, such as 2.5, not '%s'",
                            value);
}

int pragmacc_parse_platform(char *text, pragmacc_int length, pragmacc_platform *platform) {
  *platform = (pragmacc_platform){
      {"expected 'cpu = SPEED', 'gpu = SPEED, ...' or '[host]', not '%s'", parse_host_setting}};
  return pragmacc_parse_ini(text, length, &platform->ini);
}

int pragmacc_read_platform(void) {
  static char *contents;
  static int has_looked;
  const char *problem;
  FILE *file;
  pragmacc_int length = 0;
  if (has_looked) return contents != NULL;
  has_looked = 1;
  if (!(platform_path = getenv("PRAGMACC_PLATFORM")) || !*platform_path) return 0;
  file = fopen(platform_path, "re");
  if ((problem = file ? pragmacc_read_ini(file, &contents, &length) : strerror(errno))) {
    fprintf(stderr, "pragmacc: PRAGMACC_PLATFORM: cannot read '%s': %s\n", platform_path, problem);
    exit(1);
  }
  if (pragmacc_parse_platform(contents, length, &the_platform)) return 1;
  pragmacc_report_ini(platform_path, &the_platform.ini);
  exit(1);
}

/* A host's section may have its name without the domain. What no section gives is 1. */
double pragmacc_listed_speed(const char *host, int gpu) {
  const char *dot = strchr(host, '.');
  const size_t lengths[] = {strlen(host), dot ? (size_t)(dot - host) : strlen(host), 0};
  unsigned i;
  for (i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    const pragmacc_host_speeds *listed = find_host(&the_platform, host, lengths[i]);
    if (listed && gpu < 0 && listed->has_cpu) return listed->cpu;
    if (listed && gpu >= 0 && listed->gpu_count)
      return listed->gpus[pragmacc_min(gpu, listed->gpu_count - 1)];
  }
  return 1;
}
