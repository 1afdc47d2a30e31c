#include "rewrite/outline.h"

/* From `offset` on, a file's places are this far into the unit. */
typedef struct {
  int offset;
  long shift;
} Stretch;

typedef struct {
  const Include *include;
  Branch *outer;
  VEC(Stretch) stretches;
} FileOutline;

static Macro *parse_macro(Arena *arena, const Token *tokens, int count) {
  Macro *macro = NEW(arena, Macro, tokens[0].text);
  int at = 1;
  macro->takes_arguments = count > 1 && token_is(tokens[1], "(") && tokens[1].at.offset == tokens[0].end;
  if (macro->takes_arguments) {
    for (at = 2; at < count && !token_is(tokens[at], ")"); at++)
      if (!token_is(tokens[at], ",")) PUSH(arena, macro->parameters, tokens[at].text);
    at++;
  }
  for (; at < count; at++) PUSH(arena, macro->body, tokens[at]);
  return macro;
}

bool outline_is_skipped(const Outline *outline, Location at) {
  return ANY(span, outline->unit->origins.skipped, span_holds(span, at));
}

static void add_event(Outline *outline, Location at, Tokens line, Branch *branch) {
  const char *name = line.items[1].text;
  MacroEvents *events = table_find_name(&outline->events, name);
  if (!events) {
    table_put_name(outline->arena, &outline->events, name, events = NEW(outline->arena, MacroEvents, 0));
    PUSH(outline->arena, outline->macro_names, name);
  }
  const Macro *macro =
      token_is(line.items[0], "define") ? parse_macro(outline->arena, line.items + 1, line.count - 1) : NULL;
  PUSH(outline->arena, *events, (MacroEvent){at, macro, branch, !outline_is_skipped(outline, at)});
}

static void end_branch(const Outline *outline, Branch *branch, Location next) {
  branch->text.end = next.offset;
  branch->is_taken = !outline_is_skipped(outline, (Location){next.file, next.offset - 1});
}

static Branch *add_branch(Outline *outline, Conditional *conditional, Location at, Tokens line) {
  PUSH(outline->arena, conditional->branches,
       NEW(outline->arena, Branch, conditional, line, {at, at.file->length}));
  return LAST(conditional->branches);
}

/* Returns the branch that the next line is in. */
static Branch *follow_conditional(Outline *outline, Branch *branch, Span directive, Tokens line) {
  const char *word = line.items[0].text;
  if (word_in(word, "if ifdef ifndef")) {
    PUSH(outline->arena, outline->conditionals, NEW(outline->arena, Conditional, directive, branch));
    return add_branch(outline, LAST(outline->conditionals), directive.begin, line);
  }
  if (!branch || !word_in(word, "elif elifdef elifndef else endif")) return branch;
  end_branch(outline, branch, directive.begin);
  branch->conditional->text.end = directive.end;
  return same(word, "endif") ? branch->conditional->outer
                             : add_branch(outline, branch->conditional, directive.begin, line);
}

static const Include *unvisited_include(const Outline *outline, Location at) {
  const Unit *unit = outline->unit;
  for (int i = 0; i < unit->includes.count; i++) {
    const Include *include = &unit->includes.items[i];
    if (include->at.file == at.file && include->at.offset == at.offset &&
        CONTAINS(unit->origins.files, include->included) &&
        !table_find_pointer(&outline->files, include->included))
      return include;
  }
  return NULL;
}

static void walk_file(Outline *outline, SourceFile *file, const Include *include, Branch *branch) {
  Arena *arena = outline->arena;
  FileOutline *own = NEW(arena, FileOutline, include, branch);
  table_put_pointer(arena, &outline->files, file, own);
  PUSH(arena, own->stretches, (Stretch){0, outline->length});
  Lexer lexer = {arena, file, 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    Tokens line = token_starts_directive(token) ? lexer_rest_of_line(&lexer) : (Tokens){0};
    if (line.count == 0) continue;
    if (line.count > 1 && word_in(line.items[0].text, "define undef"))
      add_event(outline, token.at, line, branch);
    branch = follow_conditional(outline, branch, (Span){token.at, lexer.offset}, line);
    const Include *inner = unvisited_include(outline, token.at);
    if (!inner) continue;
    outline->length = LAST(own->stretches).shift + lexer.offset;
    walk_file(outline, inner->included, inner, branch);
    PUSH(arena, own->stretches, (Stretch){lexer.offset, outline->length - lexer.offset});
  }
  outline->length = LAST(own->stretches).shift + file->length + 1;
}

static bool is_included(const Unit *unit, const SourceFile *file) {
  return ANY(include, unit->includes, include.included == file);
}

Outline *outline_new(const Unit *unit) {
  Outline *outline = NEW(unit->arena, Outline, unit, unit->arena, .length = 1);
  FOR_EACH(forced, unit->origins.files)
    if (forced != unit->main && !is_included(unit, forced))
      walk_file(outline, (SourceFile *)forced, NULL, NULL);
  walk_file(outline, unit->main, NULL, NULL);
  return outline;
}

long outline_order(const Outline *outline, Location at) {
  const FileOutline *file = table_find_pointer(&outline->files, at.file);
  long order = 0;
  if (file)
    FOR_EACH(stretch, file->stretches)
      if (stretch.offset <= at.offset) order = stretch.shift + at.offset;
  return order;
}

Branch *outline_branch(const Outline *outline, Location at) {
  const FileOutline *file = table_find_pointer(&outline->files, at.file);
  Branch *innermost = file ? file->outer : NULL;
  FOR_EACH(conditional, outline->conditionals)
    FOR_EACH(branch, conditional->branches)
      if (span_holds(branch->text, at) && at.offset > branch->text.begin.offset) innermost = branch;
  return innermost;
}

const Include *outline_include(const Outline *outline, const SourceFile *file) {
  const FileOutline *found = table_find_pointer(&outline->files, file);
  return found ? found->include : NULL;
}

MacroEvents outline_events(const Outline *outline, const char *name) {
  const MacroEvents *events = table_find_name(&outline->events, name);
  return events ? *events : (MacroEvents){0};
}

const Macro *outline_outer_macro(Outline *outline, const char *name) {
  const OuterMacro *outer = table_find_name(&outline->unit->origins.outer_macros, name);
  Macro *macro = table_find_name(&outline->outer_macros, name);
  if (macro || !outer) return macro;
  SourceFile *text = source_new(outline->arena, "", outer->definition, (int)strlen(outer->definition));
  Tokens tokens = lexer_rest_of_line(&(Lexer){outline->arena, text, 0});
  macro = parse_macro(outline->arena, tokens.items, tokens.count);
  table_put_name(outline->arena, &outline->outer_macros, name, macro);
  return macro;
}

const Macro *outline_macro(Outline *outline, const char *name, long order) {
  const Macro *macro = outline_outer_macro(outline, name);
  FOR_EACH_OF(event, outline_events(outline, name))
    if (event.is_active && outline_order(outline, event.at) < order) macro = event.macro;
  return macro;
}
