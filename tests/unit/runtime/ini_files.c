/* The .ini formats, in every spelling and with random damage. */
#include "runtime/mpi/mpi.h"
#include "tests/support/crt_oracle.h"
#include "tests/unit/fixture.h"

SUITE_WITH_ARENA(ini_files);

static const char *const names[] = {
    "blur", "step:41", "a+b", "caf\xC3\xA9",
    "a_name_of_more_than_fifty_bytes:100+a_name_of_more_than_fifty_bytes:200"};

typedef struct {
  Text text;
  const char *line_end;
} Writer;

static const char *blanks(void) {
  return RANDOM_OF(((const char *[]){"", "", " ", "\t", "    ", "\xC2\xA0"}));
}

static Writer start_file(void) {
  Writer writer = {{.arena = arena}, RANDOM_OF(((const char *[]){"\n", "\r\n", "\r"}))};
  text_add(&writer.text, "%s", random_below(3) ? "" : "\xEF\xBB\xBF");
  return writer;
}

static void add_line(Writer *writer, const char *line) {
  static const char *const comments[] = {"", "", "; a = [b", "# it's 100%s", ";"};
  if (random_below(4) == 0)
    text_add(&writer->text, "%s%s%s", blanks(), RANDOM_OF(comments), writer->line_end);
  text_add(&writer->text, "%s%s%s%s%s", blanks(), line, blanks(), RANDOM_OF(comments), writer->line_end);
}

static void add_setting(Writer *writer, const char *key, const char *value) {
  const char *quote = RANDOM_OF(((const char *[]){"", "", "\"", "'"}));
  add_line(writer, format(arena, "%s%s%c%s%s%s%s", key, blanks(), random_below(4) ? '=' : ':', blanks(),
                          quote, value, quote));
}

static Text random_crt(Text *meaning) {
  Writer writer = start_file();
  for (int i = -1; i < COUNT_OF(names); i++) {
    int id = random_below(4) ? random_below(1000) : PRAGMACC_AUTO;
    if (random_below(2)) continue;
    if (i >= 0 || random_below(3) == 0)
      add_line(&writer, format(arena, "[%s%s%s]", blanks(), i < 0 ? "DEFAULT" : names[i], blanks()));
    add_setting(&writer, random_below(4) ? "variant_id" : "Variant_ID",
                id >= 0           ? format(arena, "%d", id)
                : random_below(2) ? "auto"
                                  : "AUTO");
    text_add(meaning, "%s=%d\n", i < 0 ? "" : names[i], id);
  }
  if (writer.text.length > 3 && random_below(3) == 0) writer.text.length -= strlen(writer.line_end);
  return writer.text;
}

Test(ini_files, crt_means_the_same_in_every_spelling) {
  for (int round = 0; round < 2000; round++) {
    Text meaning = {.arena = arena}, text = random_crt(&meaning);
    int bad_line;
    const char *rules = crt_by_runtime(arena, text_string(&text), (int)text.length, &bad_line);
    cr_assert(rules && same(rules, text_string(&meaning)), "%s", text_string(&text));
  }
}

static void damage(Text *text) {
  static const char bytes[] = "[]=:;# \t\r\n\"'09a-%\xEF\0";
  for (int left = 1 + random_below(3); left > 0 && text->length > 0; left--) {
    size_t at = (size_t)random_below((int)text->length);
    if (random_below(3))
      text->data[at] = RANDOM_OF(bytes);
    else
      memmove(text->data + at, text->data + at + 1, text->length-- - at);
  }
}

Test(ini_files, both_parsers_agree_on_damaged_files) {
  int refused = 0, rounds = 5000;
  for (int round = 0; round < rounds; round++) {
    Text text = random_crt(&(Text){.arena = arena});
    int bad_line;
    damage(&text);
    cr_assert(crt_parsers_agree(arena, text_string(&text), (int)text.length), "%s", text_string(&text));
    refused += !crt_by_runtime(arena, text_string(&text), (int)text.length, &bad_line);
  }
  cr_assert(refused > rounds / 4 && refused < rounds - rounds / 10, "%d", refused);
}

