#include "driver/cc_line.h"

#include "base/files.h"
#include "driver/words.h"

typedef struct {
  Arena *arena;
  CcLine line;
  const char *language; /* from -x */
  bool cxx_driver;
} LineParser;

static InputKind kind_by_language(const char *language) {
  if (same(language, "c")) return INPUT_C;
  if (word_in(language, "cpp-output c-cpp-output")) return INPUT_PREPROCESSED;
  if (ends_with(language, "-header")) return INPUT_HEADER;
  return word_in(language, "c++ objective-c objective-c++ cuda assembler-with-cpp") ? INPUT_OTHER_SOURCE
                                                                                    : INPUT_OPAQUE;
}

static InputKind kind_of_input(const LineParser *parser, const char *path) {
  if (!same(parser->language, "none")) return kind_by_language(parser->language);
  const char *suffix = path_suffix(path);
  if (same(path, "-")) return INPUT_OTHER_SOURCE;
  if (same(suffix, ".c")) return parser->cxx_driver ? INPUT_OTHER_SOURCE : INPUT_C;
  if (same(suffix, ".i")) return INPUT_PREPROCESSED;
  if (word_in(suffix, ".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc")) return INPUT_HEADER;
  return word_in(suffix, ".cc .cp .cxx .cpp .CPP .c++ .C .m .mm .M .cu .S .sx") ? INPUT_OTHER_SOURCE
                                                                                : INPUT_OPAQUE;
}

static CcStop stop_asked_by(CcRole role) {
  switch (role) {
  case CC_QUERY: return STOP_AT_ONCE;
  case CC_PREPROCESS_ONLY: return STOP_PREPROCESSED;
  case CC_SYNTAX_ONLY: return STOP_PARSED;
  case CC_ASSEMBLY_ONLY: return STOP_ASSEMBLY;
  case CC_COMPILE_ONLY: return STOP_OBJECT;
  default: return STOP_LINKED;
  }
}

static void add_direct(LineParser *parser, CcOption option, Strings words) {
  CcArgument *argument =
      NEW(parser->arena, CcArgument, option.role, option.value, .words = words, .plain_words = words);
  if (option.role == CC_INPUT) argument->input = kind_of_input(parser, option.value);
  if (option.role == CC_LANGUAGE) parser->language = option.value;
  if (stop_asked_by(option.role) < parser->line.stop) parser->line.stop = stop_asked_by(option.role);
  PUSH(parser->arena, parser->line.arguments, argument);
}

static Strings forwarded_by(Arena *arena, const char *forwarder, Strings words) {
  Strings wrapped = {0};
  if (ends_with(forwarder, ","))
    PUSH(arena, wrapped, format(arena, "%s%s", forwarder, join(arena, words, ",")));
  else
    FOR_EACH(word, words) words_add(arena, &wrapped, WORDS(forwarder, word));
  return wrapped;
}

static bool is_for_preprocessor(CcOption option, const char *word) {
  return (option.role >= CC_DEFINE && option.role <= CC_DEPENDENCY) || starts_with(word, "-U");
}

/* Each forwarded option becomes an argument of its own, so that -Wp,-MD,x.d,-DN can lose just its -MD. */
static void add_forwarded(LineParser *parser, const char *forwarder, Strings words) {
  while (words.count) {
    CcOption option = cc_option_read(words, true);
    Strings taken = words_slice(words, 0, option.word_count ? option.word_count : 1);
    CcArgument *argument = NEW(parser->arena, CcArgument, CC_GENERAL, option.value,
                               .words = forwarded_by(parser->arena, forwarder, taken));
    if (option.word_count && is_for_preprocessor(option, words.items[0])) {
      argument->role = option.role;
      argument->plain_words = taken;
    }
    PUSH(parser->arena, parser->line.arguments, argument);
    words = words_after(words, taken.count);
  }
}

