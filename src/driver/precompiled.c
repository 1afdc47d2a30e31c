#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"

#include <unistd.h>

static const char *note_of(Arena *arena, const char *precompiled) {
  return format(arena, "%s.pragmacc", precompiled);
}

void note_precompiled_header(Arena *arena, const CcLine *line) {
  const CcArgument *input = cc_line_find(line, CC_INPUT), *output = cc_line_find(line, CC_OUTPUT);
  if (!input || !output || input->input != INPUT_HEADER || line->stop < STOP_OBJECT ||
      !word_in(path_suffix(output->value), ".gch .pch"))
    return;
  const char *header = path_resolved(arena, input->value), *note = note_of(arena, output->value);
  if (header && !file_is_regular(path_without_suffix(arena, output->value)))
    write_file(note, header, strlen(header));
  else
    unlink(note);
}

const char *header_of_precompiled(Arena *arena, const char *path) {
  if (!word_in(path_suffix(path), ".gch .pch") || !file_exists(path)) return NULL;
  Text note = {.arena = arena};
  const char *header =
      read_file(note_of(arena, path), &note) ? text_string(&note) : path_without_suffix(arena, path);
  return file_is_regular(header) ? header : NULL;
}

const char *named_precompiled_header(const CcArgument *argument) {
  return strings_contain(argument->words, "-include-pch") ? LAST(argument->words) : NULL;
}

/* clang's preprocessor reads the header's text, and its line markers name it. */
static const char *header_named_by_compiler(Arena *arena, Strings compiler, const char *precompiled) {
  Strings flags = WORDS("-E", "-w", "-include-pch", precompiled, "-x", "c", "/dev/null");
  Text output = {.arena = arena};
  process_capture(words_concat(arena, compiler, flags), &output);
  const char *marker = "\n# 1 \"";
  for (const char *at = text_string(&output); (at = strstr(at, marker));) {
    at += strlen(marker);
    const char *path = arena_strndup(arena, at, strcspn(at, "\""));
    if (file_is_regular(path)) return path;
  }
  return NULL;
}

/* gcc takes NAME.gch from the first folder that has it, even if NAME is nowhere. */
static const char *header_behind(Arena *arena, const CcLine *line, const char *name) {
  Strings folders = {0};
  PUSH(arena, folders, "");
  FOR_EACH(argument, line->arguments)
    if (name[0] != '/' && (argument->role == CC_INCLUDE_FOLDER || argument->role == CC_QUOTE_FOLDER))
      PUSH(arena, folders, format(arena, "%s/", argument->value));
  FOR_EACH(folder, folders) {
    const char *path = format(arena, "%s%s", folder, name);
    const char *header = header_of_precompiled(arena, format(arena, "%s.gch", path));
    if (!header) header = header_of_precompiled(arena, format(arena, "%s.pch", path));
    if (header || file_exists(path)) return header;
  }
  return NULL;
}

/* clang's driver, which libclang has too, looks for a precompiled form of the first plain -include. */
static CcArgument *inclusion_of(Arena *arena, const char *header) {
  CcArgument *argument = NEW(arena, CcArgument, CC_FORCED_INCLUDE, header);
  words_add(arena, &argument->words, WORDS("-Xpreprocessor", "-include", "-Xpreprocessor", header));
  words_add(arena, &argument->plain_words, WORDS("-include", "/dev/null", "-include", header));
  return argument;
}

static const char *header_for(Arena *arena, const CcLine *line, const CcArgument *argument,
                              Strings compiler) {
  const char *precompiled = named_precompiled_header(argument);
  if (!precompiled)
    return cc_argument_includes_text(argument) ? header_behind(arena, line, argument->value) : NULL;
  const char *header = header_of_precompiled(arena, precompiled);
  return header ? header : header_named_by_compiler(arena, compiler, precompiled);
}

/* CMake names both forms of one header. */
CcLine without_precompiled_headers(Arena *arena, const CcLine *line, Strings compiler) {
  CcLine textual = {.stop = line->stop};
  const char *last = "";
  FOR_EACH(argument, line->arguments) {
    const char *header = header_for(arena, line, argument, compiler);
    const char *included = header ? header : cc_argument_includes_text(argument) ? argument->value : "";
    if (same_file(included, last) || word_in(argument->words.items[0], "-fpch-preprocess -Winvalid-pch"))
      continue;
    PUSH(arena, textual.arguments, header ? inclusion_of(arena, header) : argument);
    if (header) last = header;
  }
  return textual;
}
