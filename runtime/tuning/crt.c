/* Reads crt.ini at start-up, and matches its lines with the variants that the program offers. */
#include "tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USUAL_NAME "crt.ini"

static char path[4096];
static char *contents;
static pragmacc_crt choices;
static pragmacc_rule *common;
static int reader, has_failed;

static void start_message(int line, const char *severity) {
  fprintf(stderr, "%s:%d: %s: ", path, line, severity);
}

static void stop(void) {
  has_failed = 1;
  fputs("\n", stderr);
  exit(1);
}

static void reject_file(const char *why) {
  fprintf(stderr, "pragmacc: %scannot read '%s': %s", getenv("PRAGMACC_CRT") ? "PRAGMACC_CRT: " : "", path,
          why);
  stop();
}

/* A library that is loaded later may offer more names, so only the end tells which are unknown. */
static void warn_of_unused_rules(void) {
  int i;
  for (i = 0; i < choices.count && !has_failed && getpid() == reader; i++) {
    const pragmacc_rule *rule = &choices.rules[i];
    if (rule->is_used || (rule == common && rule->id <= 0)) continue;
    start_message(rule->line, "warning");
    if (rule == common)
      fprintf(stderr, "this program has no variant %d\n", rule->id);
    else
      fprintf(stderr, "this program has no variants of '%s'\n", rule->name);
  }
}

static pragmacc_rule *rule_for(const char *name) {
  int i;
  for (i = 0; i < choices.count; i++)
    if (strcmp(choices.rules[i].name, name) == 0) return &choices.rules[i];
  return NULL;
}

static void read_choices(FILE *file) {
  pragmacc_int length;
  const char *problem = pragmacc_read_ini(file, &contents, &length);
  if (problem) reject_file(problem);
  if (pragmacc_parse_crt(contents, length, &choices)) return;
  pragmacc_report_ini(path, &choices.ini);
  has_failed = 1;
  exit(1);
}

/* Not readlink, and below not access: ISO C leaves those names to the program. */
static FILE *open_beside_program(void) {
  long length = readlinkat(AT_FDCWD, "/proc/self/exe", path, sizeof path - sizeof USUAL_NAME);
  while (length > 0 && path[length - 1] != '/') length--;
  memcpy(path + pragmacc_max(length, 0), USUAL_NAME, sizeof USUAL_NAME);
  return fopen(path, "re");
}

/* NULL if there is none to read. A folder that cannot be searched counts as having none. */
static FILE *open_file(void) {
  const char *given = getenv("PRAGMACC_CRT"), *name = given && *given ? given : USUAL_NAME;
  FILE *file = fopen(name, "re");
  int cause = errno;
  snprintf(path, sizeof path, "%s", name);
  if (!file && (name == given || faccessat(AT_FDCWD, name, F_OK, 0) == 0)) reject_file(strerror(cause));
  return file ? file : open_beside_program();
}

static void read_file(void) {
  int saved = errno;
  FILE *file = open_file();
  if (file) {
    read_choices(file);
    common = rule_for("");
    reader = getpid();
    atexit(warn_of_unused_rules);
  }
  errno = saved;
}

static void reject_id(const pragmacc_variants *variants, const pragmacc_rule *rule) {
  int i;
  start_message(rule->line, "error");
  fprintf(stderr, "'%s' has no variant %d; it has", variants->name, rule->id);
  for (i = 0; i < variants->count; i++) fprintf(stderr, "%s %d", i ? "," : "", variants->all[i].id);
  stop();
}

int pragmacc_choose_variant(const pragmacc_variants *variants) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pragmacc_rule *own, *rule;
  int i, chosen = 0;
  pthread_once(&once, read_file);
  own = rule_for(variants->name);
  if (!(rule = own ? own : common)) return 0;
  for (i = 0; i < variants->count; i++) {
    if (common && variants->all[i].id == common->id) __atomic_store_n(&common->is_used, 1, __ATOMIC_RELAXED);
    if (variants->all[i].id == rule->id) chosen = i;
  }
  if (own) own->is_used = 1;
  if (rule->id == PRAGMACC_AUTO) return variants->count > 1 ? PRAGMACC_AUTO : 0;
  if (own && variants->all[chosen].id != own->id) reject_id(variants, own);
  return chosen;
}

void pragmacc_check_common_id(void) {
  if (!common || common->id == PRAGMACC_AUTO || has_failed ||
      __atomic_load_n(&common->is_used, __ATOMIC_RELAXED))
    return;
  start_message(common->line, "error");
  fprintf(stderr, "this program has no variant %d", common->id);
  stop();
}