/* -Xclang -include -Xclang x.h is one option. Returns how many words the run of such pairs has. */
static int add_forwarded_run(LineParser *parser, Strings words) {
  Strings values = {0};
  int at = 0;
  for (; at + 1 < words.count && same(words.items[at], words.items[0]); at += 2)
    PUSH(parser->arena, values, words.items[at + 1]);
  add_forwarded(parser, words.items[0], values);
  return at;
}

/* Returns how many words it took. */
static int add_next(LineParser *parser, Strings words) {
  CcOption option = cc_option_read(words, false);
  /* Anything added to a line that lacks a value would become that value. */
  if (!option.word_count) option = (CcOption){CC_QUERY, words.items[0], 1};
  if (option.role == CC_FORWARD) return add_forwarded_run(parser, words);
  if (option.role == CC_FORWARD_LIST)
    add_forwarded(parser, "-Wp,", words_split_at(parser->arena, option.value, ','));
  else
    add_direct(parser, option, words_slice(words, 0, option.word_count));
  return option.word_count;
}

CcLine cc_line_parse(Arena *arena, Strings words, bool cxx_driver) {
  LineParser parser = {arena, {.stop = STOP_LINKED}, "none", cxx_driver};
  while (words.count) words = words_after(words, add_next(&parser, words));
  return parser.line;
}

const CcArgument *cc_line_find(const CcLine *line, CcRole role) {
  for (int i = line->arguments.count - 1; i >= 0; i--)
    if (line->arguments.items[i]->role == role) return line->arguments.items[i];
  return NULL;
}

bool cc_argument_includes_text(const CcArgument *argument) {
  const char *option = argument->role == CC_FORCED_INCLUDE ? argument->plain_words.items[0] : "";
  return starts_with(option + strspn(option, "-"), "include");
}

bool cc_argument_asks_for_entry(const CcArgument *argument) {
  return starts_with(argument->words.items[0], "-MJ") ||
         same(argument->words.items[0], "-gen-cdb-fragment-path");
}

int cc_line_source_count(const CcLine *line) {
  int count = 0;
  FOR_EACH(argument, line->arguments)
    count += argument->input != INPUT_OPAQUE && argument->input != INPUT_PREPROCESSED;
  return count;
}

bool cc_line_links(const CcLine *line) {
  if (line->stop != STOP_LINKED) return false;
  FOR_EACH(argument, line->arguments)
    if (argument->role == CC_INPUT && argument->input != INPUT_HEADER) return true;
  return !cc_line_find(line, CC_INPUT) && cc_line_find(line, CC_LIBRARY);
}

const char *cc_line_output_of(Arena *arena, const CcLine *line, const char *input) {
  if (line->stop < STOP_ASSEMBLY) return NULL;
  const CcArgument *output = cc_line_find(line, CC_OUTPUT);
  if (output) return same(output->value, "-") ? NULL : output->value;
  if (line->stop == STOP_LINKED) return "a.out";
  const char *stem = path_without_suffix(arena, path_base(input));
  return format(arena, "%s.%c", stem, line->stop == STOP_OBJECT ? 'o' : 's');
}

Strings cc_line_words(Arena *arena, const CcLine *line) {
  Strings words = {0};
  FOR_EACH(argument, line->arguments)
    if (argument->role != CC_OWN) words_add(arena, &words, argument->words);
  return words;
}

static bool bears_on_parsing(CcRole role) {
  return role == CC_GENERAL || (role >= CC_DEFINE && role <= CC_SYSROOT) ||
         (role >= CC_FILE_MAP && role <= CC_OPENMP);
}

Strings cc_line_parse_flags(Arena *arena, const CcLine *line) {
  Strings flags = {0};
  FOR_EACH(argument, line->arguments)
    if (bears_on_parsing(argument->role)) words_add(arena, &flags, argument->plain_words);
  return flags;
}

Strings cc_line_compile_flags(Arena *arena, const CcLine *line) {
  Strings flags = {0};
  FOR_EACH(argument, line->arguments)
    if (bears_on_parsing(argument->role) ||
        (argument->role == CC_REPORT && !cc_argument_asks_for_entry(argument)))
      words_add(arena, &flags, argument->words);
  return flags;
}
