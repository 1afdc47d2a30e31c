/* The macros that only rewritten files use. They follow the runtime in its header, among the user's own. */
/* clang-format off */

/* Generated code stands in the user's file, where the user's warning flags would apply to it. */
#define PRAGMACC_IGNORE(name) PRAGMACC_IGNORE_FLAG(-W##name)
#define PRAGMACC_IGNORE_FLAG(flag) PRAGMACC_SAY(GCC diagnostic ignored #flag)
/* gcc has no switch for all warnings. The first excuses those that a version lacks. */
#define PRAGMACC_WARNINGS(_) \
  _(pragmas) _(pedantic) _(absolute-value) _(address) _(aggressive-loop-optimizations) _(array-bounds) \
  _(bad-function-cast) _(bool-compare) _(bool-operation) _(c++-compat) _(c90-c99-compat) _(c99-c11-compat) \
  _(cast-align) _(cast-qual) _(char-subscripts) _(conversion) _(declaration-after-statement) \
  _(deprecated-declarations) _(discarded-array-qualifiers) _(discarded-qualifiers) _(div-by-zero) \
  _(double-promotion) _(duplicated-branches) _(duplicated-cond) _(empty-body) _(enum-compare) \
  _(float-conversion) _(float-equal) _(implicit-fallthrough) _(incompatible-pointer-types) _(inline) \
  _(int-conversion) _(int-in-bool-context) _(int-to-pointer-cast) _(jump-misses-init) \
  _(logical-not-parentheses) _(logical-op) _(long-long) _(maybe-uninitialized) _(missing-braces) \
  _(missing-field-initializers) _(nested-externs) _(null-dereference) _(overflow) _(overlength-strings) \
  _(padded) _(parentheses) _(pointer-arith) _(pointer-sign) _(pointer-to-int-cast) _(redundant-decls) \
  _(shadow) _(shift-count-overflow) _(sign-compare) _(sign-conversion) _(strict-aliasing) \
  _(strict-overflow) _(strict-prototypes) _(stringop-overflow) _(stringop-overread) _(switch-default) \
  _(tautological-compare) _(type-limits) _(uninitialized) _(unused-but-set-variable) \
  _(unused-const-variable) _(unused-function) _(unused-label) _(unused-local-typedefs) _(unused-parameter) \
  _(unused-value) _(unused-variable) _(vla)
#undef PRAGMACC_QUIET
#ifdef __clang__
#define PRAGMACC_QUIET \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#else
#define PRAGMACC_QUIET \
  _Pragma("GCC diagnostic push") \
  PRAGMACC_WARNINGS(PRAGMACC_IGNORE)
#endif

/* The code was generated for a file that does not read the status flags, which it may have started to do. */
#define PRAGMACC_PARK_ERRNO \
  if (__builtin_strcmp(PRAGMACC_STRING(FE_ALL_EXCEPT), "FE_ALL_EXCEPT")) return 0; \
  PRAGMACC_PARK(pcc_parked, 0)

/* A prefix map can make __FILE__ lead nowhere, and the assembler cannot try a path without failing. The
 * preprocessor can try an absolute one. CMake passes only those, so in its build folders any other is the work
 * of a map, unless ccache has made it start with "..". Then no file is embedded, and the original loops run. */
#if __has_include(__FILE__)
#define PRAGMACC_ABSOLUTE_IS_WRONG 0
#else
#define PRAGMACC_ABSOLUTE_IS_WRONG 1
#endif
#if __has_include("/proc/self/cwd/cmake_install.cmake") && !__has_include("/proc/self/cwd/CMakeLists.txt")
#define PRAGMACC_RELATIVE_IS_WRONG (__builtin_strncmp(__FILE__, "..", 2) != 0)
#else
#define PRAGMACC_RELATIVE_IS_WRONG 0
#endif
#ifdef PRAGMACC_TRUST_SOURCES
enum { pragmacc_path_is_wrong };
#else
__extension__ enum {
  pragmacc_path_is_wrong =
      __builtin_strncmp(__FILE__, "/", 1) ? PRAGMACC_RELATIVE_IS_WRONG : PRAGMACC_ABSOLUTE_IS_WRONG
};
#endif
/* Code that has no original stops the build instead. */
#define PRAGMACC_NEEDS_PATH \
  __extension__({ if (pragmacc_path_is_wrong) __asm__(".error \"" PRAGMACC_ADVICE "\""); 1; })

