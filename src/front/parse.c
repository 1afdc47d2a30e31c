/* Runs libclang so that it sees what the real compiler sees, and notes where it cannot. */
#include "base/files.h"
#include "front/context.h"

#include <string.h>

#define FLAGS_WITH_A_VALUE "-I -isystem -iquote -idirafter -include -imacros --sysroot -isysroot"
#define DIALECT_FLAGS                                                                                        \
  "-ansi -nostdinc -trigraphs -fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char "            \
  "-fshort-enums -fshort-wchar -fpack-struct -fms-extensions -fgnu89-inline -fasm -fno-asm -mms-bitfields"
#define UNMODELLED_FLAGS                                                                                     \
  "-m32 -mx32 -m16 -mfpmath=387 -mfpmath=both -fsingle-precision-constant -funsigned-bitfields "             \
  "-mlong-double-64 -mlong-double-128 -traditional-cpp"

/* gcc's keywords and attribute forms, which the C library uses once it is told that this is gcc. */
static const char *const like_gcc[] = {"-U__clang__",
                                       "-U__llvm__",
                                       "-U__clang_major__",
                                       "-U__clang_minor__",
                                       "-U__clang_patchlevel__",
                                       "-U__clang_version__",
                                       "-D_Float32=float",
                                       "-D_Float64=double",
                                       "-D_Float32x=double",
                                       "-D_Float64x=long double",
#ifdef __x86_64__
                                       "-D_Float128=__float128",
#else
                                       "-D_Float128=long double",
#endif
                                       "-D__malloc__(...)=__malloc__"};

/* gcc's <stdatomic.h> hands these built-ins a pointer to an _Atomic type, which clang does not take. */
static const char *const atomic_operations[] = {"load",      "store",     "exchange", "compare_exchange",
                                                "fetch_add", "fetch_sub", "fetch_or", "fetch_xor",
                                                "fetch_and"};

/* Old C that gcc accepts and clang would take for errors. */
static const char *const lenient[] = {"-xc",
                                      "-w",
                                      "-ferror-limit=0",
                                      "-fbracket-depth=2048",
                                      "-Wno-implicit-function-declaration",
                                      "-Wno-implicit-int",
                                      "-Wno-int-conversion",
                                      "-Wno-incompatible-function-pointer-types",
                                      "-Wno-return-type"};

static bool has_joined_value(const char *flag) {
  static const char *const prefixes[] = {"-I",    "-isystem", "-iquote",    "-idirafter",
                                         "-std=", "--std=",   "--sysroot=", "-fpack-struct="};
  for (int i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(flag, prefixes[i])) return true;
  return false;
}

static void note_flag(Front *front, const char *flag) {
  if (word_in(flag, UNMODELLED_FLAGS) || starts_with(flag, "-fexec-charset"))
    front->problem =
        format(front->arena, "'%s' changes the meaning of C in a way that pragmacc does not model", flag);
  if (word_in(flag, "-fwrapv -fno-strict-overflow")) front->unit->signed_overflow_wraps = true;
  if (word_in(flag, "-ffp-contract=fast -ffast-math -Ofast -ffp-model=fast"))
    front->unit->contracts_freely = true;
}

/* clang takes a folder for the system's if any flag says so, also when -I names it too. */
static bool holds_project_headers(const Front *front, const char *folder) {
  const char *prefix = ends_with(folder, "/") ? folder : format(front->arena, "%s/", folder);
  bool holds_one = false;
  FOR_EACH(file, front->seen->files) {
    if (file_index == 0 || same(path_base(file->path), "pragmacc.h") || !starts_with(file->path, prefix))
      continue;
    if (file->is_system && !strchr(file->path + strlen(prefix), '/')) return false;
    holds_one |= !file->is_system;
  }
  return holds_one;
}

static void add_gcc_dialect(const Front *front, Strings *arguments) {
  for (int i = 0; i < COUNT_OF(like_gcc); i++) PUSH(front->arena, *arguments, like_gcc[i]);
  if (!table_find_name(&front->seen->macros, "_STDATOMIC_H")) return;
  for (int i = 0; i < COUNT_OF(atomic_operations); i++)
    PUSH(front->arena, *arguments,
         format(front->arena, "-D__atomic_%s(p,...)=__atomic_%s((__typeof__((void)0,*(p))*)(p),__VA_ARGS__)",
                atomic_operations[i], atomic_operations[i]));
}

