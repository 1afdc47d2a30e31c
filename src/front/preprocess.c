#include "front/preprocess.h"

#include "base/files.h"
#include "base/process.h"
#include "front/front.h"

#include <ctype.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"

typedef struct {
  Arena *arena;
  Preprocessed *result;
  const char *source;
  VEC(SeenFile *) stack;
  Table files;
  Strings definitions; /* outside system headers */
  int line;
  bool in_preamble, in_built_in, in_search_list;
} OutputReader;

static const char *unquoted(Arena *arena, const char **cursor) {
  Text name = {.arena = arena};
  const char *at = *cursor + 1;
  for (; *at && *at != '"'; at++) {
    char c = *at;
    if (c == '\\' && isdigit((unsigned char)at[1]) && at[2] && at[3]) {
      c = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
      at += 3;
    } else if (c == '\\' && at[1]) {
      c = *++at;
    }
    text_append(&name, &c, 1);
  }
  *cursor = at;
  return text_string(&name);
}

bool has_word(const char *text, const char *name) {
  size_t length = strlen(name);
  for (const char *at = text; length && (at = strstr(at, name)); at++)
    if ((at == text || !strchr(NAME_CHARACTERS, at[-1])) && strspn(at, NAME_CHARACTERS) == length)
      return true;
  return false;
}

static bool is_our_header(const char *path) { return same(path_base(path), "pragmacc.h"); }

/* A project's copy of pragmacc.h counts as the system's: its macros differ between builds on purpose. */
static void enter_file(OutputReader *reader, const char *path, bool is_system, bool is_forced) {
  SeenFile *file = table_find_name(&reader->files, path);
  if (!file) {
    file = NEW(reader->arena, SeenFile, .path = path, .is_system = is_system || is_our_header(path),
               .is_forced = is_forced);
    table_put_name(reader->arena, &reader->files, path, file);
    PUSH(reader->arena, reader->result->files, file);
  }
  file->inclusions++;
  PUSH(reader->arena, reader->stack, file);
}

/* # LINE "NAME" [1 entering | 2 returning] [3 system header] */
static void read_line_marker(OutputReader *reader, const char *text) {
  char *after_number;
  reader->line = (int)strtol(text + 2, &after_number, 10);
  const char *flags = strchr(after_number, '"');
  if (!flags) return;
  const char *name = unquoted(reader->arena, &flags);
  bool is_forced = reader->stack.count > 0 && (reader->in_preamble || LAST(reader->stack)->is_forced);
  reader->in_preamble = starts_with(name, "<built-in") || starts_with(name, "<command");
  reader->in_built_in = starts_with(name, "<built-in");
  if (starts_with(flags, "\" 1") || reader->stack.count == 0)
    enter_file(reader, name, strstr(flags, " 3"), is_forced);
  else if (starts_with(flags, "\" 2") && reader->stack.count > 1)
    reader->stack.count--;
}

/* `definition` is NULL for an #undef. */
static void track_macro(OutputReader *reader, const char *name, const char *definition) {
  Arena *arena = reader->arena;
  SeenMacro *macro = table_find_name(&reader->result->definitions, name);
  if (macro) macro->changes |= !definition || !macro->definition || !same(definition, macro->definition);
  if (macro) macro->definition = definition;
  if (!definition) return;
  bool is_system =
      reader->in_preamble ? name[0] == '_' || word_in(name, "linux unix") : LAST(reader->stack)->is_system;
  if (!macro)
    table_put_name(arena, &reader->result->definitions, name, NEW(arena, SeenMacro, definition, is_system));
  if (reader->in_preamble || is_system)
    table_put_name(arena, &reader->result->outer_macros, name, NEW(arena, OuterMacro, definition, is_system));
}

static void read_undefinition(OutputReader *reader, const char *name) {
  track_macro(reader, name, NULL);
  if (!reader->in_preamble && !LAST(reader->stack)->is_system) return;
  table_put_name(reader->arena, &reader->result->outer_macros, name, NULL);
  if (reader->in_preamble)
    PUSH(reader->arena, reader->result->macro_flags, format(reader->arena, "-U%s", name));
}

static void read_definition(OutputReader *reader, const char *definition) {
  Arena *arena = reader->arena;
  const char *name = arena_strndup(arena, definition, strspn(definition, NAME_CHARACTERS));
  table_put_name(arena, &reader->result->macros, name, definition + strlen(name));
  track_macro(reader, name, definition);
  if (reader->in_preamble || !LAST(reader->stack)->is_system) PUSH(arena, reader->definitions, definition);
  if (!reader->in_preamble) return;
  if (reader->in_built_in)
    table_put_name(arena, &reader->result->predefined, name, definition + strlen(name));
  size_t head = definition[strlen(name)] == '(' ? strcspn(definition, ")") + 1 : strlen(name);
  PUSH(arena, reader->result->macro_flags,
       format(arena, "-D%.*s=%s", (int)head, definition, definition + head + (definition[head] == ' ')));
}

