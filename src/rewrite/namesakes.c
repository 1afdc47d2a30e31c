/* Other -I flags can lead a build to another header of the same name. The header on disk is then unchanged,
 * and no fingerprint shows that. PRAGMACC_HEADER in runtime/standalone/program/frame.h.in does. */
#include "base/files.h"
#include "rewrite/inquiry.h"
#include "rewrite/markers.h"

/* A quoted name is first looked for beside the file that includes it. The output of -o lies elsewhere. */
static bool depends_on_search(const Inquiry *inquiry, const SourceFile *file) {
  if (file == inquiry->outline->unit->main || file == inquiry->subject.statements.begin.file) return false;
  const Include *include = outline_include(inquiry->outline, file);
  if (!include || !include->quoted_name || inquiry->subject.is_copied) return true;
  const SourceFile *includer = include->at.file;
  const char *beside =
      format(inquiry->arena, "%s%s", path_folder(inquiry->arena, includer->path), include->quoted_name);
  return !same_file(beside, file->path) || depends_on_search(inquiry, includer);
}

static const char *guard_of(const Inquiry *inquiry, const SourceFile *file) {
  Token first = lexer_next(&(Lexer){inquiry->arena, (SourceFile *)file, 0});
  FOR_EACH(conditional, inquiry->outline->conditionals)
    if (conditional->text.begin.file == file && span_holds(conditional->text, first.at))
      return guard_name(inquiry, conditional);
  return NULL;
}

static bool has_pragma_once(Arena *arena, SourceFile *file) {
  Lexer lexer = {arena, file, 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    Tokens line = token_starts_directive(token) ? lexer_rest_of_line(&lexer) : (Tokens){0};
    if (line.count == 2 && token_is(line.items[0], "pragma") && token_is(line.items[1], "once")) return true;
  }
  return false;
}

static bool is_known(const Validity *validity, const SourceFile *file) {
  return ANY(header, validity->searched, header.file == file);
}

/* Without its guard's macro the header was not included, and the original loop can run. */
static void add_header(Inquiry *inquiry, SourceFile *file) {
  const char *guard = guard_of(inquiry, file);
  if (guard && outline_macro(inquiry->outline, guard, inquiry->site)) require_defined(inquiry, guard, true);
  PUSH(inquiry->arena, inquiry->result.searched,
       (SearchedHeader){file, guard, !guard && !has_pragma_once(inquiry->arena, file)});
}

/* The check makes later #include lines skip the file, which in mid-declaration may go unnoticed. */
static void refuse_fragment(Inquiry *inquiry, SearchedHeader header) {
  const Include *include = outline_include(inquiry->outline, header.file);
  if (!include || !header.is_repeatable || inquiry->subject.is_copied) return;
  FOR_EACH(span, inquiry->result.text)
    if (span_holds(span, include->at))
      cannot_check(
          inquiry, include->at,
          "a rewritten file cannot tell which file -I finds here; name it by its path from this file");
}

void examine_searches(Inquiry *inquiry) {
  FOR_EACH(span, inquiry->result.text) {
    SourceFile *file = span.begin.file;
    if (!validity_decides(&inquiry->result, span) && !is_known(&inquiry->result, file) &&
        depends_on_search(inquiry, file))
      add_header(inquiry, file);
  }
  FOR_EACH(header, inquiry->result.searched) refuse_fragment(inquiry, header);
}

const char *namesake_check(Arena *arena, SearchedHeader header, const char *path) {
  const char *check = format(arena, "#define PRAGMACC_HEADER \"%s\"\n#include \"" RUNTIME_FILE "\"\n", path);
  if (header.guard)
    check = format(arena, "#pragma push_macro(\"%s\")\n#undef %s\n%s#pragma pop_macro(\"%s\")\n",
                   header.guard, header.guard, check, header.guard);
  return format(arena, "#if PRAGMACC_CAN_FIND(\"%s\")\n%s#endif\n", path, check);
}

/* In a unity build, the next source may need to include such a header again. */
const char *namesake_condition(const Validity *validity) {
  if (ANY(header, validity->searched, header.is_repeatable)) return " && __INCLUDE_LEVEL__ == 0";
  return "";
}
