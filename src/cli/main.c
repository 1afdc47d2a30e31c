/* pragmacc: its verbs. Any other command line is a compiler's. */
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "port/port.h"
#include "rewrite/rewrite.h"
#include "suggest/suggest.h"
#include "tune/tuner.h"
#include "wrapper/runtime_link.h"
#include "wrapper/wrapper.h"

#include <errno.h>
#include <unistd.h>

static const char usage[] = "usage: pragmacc [cc arguments]             compile, as CC=pragmacc\n"
                            "       pragmacc COMPILER [cc arguments]    the same with this compiler\n"
                            "       " PORT_USAGE "\n"
                            "       " SUGGEST_USAGE "\n"
                            "       " REWRITE_USAGE "\n"
                            "       pragmacc restore FILE...\n"
                            "       " EXPLAIN_USAGE "\n"
                            "       " TUNE_USAGE "\n"
                            "       pragmacc header | cflags | libs | help | version\n";

static const char details[] =
    "\n"
    "pragmacc turns C loops annotated with #pragma amt, sir, dace or casper into parallel code.\n"
    "\n"
    "  port      build and run a program, annotate the loops that take its time, check the output, and\n"
    "            keep what pays; --apply leaves the pragmas in, --output FILE compares that file too,\n"
    "            --check CMD judges a run, --ignore REGEX skips lines, --budget TIME limits it,\n"
    "            --reductions allows other rounding, --save-profile FILE keeps the samples\n"
    "  suggest   list the loops that could have a pragma, and why the others cannot; --apply inserts\n"
    "            the pragmas, --diff shows that as a patch, --reductions adds those that change rounding,\n"
    "            --profile FILE ranks them by time, --report FILE writes an HTML page\n"
    "  explain   show what becomes of each annotated loop, as text, JSON, a Graphviz graph or HTML\n"
    "  rewrite   put generated code into the sources, or into OUT, for any cc to build;\n"
    "            --check only tests that it is fresh, --diff only shows the changes,\n"
    "            -p takes each source's flags from BUILD_DIR/compile_commands.json\n"
    "  restore   take it out again\n"
    "  tune      search for the fastest variants, and write tuned-params.ini and crt.ini;\n"
    "            --output FILE compares that file too, --ignore REGEX skips lines that vary,\n"
    "            --time REGEX takes the time from the output, --targets LIST tries those too,\n"
    "            --tuned-params FILE and --crt FILE give the two files other names\n"
    "  header    print pragmacc.h, which lets a plain compiler build annotated files\n"
    "  cflags    print the flags with which another compiler finds pragmacc.h\n"
    "  libs      print what another linker driver needs for objects made by pragmacc; takes --target=T\n"
    "\n"
    "Options; on a compiler line write --pragmacc-target=T and so on:\n"
    "  --target=T    cpu (the default), cuda, mpi, mpi+cuda or serial\n"
    "  --strict      a loop that is kept as written is an error\n"
    "  --verify      the program runs both versions of each loop and stops at a difference\n"
    "  --keep=DIR    keep the generated code in DIR\n"
    "  --dump=PASS   print the loops as that pass leaves them\n"
    "  --nvcc-flags=FLAGS   more flags for nvcc, such as -arch=sm_90\n"
    "  --tuned-params=FILE  compile in the variants that FILE lists; crt.ini picks among them\n"
    "\n"
    "Environment:\n"
    "  PRAGMACC_CC       the real compiler, one word or more (default: cc)\n"
    "  PRAGMACC_FLAGS    options, in either spelling\n"
    "  CUDA_HOME, MPICC  the CUDA toolkit's folder, and the MPI compiler\n"
    "\n"
    "--help and --version go to the real compiler.\n";

static int print(const char *text) { return !cli_print(text, strlen(text)); }

static int print_help(Arena *arena) { return print(format(arena, "%s%s", usage, details)); }

static int print_version(Arena *arena) { return print(format(arena, "pragmacc %s\n", PRAGMACC_VERSION)); }

static int print_cflags(Arena *arena) {
  return print(format(arena, "-I%s\n", words_for_shell(arena, WORDS(support_include_folder(arena)))));
}

