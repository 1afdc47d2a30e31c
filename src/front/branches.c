/* `#if __has_builtin(...)` and its like can send the two preprocessors down different branches. Then
 * libclang's trees are those of another program. */
#include "front/context.h"

#include <string.h>

static void find_skipped_line(Front *front, const SeenFile *seen, SourceFile *file) {
  FOR_EACH(line, seen->active_lines)
    if (line >= 1 && line <= file->line_starts.count &&
        is_skipped(front, (Location){file, file->line_starts.items[line - 1]})) {
      front->branch_problem =
          format(front->arena, "libclang skips line %d of '%s', which the compiler reads", line, file->path);
      return;
    }
}

static bool has_active_line(const SeenFile *seen, int first, int last) {
  FOR_EACH(line, seen->active_lines)
    if (line >= first && line <= last) return true;
  return false;
}

/* Between two conditional directives, a definition or the end of a statement gives output unless it is
 * skipped. Inside parentheses it may be a macro's argument. */
static void find_extra_branch(Front *front, const SeenFile *seen, SourceFile *file) {
  Lexer lexer = {front->arena, file, 0};
  Location output = {0};
  int first_line = 1, depth = 0;
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    Tokens line = token_starts_directive(token) ? lexer_rest_of_line(&lexer) : (Tokens){0};
    const char *directive = line.count > 0 ? line.items[0].text : "";
    if (starts_with(directive, "if") || starts_with(directive, "el") || same(directive, "endif")) {
      if (output.file && !has_active_line(seen, first_line, physical_line(token.at)))
        front->branch_problem =
            format(front->arena, "libclang reads line %d of '%s', which the compiler skips",
                   physical_line(output), file->path);
      output = (Location){0};
      first_line = physical_line(token.at);
    } else if (!is_skipped(front, token.at)) {
      depth += token_is(token, "(") - token_is(token, ")");
      if (same(directive, "define") || (depth == 0 && token_is(token, ";"))) output = token.at;
    }
  }
}

static bool has_macro_with_test(const Preprocessed *seen) {
  FOR_EACH(file, seen->files)
    FOR_EACH(output, file->outputs)
      if (output[0] == '#' && strstr(output, "__has_")) return true;
  return false;
}

void compare_branches(Front *front) {
  bool may_be_hidden = has_macro_with_test(front->seen);
  FOR_EACH(seen, front->seen->files) {
    SourceFile *file = seen->is_system || seen->inclusions > 1 ? NULL : source_at_path(front, seen->path);
    if (!file || file->marks.count > 0 || !(may_be_hidden || strstr(file->text, "__has_"))) continue;
    find_extra_branch(front, seen, file);
    find_skipped_line(front, seen, file);
  }
  if (front->branch_problem) front->problem = front->branch_problem;
}
