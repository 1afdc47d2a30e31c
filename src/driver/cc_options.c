#include "driver/cc_options.h"
#include "driver/driver.h"

typedef enum {
  SWITCH,   /* -c */
  JOINED,   /* -Wl,VALUE */
  SEPARATE, /* -Xlinker VALUE */
  EITHER,   /* -IVALUE, -I VALUE */
  EQUALS,   /* --sysroot=VALUE, --sysroot VALUE */
} Form;

typedef struct {
  CcRole role;
  Form form;
  const char *names; /* separated by spaces */
} Row;

/* The longest name that matches wins. An option needs a row if it has a role or takes a separate value. */
static const Row rows[] = {
    {CC_OWN, JOINED, OWN_OPTION_PREFIX},
    {CC_OUTPUT, EITHER, "-o"},
    {CC_OUTPUT, EQUALS, "--output"},
    {CC_LANGUAGE, EITHER, "-x"},
    {CC_LANGUAGE, EQUALS, "--language"},

    {CC_QUERY, SWITCH, "--version -### -dumpversion -dumpfullversion -dumpmachine -dumpspecs --target-help"},
    {CC_QUERY, SWITCH, "-help -cc1 -cc1as --analyze -emit-ast --"},
    {CC_QUERY, JOINED, "--help -print- --print- -showme --showme"},
    {CC_QUERY, SWITCH, "-show -compile-info -link-info"},
    {CC_PREPROCESS_ONLY, SWITCH, "-E -M -MM --preprocess --dependencies --user-dependencies"},
    {CC_SYNTAX_ONLY, SWITCH, "-fsyntax-only"},
    {CC_ASSEMBLY_ONLY, SWITCH, "-S --assemble"},
    {CC_COMPILE_ONLY, SWITCH, "-c --compile"},

    {CC_DEFINE, EITHER, "-D"},
    {CC_DEFINE, EQUALS, "--define-macro"},
    {CC_FORCED_INCLUDE, EITHER, "-include -imacros"},
    {CC_FORCED_INCLUDE, EQUALS, "--include --imacros"},
    {CC_INCLUDE_FOLDER, EITHER, "-I -isystem -idirafter -isystem-after"},
    {CC_INCLUDE_FOLDER, EQUALS, "--include-directory --include-directory-after"},
    {CC_QUOTE_FOLDER, EITHER, "-iquote"},
    {CC_FOLDER_PREFIX, EITHER, "-iprefix"},
    {CC_FOLDER_PREFIX, EQUALS, "--include-prefix"},
    {CC_PREFIXED_FOLDER, EITHER, "-iwithprefix -iwithprefixbefore"},
    {CC_PREFIXED_FOLDER, EQUALS,
     "--include-with-prefix --include-with-prefix-before --include-with-prefix-after"},
    {CC_SYSROOT, EITHER, "-isysroot"},
    {CC_SYSROOT, EQUALS, "--sysroot"},
    {CC_DEPENDENCY, SWITCH, "-MD -MMD -MP -MG -MV --write-dependencies --write-user-dependencies"},
    {CC_DEPENDENCY, EITHER, "-MF -MT -MQ"},
    {CC_FORWARD, SEPARATE, "-Xpreprocessor -Xclang"},
    {CC_FORWARD_LIST, JOINED, "-Wp,"},
    {CC_FILE_MAP, JOINED, "-ffile-prefix-map="},
    {CC_DEBUG_MAP, JOINED, "-fdebug-prefix-map="},
    {CC_MACRO_MAP, JOINED, "-fmacro-prefix-map="},

    {CC_TRIPLE, SEPARATE, "-target"},
    {CC_TRIPLE, JOINED, "--target="},
    {CC_WORD_SIZE, SWITCH, "-m16 -m31 -m32 -mx32 -m64"},
    {CC_OPENMP, SWITCH, "-fopenmp -fno-openmp -qopenmp -fiopenmp"},
    {CC_OPENMP, JOINED, "-fopenmp="},
    {CC_LIBRARY, EITHER, "-l"},
    {CC_NO_LIBC, SWITCH, "-nostdlib -nodefaultlibs -nolibc --no-standard-libraries"},
    {CC_PARTIAL_LINK, SWITCH, "-r -Wl,-r -Wl,-i -Wl,-Ur -Wl,--relocatable"},
    {CC_LINK, SWITCH, "-shared -static -static-pie -pie -no-pie -rdynamic -s -nostartfiles -symbolic"},
    {CC_LINK, SWITCH, "--shared --static"},
    {CC_LINK, JOINED, "-Wl, -static-lib -shared-lib -fuse-ld= --ld-path= -rtlib= --rtlib= -unwindlib="},
    {CC_LINK, SEPARATE, "-Xlinker -e -rpath -framework -Tbss -Tdata -Ttext"},
    {CC_LINK, EITHER, "-L -T -u -z"},
    {CC_LINK, EQUALS, "--entry --for-linker --force-link --library-directory"},

    {CC_REPORT, SWITCH, "-v --verbose -H -Q -time -pipe --coverage -coverage -ftest-coverage -fstack-usage"},
    {CC_REPORT, JOINED, "-W -g -save-temps --save-temps -fdump- -fopt-info -fdiagnostics- -ftime- -Rpass"},
    {CC_REPORT, JOINED, "-fcallgraph-info -fsave-optimization-record"},
    {CC_REPORT, SEPARATE, "-Xassembler -aux-info -dumpbase -dumpbase-ext -dumpdir -wrapper -Xanalyzer"},
    {CC_REPORT, SEPARATE, "-serialize-diagnostics --serialize-diagnostics --dumpbase --dumpdir"},
    {CC_REPORT, EITHER, "-MJ"},
    {CC_REPORT, SEPARATE, "-gen-cdb-fragment-path"},
    {CC_REPORT, EQUALS, "--for-assembler"},

    {CC_GENERAL, SWITCH, "-undef"},
    {CC_GENERAL, EITHER, "-U -A -B -F -imultilib -imultiarch -iframework -iwithsysroot -ivfsoverlay"},
    {CC_GENERAL, SEPARATE,
     "-include-pch -mllvm -arch -G -cxx-isystem -Xopenmp-target -Xarch_host -Xarch_device"},
    {CC_GENERAL, EQUALS, "--param -specs --specs --std --undefine-macro --assert --prefix --config"},
    {CC_GENERAL, EQUALS, "-resource-dir -working-directory"},
};