static Strings clang_arguments(Front *front, Strings command) {
  Arena *arena = front->arena;
  Strings arguments = {0};
  for (int i = 0; i < COUNT_OF(lenient); i++) PUSH(arena, arguments, lenient[i]);
  if (!table_find_name(&front->seen->macros, "__clang__")) add_gcc_dialect(front, &arguments);
  FOR_EACH(flag, front->seen->macro_flags) PUSH(arena, arguments, flag);
  for (int i = 1; i < command.count; i++) {
    const char *flag = command.items[i];
    note_flag(front, flag);
    bool takes_next = word_in(flag, FLAGS_WITH_A_VALUE) && i + 1 < command.count;
    if (takes_next || has_joined_value(flag) || word_in(flag, DIALECT_FLAGS)) PUSH(arena, arguments, flag);
    if (takes_next) PUSH(arena, arguments, command.items[++i]);
  }
  FOR_EACH(folder, front->seen->search_path)
    PUSH(arena, arguments,
         format(arena, "%s%s", holds_project_headers(front, folder) ? "-I" : "-idirafter", folder));
  return arguments;
}

/* clang's <omp.h> defines this function once for each kind of device, which only -fopenmp allows. Its plain
 * declaration stands. */
static bool is_openmp_variant(CXDiagnostic diagnostic, const char *message) {
  return clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic)) &&
         strstr(message, "'omp_is_initial_device'");
}

static void collect_errors(Front *front) {
  for (unsigned i = 0; i < clang_getNumDiagnostics(front->clang); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(front->clang, i);
    enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
    const char *message = take_string(front, clang_getDiagnosticSpelling(diagnostic));
    Location at = location_of(front, clang_getDiagnosticLocation(diagnostic));
    if (severity >= CXDiagnostic_Error && !is_openmp_variant(diagnostic, message))
      PUSH(front->arena, front->errors,
           diagnostic_new(front->arena, SEVERITY_ERROR, severity == CXDiagnostic_Fatal ? (Location){0} : at,
                          message));
    clang_disposeDiagnostic(diagnostic);
  }
}

static void collect_skipped(Front *front) {
  CXSourceRangeList *ranges = clang_getAllSkippedRanges(front->clang);
  for (unsigned i = 0; i < ranges->count; i++) {
    CXSourceLocation begin = clang_getRangeStart(ranges->ranges[i]);
    if (clang_Location_isInSystemHeader(begin)) continue;
    PUSH(front->arena, front->skipped,
         (Span){location_of(front, begin), location_of(front, clang_getRangeEnd(ranges->ranges[i])).offset});
  }
  clang_disposeSourceRangeList(ranges);
}

/* `#if __has_builtin(...)` and its like can send the two preprocessors down different branches. */
static void compare_branches(Front *front, const SeenFile *seen) {
  SourceFile *file = seen->is_system || seen->inclusions > 1 ? NULL : source_at_path(front, seen->path);
  if (!file || file->marks.count > 0 || !strstr(file->text, "__has_")) return;
  FOR_EACH(line, seen->active_lines)
    if (line >= 1 && line <= file->line_starts.count &&
        is_skipped(front, (Location){file, file->line_starts.items[line - 1]})) {
      front->skips_active_text = true;
      front->problem =
          format(front->arena, "libclang skips line %d of '%s', which the compiler reads", line, file->path);
    }
}

bool parse_source(Front *front, CXIndex index, const char *source, Strings command) {
  Strings arguments = clang_arguments(front, command);
  unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing;
  VEC(struct CXUnsavedFile) texts = {0};
  FOR_EACH(file, front->substitutes)
    PUSH(front->arena, texts, (struct CXUnsavedFile){file->path, file->text, file->length});
  if (clang_parseTranslationUnit2(index, source, arguments.items, arguments.count, texts.items,
                                  (unsigned)texts.count, options, &front->clang) != CXError_Success)
    return false;
  places_start(front);
  collect_errors(front);
  collect_skipped(front);
  FOR_EACH(file, front->seen->files) compare_branches(front, file);
  return true;
}