static Text random_variants(Text *meaning) {
  static const char *const settings[][2] = {
      {"threads", "3"}, {"tile", "4, 64"}, {"target", "x86-64-linux-avx2"}};
  Writer writer = start_file();
  for (int id = random_below(6); id > 0; id--) {
    const char *name = RANDOM_OF(names);
    add_line(&writer, format(arena, "[%s%s %s%d%s]", blanks(), name, blanks(), id, blanks()));
    text_add(meaning, "[%s %d]", name, id);
    for (int i = random_below(COUNT_OF(settings) + 1); i < COUNT_OF(settings); i++) {
      add_setting(&writer, settings[i][0], settings[i][1]);
      text_add(meaning, "%s=%s;", settings[i][0], settings[i][1]);
    }
  }
  return writer.text;
}

static TunedSections parse(const Text *text, Diagnostics *diagnostics) {
  return tuned_params_parse(source_new(arena, "test.ini", text_string(text), (int)text->length), diagnostics);
}

Test(ini_files, variants_mean_the_same_in_every_spelling) {
  for (int round = 0; round < 2000; round++) {
    Diagnostics diagnostics = {arena};
    Text meaning = {.arena = arena}, found = {.arena = arena}, text = random_variants(&meaning);
    TunedSections sections = parse(&text, &diagnostics);
    FOR_EACH(section, sections) {
      text_add(&found, "[%s %d]", section->name, section->id);
      FOR_EACH(setting, section->settings) text_add(&found, "%s=%s;", setting.key, setting.value);
    }
    cr_assert(diagnostics.all.count == 0 && text_equal(&found, &meaning), "%s", text_string(&text));
  }
}

Test(ini_files, errors_in_damaged_variants_lie_within_the_file) {
  int errors = 0;
  for (int round = 0; round < 3000; round++) {
    Diagnostics diagnostics = {arena};
    Text text = random_variants(&(Text){.arena = arena});
    damage(&text);
    parse(&text, &diagnostics);
    FOR_EACH(error, diagnostics.all) cr_assert(error->at.file && error->at.offset <= (int)text.length);
    errors += diagnostics.all.count;
  }
  cr_assert(errors > 500);
}

static void add_host(Writer *writer, const char *name, Text *meaning) {
  int quarters = 1 + random_below(99), gpus = random_below(4);
  Text list = {.arena = arena};
  add_line(writer, format(arena, "[%s%s%s]", blanks(), *name ? name : "DEFAULT", blanks()));
  add_setting(writer, random_below(4) ? "cpu" : "CPU", format(arena, "%g", quarters / 4.0));
  text_add(meaning, "%s %g", name, quarters / 4.0);
  for (int i = 0; i < gpus; i++) {
    quarters = random_below(999);
    text_add(&list, "%s%s%g", i ? "," : "", i ? blanks() : "", quarters / 4.0);
    text_add(meaning, " %g", quarters / 4.0);
  }
  if (gpus > 0) add_setting(writer, "gpu", text_string(&list));
  text_add(meaning, "\n");
}

static Text random_platform(Text *meaning) {
  static const char *const hosts[] = {"", "node7", "gpu-12.cluster.example"};
  Writer writer = start_file();
  for (int i = 0; i < COUNT_OF(hosts); i++)
    if (random_below(3)) add_host(&writer, hosts[i], meaning);
  return writer.text;
}

/* NULL if it is malformed. */
static const char *platform_meaning(const Text *text, int *bad_line) {
  pragmacc_platform platform;
  Text meaning = {.arena = arena};
  char *copy = arena_copy(arena, text_string(text), text->length + 1);
  bool is_valid = pragmacc_parse_platform(copy, (pragmacc_int)text->length, &platform);
  const pragmacc_host_speeds *host;
  PRAGMACC_EACH(host, platform.hosts) {
    text_add(&meaning, "%s %g", host->name, host->cpu);
    for (int i = 0; i < host->gpu_count; i++) text_add(&meaning, " %g", host->gpus[i]);
    text_add(&meaning, "\n");
  }
  free(platform.hosts.items);
  *bad_line = platform.ini.line;
  return is_valid ? text_string(&meaning) : NULL;
}

Test(ini_files, a_platform_means_the_same_in_every_spelling_and_damage_has_a_line) {
  int refused = 0, rounds = 2000, line;
  for (int round = 0; round < rounds; round++) {
    Text meaning = {.arena = arena}, text = random_platform(&meaning);
    const char *speeds = platform_meaning(&text, &line);
    cr_assert(speeds && same(speeds, text_string(&meaning)), "%s", text_string(&text));
    damage(&text);
    if (platform_meaning(&text, &line)) continue;
    cr_assert(line >= 1 && (size_t)line <= text.length + 1, "%s", text_string(&text));
    refused++;
  }
  cr_assert(refused > rounds / 4, "%d", refused);
}