/* The preprocessor's own -MD names its file. */
static const Row forwarded_dependency = {CC_DEPENDENCY, SEPARATE, "-MD -MMD -dependency-file"};

typedef struct {
  const Row *row;
  size_t length;
} Match;

static bool may_follow_name(Form form, char next) {
  return !next || form == JOINED || form == EITHER || (form == EQUALS && next == '=');
}

static void match_row(const Row *row, const char *word, Match *best) {
  for (const char *name = row->names; *name; name += *name == ' ') {
    size_t length = strcspn(name, " ");
    if (length > best->length && strncmp(word, name, length) == 0 && may_follow_name(row->form, word[length]))
      *best = (Match){row, length};
    name += length;
  }
}

static Match match_option(const char *word, bool forwarded) {
  Match best = {0};
  if (forwarded) match_row(&forwarded_dependency, word, &best);
  for (int i = 0; i < COUNT_OF(rows); i++) match_row(&rows[i], word, &best);
  return best;
}

CcOption cc_option_read(Strings words, bool forwarded) {
  const char *word = words.items[0];
  if (word[0] != '-' || !word[1]) return (CcOption){CC_INPUT, word, 1};
  Match match = match_option(word, forwarded);
  if (!match.row) return (CcOption){CC_GENERAL, word, 1};
  const Row *row = match.row;
  const char *rest = word + match.length;
  if (row->form == SWITCH) return (CcOption){row->role, word, 1};
  if (*rest || row->form == JOINED) return (CcOption){row->role, row->form == EQUALS ? rest + 1 : rest, 1};
  return words.count > 1 ? (CcOption){row->role, words.items[1], 2} : (CcOption){row->role, "", 0};
}
