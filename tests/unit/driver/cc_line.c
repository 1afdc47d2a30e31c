#include "driver/cc_line.h"
#include "driver/words.h"
#include "tests/unit/fixture.h"

SUITE_WITH_ARENA(cc_line);

static const CcLine *line(const char *text) {
  CcLine parsed = cc_line_parse(arena, words_parse(arena, text), false);
  return arena_copy(arena, &parsed, sizeof parsed);
}

static const char *c_inputs(const CcLine *parsed) {
  Strings paths = {0};
  FOR_EACH(argument, parsed->arguments)
    if (argument->input == INPUT_C) PUSH(arena, paths, argument->value);
  return join(arena, paths, " ");
}

Test(cc_line, knows_c_by_suffix_or_language) {
  cr_assert_str_eq(c_inputs(line("a.c b.C c.cpp d.i e.o f.h dir.c/g")), "a.c");
  cr_assert_str_eq(c_inputs(line("-x c a.inc - -xc++ b.c -x none c.c d")), "a.inc - c.c");
  CcLine cxx = cc_line_parse(arena, WORDS("a.c", "-x", "c", "b.c"), true);
  cr_assert_str_eq(c_inputs(&cxx), "b.c");
}

Test(cc_line, stops_at_the_earliest_stage_asked_for) {
  cr_assert_eq(line("-S -c a.c")->stop, STOP_ASSEMBLY);
  cr_assert_eq(line("-c -MM a.c")->stop, STOP_PREPROCESSED);
  cr_assert_eq(line("-MMD -Xlinker -E -Wl,-S a.c")->stop, STOP_LINKED);
  cr_assert_eq(line("a.c -print-file-name=x")->stop, STOP_AT_ONCE);
  cr_assert_eq(line("a.c -o")->stop, STOP_AT_ONCE);
}

Test(cc_line, links_only_with_something_to_link) {
  cr_assert(cc_line_links(line("a.o")));
  cr_assert(cc_line_links(line("-lmain")));
  cr_assert_not(cc_line_links(line("-v -Wl,--version")));
  cr_assert_not(cc_line_links(line("a.h")));
  cr_assert_not(cc_line_links(line("-c a.c")));
}

Test(cc_line, names_outputs) {
  cr_assert_str_eq(cc_line_output_of(arena, line("-c"), "x/a.b.c"), "a.b.o");
  cr_assert_str_eq(cc_line_output_of(arena, line("-S"), "-"), "-.s");
  cr_assert_str_eq(cc_line_output_of(arena, line("-o one --output=two"), "a.c"), "two");
  cr_assert_str_eq(cc_line_output_of(arena, line(""), "a.c"), "a.out");
  cr_assert_null(cc_line_output_of(arena, line("-S -o -"), "a.c"));
  cr_assert_null(cc_line_output_of(arena, line("-fsyntax-only -o x"), "a.c"));
}

Test(cc_line, unwraps_forwarded_options) {
  const CcLine *parsed = line("-Wp,-MD,a.d,-DA,-U,B -Xclang -include -Xclang a.h -Xclang -fsecret");
  cr_assert_str_eq(join(arena, cc_line_parse_flags(arena, parsed), " "), "-DA -U B -include a.h");
  cr_assert_str_eq(join(arena, cc_line_compile_flags(arena, parsed), " "),
                   "-Wp,-DA -Wp,-U,B -Xclang -include -Xclang a.h -Xclang -fsecret");
}

/* The values look like sources, so taking one for an input shows. */
static const struct {
  const char *text;
  bool bears_on_parsing;
} samples[] = {
    {"-D v.c", true},
    {"-Iv.c", true},
    {"-include v.c", true},
    {"-include-pch v.c", true},
    {"-isystem v.c", true},
    {"-iwithprefixbefore v.c", true},
    {"--sysroot v.c", true},
    {"--param v.c", true},
    {"--param=v.c", true},
    {"-target v.c", true},
    {"-undef", true},
    {"-std=c11", true},
    {"-march=native", true},
    {"-fopenmp-simd", true},
    {"-o v.c"},
    {"-MF v.c"},
    {"-MTv.c"},
    {"-MD"},
    {"-Xlinker v.c"},
    {"-u v.c"},
    {"-T v.c"},
    {"-l v.c"},
    {"-Wl,v.c"},
    {"-dumpbase v.c"},
    {"-Wall"},
    {"-g3"},
    {"-c"},
    {"-static"},
};

Test(cc_line, reads_each_option_alike_wherever_it_stands) {
  for (int round = 0; round < 500; round++) {
    Strings all = {0}, flags = {0}, inputs = {0};
    for (int i = 0; i < 10; i++) {
      int pick = random_below(COUNT_OF(samples));
      PUSH(arena, all, samples[pick].text);
      if (samples[pick].bears_on_parsing) PUSH(arena, flags, samples[pick].text);
      if (random_below(4)) continue;
      PUSH(arena, inputs, format(arena, "input%d.c", i));
      PUSH(arena, all, LAST(inputs));
    }
    const CcLine *parsed = line(join(arena, all, " "));
    cr_assert_str_eq(c_inputs(parsed), join(arena, inputs, " "));
    cr_assert_str_eq(join(arena, cc_line_parse_flags(arena, parsed), " "), join(arena, flags, " "));
    cr_assert_str_eq(join(arena, cc_line_words(arena, parsed), " "), join(arena, all, " "));
  }
}