/* `pragmacc libs --target=cuda` is as good as the same in PRAGMACC_FLAGS. */
static bool read_options(Arena *arena, Strings words, Options *options) {
  if (!own_options_from_environment(arena, options)) return false;
  return ALL(word, words, own_option_parse(arena, word, options));
}

static int print_libs(Arena *arena, Strings words) {
  Options options = {0};
  if (!read_options(arena, words, &options)) return 1;
  return print(format(arena, "%s\n",
                      words_for_shell(arena, runtime_libraries(arena, false, target_bits(options.target)))));
}

static int print_header(Arena *arena) {
  Text header = {.arena = arena};
  return support_file_read("include/pragmacc.h", &header) ? print(text_string(&header)) : 1;
}

static int explain(Arena *arena, Strings words) {
  Request request = {0};
  if (!own_options_from_environment(arena, &request.options) || !engine_line_parse(arena, words, &request))
    return 1;
  if (access(request.source, R_OK) != 0) {
    CLI_ERROR("cannot read '%s': %s", request.source, strerror(errno));
    return 1;
  }
  RealCompiler compiler;
  if (!real_compiler_find(arena, "pragmacc", request.compiler, &compiler)) return 1;
  CcLine line = cc_line_parse(arena, words_concat(arena, compiler.flags, request.flags), false);
  line = without_precompiled_headers(arena, &line, compiler.command);
  request.compiler = compiler.command;
  request.flags = engine_flags(arena, &line);
  return become_command(arena, engine_line_print(arena, "explain", &request));
}

static int become_engine(Arena *arena, const char *verb, Strings words) {
  return become_command(arena, words_concat(arena, WORDS(support_engine(arena), verb), words));
}

static int rewrite(Arena *arena, Strings words) { return become_engine(arena, "rewrite", words); }

static int suggest(Arena *arena, Strings words) { return become_engine(arena, "suggest", words); }

static int port(Arena *arena, Strings words) {
  setenv(DRIVER_VARIABLE, path_resolved(arena, THIS_PROGRAM), 1);
  return become_engine(arena, "port", words);
}

typedef struct {
  const char *name;
  int (*print)(Arena *arena);
  int (*run)(Arena *arena, Strings words);
} Verb;

static const Verb verbs[] = {
    {"help", print_help},        {"version", print_version},      {"header", print_header},
    {"cflags", print_cflags},    {"libs", .run = print_libs},     {"explain", .run = explain},
    {"rewrite", .run = rewrite}, {"restore", .run = restore_run}, {"suggest", .run = suggest},
    {"tune", .run = tune_run},   {"port", .run = port},
};

static int run_verb(Arena *arena, const Verb *verb, Strings words) {
  if (verb->run) return verb->run(arena, words);
  return verb->print == print_help || read_options(arena, words, &(Options){0}) ? verb->print(arena) : 1;
}

static bool is_misspelt_verb(Arena *arena, Strings words) {
  const char *word = words.items[0];
  if (strpbrk(word, "-@./") || file_exists(word) || launcher_word_count(arena, words)) return false;
  Strings names = {0};
  for (int i = 0; i < COUNT_OF(verbs); i++) PUSH(arena, names, verbs[i].name);
  CLI_ERROR("'%s' is not a verb, a compiler or a file%s", word, cli_suggestion(arena, word, names));
  return true;
}

static int dispatch(Arena *arena, const char *own_name, Strings words) {
  if (is_compiler_name(own_name)) return wrapper_run(arena, own_name, words);
  if (!words.count) {
    fputs(usage, stderr);
    return 1;
  }
  for (int i = 0; i < COUNT_OF(verbs); i++)
    if (same(words.items[0], verbs[i].name)) return run_verb(arena, &verbs[i], words_after(words, 1));
  return is_misspelt_verb(arena, words) ? 1 : wrapper_run(arena, own_name, words);
}

int main(int argc, char **argv) {
  Arena *arena = arena_new();
  Strings words = words_after((Strings){(const char **)argv, argc}, 1);
  int status = dispatch(arena, argc ? path_base(argv[0]) : "pragmacc", words);
  arena_free(arena);
  return status;
}