/* Whether the macros and types of this build are those that a loop's code was generated for. The compiler
 * settles all of these. */
#define PRAGMACC_TEXT(...) #__VA_ARGS__
#define PRAGMACC_EXPANDS(use, text) (!__builtin_strcmp(PRAGMACC_TEXT(use), PRAGMACC_TEXT(text)))
#define PRAGMACC_HAS_TYPE(name, type) __builtin_types_compatible_p(const __typeof__(name) *, const type *)
/* A size may have any value, if it acts as one operand: -DN=7+1 does not. */
#define PRAGMACC_IS_SIZE(name, type) \
  (__builtin_constant_p(name) && PRAGMACC_HAS_TYPE(name, type) && \
   ((name * 7L) == (name) * 7L) && ((7L * name) == 7L * (name)) && \
   (!(name) || (1000003L / name) == 1000003L / (name)))
/* For an `extend` region, whose own text is no fallback. The function has no definition. */
int pragmacc_extend_region_needs_rewriting(void)
#if !defined(__clang__) || __clang_major__ >= 14
    __attribute__((__error__("this extend region needs its generated code: rewrite it with the macros of this build")))
#endif
    ;
#define PRAGMACC_OR_STOP(checks) ((checks) ? 1 : pragmacc_extend_region_needs_rewriting())
#define PRAGMACC_SIZE(name) __builtin_choose_expr(__builtin_constant_p(name), (long)(name), 1)

/* A preprocessor cannot look at pragmas, nor at the text of a header, but an assembler can embed a file.
 * PRAGMACC_SOURCES defines a function that returns this source and some headers, as standalone.h describes. */
#define PRAGMACC_EXISTS(path) __has_include(path)
#ifdef PRAGMACC_TRUST_SOURCES
#define PRAGMACC_CAN_FIND(path) 0
#else
#define PRAGMACC_CAN_FIND(path) __has_include(path)
#endif
#define PRAGMACC_STRING(...) PRAGMACC_TEXT(__VA_ARGS__)
#define PRAGMACC_ADVICE \
  "pragmacc: the assembler cannot read a source, to check it for edits. If it has moved, run pragmacc " \
  "rewrite again; with -flto or a prefix map, see -DPRAGMACC_TRUST_SOURCES in the manual"
#ifdef __clang__ /* which shows the line that fails */
#define PRAGMACC_INCBIN(path, may_be_empty) ".incbin " path " /* " PRAGMACC_ADVICE " */\n"
#else
#define PRAGMACC_INCBIN(path, may_be_empty) \
  "7303: .incbin " path "\n.if . - 7303b + " #may_be_empty " == 0\n.error \"" PRAGMACC_ADVICE "\"\n.endif\n"
#endif
#define PRAGMACC_EMBED(lines, is_whole) ".quad 7302f - 7301f, " #is_whole "\n7301:\n" lines "7302:\n"

/* Headers are named from the folder of __FILE__, which only the assembler's macros can cut out of it. For
 * each character they are defined anew, with the path so far and its folder in their text. Some assemblers
 * take the quotes for characters too; such a one pairs up, and leaves `is_plain` blank. */
#define PRAGMACC_FIND_FOLDER(is_whole) \
  ".macro pragmacc_set folder, path\n" \
  ".macro pragmacc_add letter, again, is_plain\n.ifnb \\is_plain\n" \
  ".purgem pragmacc_add\n.purgem pragmacc_read\n" \
  ".ifeqs \"\\letter\", \"/\"\npragmacc_set \"\\path/\", \"\\path/\"\n" \
  ".else\npragmacc_set \"\\folder\", \"\\path\\letter\"\n.endif\n.endif\n.endm\n" \
  ".macro pragmacc_read name\n" PRAGMACC_INCBIN("\"\\folder\\name\"", is_whole) ".endm\n.endm\n" \
  "pragmacc_set \"\", \"\"\n.irpc each, " PRAGMACC_STRING(__FILE__) "\n" \
  "pragmacc_add \"\\each\", \"\\each\", 1\n.endr\n"