static void read_source_line(OutputReader *reader, const char *text) {
  Preprocessed *result = reader->result;
  SeenFile *file = LAST(reader->stack);
  SeenPragma here = {file, file->inclusions, reader->line++, NULL};
  text += strspn(text, " \t");
  if (text[0] && !file->is_system && !reader->in_preamble) {
    PUSH(reader->arena, file->active_lines, here.line);
    PUSH(reader->arena, file->outputs, text);
    result->may_count_uses |= strstr(text, "__COUNTER__") != NULL;
  }
  if (text[0] && (text[0] != '#' || starts_with(text, "#pragma ")))
    PUSH(reader->arena, result->lines, (SeenLine){text, file->is_system});
  if (starts_with(text, "#define ")) {
    read_definition(reader, text + strlen("#define "));
  } else if (starts_with(text, "#undef ")) {
    read_undefinition(reader, text + strlen("#undef "));
  } else if (starts_with(text, "#pragma ")) {
    here.text = text + strlen("#pragma ");
    PUSH(reader->arena, result->pragmas, here);
  } else if (text[0] != '#' && !result->deferred.file && !is_our_header(file->path) &&
             (has_word(text, VALUE_MARKER) || has_word(text, RESIZE_MARKER))) {
    result->deferred = here;
  }
}

/* clang quotes the words that need it. gcc does not, but all that could mislead, such as the values of
 * macros, stands before the source. */
static void read_inner_command(OutputReader *reader, const char *text) {
  Arena *arena = reader->arena;
  const char *source = strstr(text, format(arena, " %s ", reader->source));
  if (source && !strstr(text, " -cc1 ")) text = source;
  while (*(text += strspn(text, " "))) {
    bool is_quoted = *text == '"';
    PUSH(arena, reader->result->inner_flags,
         is_quoted ? unquoted(arena, &text) : arena_strndup(arena, text, strcspn(text, " ")));
    text += strcspn(text, " ");
  }
}

/* The compiler reports its inner command and its search path before the first line marker. */
static void read_line(OutputReader *reader, const char *text) {
  if (starts_with(text, "# ") && isdigit((unsigned char)text[2]))
    read_line_marker(reader, text);
  else if (reader->stack.count > 0)
    read_source_line(reader, text);
  else if (reader->in_search_list && text[0] == ' ')
    PUSH(reader->arena, reader->result->search_path, text + 1);
  else if (strstr(text, "cc1 -E ") || strstr(text, " -cc1 -triple "))
    read_inner_command(reader, text);
  else
    reader->in_search_list = starts_with(text, "#include <...>");
}

static bool names_any(const char *text, const Table *names) {
  while (*text) {
    size_t length = strspn(text, NAME_CHARACTERS);
    if (length && table_find(names, text, length)) return true;
    text += length ? length : 1;
  }
  return false;
}

static void find_pragma_macros(OutputReader *reader) {
  Table *found = &reader->result->pragma_macros;
  table_put_name(reader->arena, found, "_Pragma", "_Pragma");
  for (size_t known = 0; known < found->count;) {
    known = found->count;
    FOR_EACH(definition, reader->definitions)
      if (names_any(definition, found))
        table_put(reader->arena, found, definition, strspn(definition, NAME_CHARACTERS), definition);
  }
}

/* The text is held back until the compiler has ended, so that none of its reports is taken for source. */
#define REPORTS_THEN_TEXT "exec 2>&1; text=$(LC_ALL=C \"$@\") && printf '%s\\n' \"$text\""

bool preprocess(Arena *arena, const char *source, Strings command, Preprocessed *result) {
  const char *const before[] = {"/bin/sh", "-c", REPORTS_THEN_TEXT, "sh"};
  const char *const after[] = {"-E", "-dD", "-v", "-w", ANALYSING_FLAG, "-x", "c", source};
  Strings line = {0};
  for (int i = 0; i < COUNT_OF(before); i++) PUSH(arena, line, before[i]);
  FOR_EACH(word, command)
    if (!word_in(word, "-P -C -CC")) PUSH(arena, line, word);
  for (int i = 0; i < COUNT_OF(after); i++) PUSH(arena, line, after[i]);
  Text output = {.arena = arena};
  if (!process_capture(line, &output)) return false;

  OutputReader reader = {.arena = arena, .result = result, .source = source};
  for (char *rest = output.data, *text; (text = strsep(&rest, "\n"));) read_line(&reader, text);
  find_pragma_macros(&reader);
  return true;
}

long predefined_number(const Preprocessed *seen, const char *name, long otherwise) {
  const char *value = table_find_name(&seen->predefined, name);
  return value ? strtol(value + strspn(value, " ("), NULL, 10) : otherwise;
}

bool is_clang(const Preprocessed *seen) { return table_find_name(&seen->predefined, "__clang__"); }

bool seen_pragma_is_ours(SeenPragma pragma) {
  char family[16] = "";
  const char *text = pragma.text + strspn(pragma.text, " \t");
  size_t length = strspn(text, NAME_CHARACTERS);
  if (length < sizeof family) memcpy(family, text, length);
  return word_in(family, PRAGMA_FAMILIES);
}