#define PRAGMACC_FORGET_FOLDER ".purgem pragmacc_set\n.purgem pragmacc_add\n.purgem pragmacc_read\n"
#define PRAGMACC_THIS_FILE(is_whole) \
  ".ifnes " PRAGMACC_STRING(__FILE__) ", \"<stdin>\"\n" \
  PRAGMACC_EMBED(PRAGMACC_INCBIN(PRAGMACC_STRING(__FILE__), 0), is_whole) ".endif\n"
#define PRAGMACC_NEAR_FILE(path, is_whole) \
  PRAGMACC_EMBED(PRAGMACC_FIND_FOLDER(is_whole) "pragmacc_read " #path "\n" PRAGMACC_FORGET_FOLDER, is_whole)
#define PRAGMACC_FAR_FILE(path, is_whole) PRAGMACC_EMBED(PRAGMACC_INCBIN(#path, is_whole), is_whole)

/* The text is in the function that finds it, so that link-time optimisation cannot part the two. */
#ifdef __aarch64__
#define PRAGMACC_ADDRESS_OF_FILES "adrp %0, 7300b\nadd %0, %0, :lo12:7300b"
#else
#define PRAGMACC_ADDRESS_OF_FILES "lea 7300b(%%rip), %0"
#endif
#ifdef PRAGMACC_TRUST_SOURCES
#define PRAGMACC_FIND_FILES(files) pragmacc_files = 0
#else
#define PRAGMACC_LIST_FILES(files) \
  __asm__ __volatile__(".pushsection .rodata\n7300:\n" files ".quad -1, 0\n.popsection"); \
  __asm__ __volatile__(PRAGMACC_ADDRESS_OF_FILES : "=r"(pragmacc_files))
#define PRAGMACC_FIND_FILES(files) \
  if (pragmacc_path_is_wrong) { \
    PRAGMACC_LIST_FILES(""); \
  } else { \
    PRAGMACC_LIST_FILES(files); \
  }
#endif
#define PRAGMACC_SOURCES(id, mentions, files) \
  static __attribute__((__noinline__)) const char *pragmacc_files_##id(void) { \
    const char *pragmacc_files; \
    PRAGMACC_FIND_FILES(files); \
    return pragmacc_files; \
  } \
  static pragmacc_sources pragmacc_sources_##id __attribute__((__unused__)) = { \
      pragmacc_files_##id, __FILE__, mentions, 0};

#define PRAGMACC_ORIGIN(site, id, function, ...) \
  static pragmacc_origin pragmacc_origin_##site __attribute__((__unused__)) = { \
      &pragmacc_sources_##id, PRAGMACC_TEXT(function), __VA_ARGS__, 0, 0}; \
  PRAGMACC_INLINE pragmacc_origin *pragmacc_origin_of_##site(void) { return &pragmacc_origin_##site; }
#define PRAGMACC_IS_CURRENT(site) \
  pragmacc_origin_is_current(pragmacc_origin_of_##site(), __extension__ __func__)
/* For code that has no call site at which the original could run instead. */
#define PRAGMACC_REQUIRE(site, id, names, fingerprint) \
  PRAGMACC_QUIET \
  static __attribute__((__constructor__(101))) void pragmacc_require_##site(void) { \
    static pragmacc_origin pragmacc_own = {&pragmacc_sources_##id, "", names, fingerprint, 0, 1, 0, 0}; \
    (void)PRAGMACC_NEEDS_PATH; \
    pragmacc_check_origin(&pragmacc_own, ""); \
  } \
  PRAGMACC_LOUD
/* It has no effect, but after a name has changed, the compiler's first error shows the advice beside it. */
#define PRAGMACC_NAMES(...) (void)sizeof((__VA_ARGS__, 0))
