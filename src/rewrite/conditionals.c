/* The conditionals that shaped a tree are evaluated again at the call site. */
#include "rewrite/inquiry.h"

static bool lies_between(const Inquiry *inquiry, Location at, long a, long b) {
  long order = outline_order(inquiry->outline, at);
  return (a <= order && order < b) || (b <= order && order < a);
}

bool stays_between(Inquiry *inquiry, const char *name, long a, long b) {
  bool stays = true;
  FOR_EACH_OF(event, outline_events(inquiry->outline, name)) {
    bool is_repeated = CONTAINS(inquiry->outline->unit->origins.repeated, event.at.file);
    if (is_repeated || lies_between(inquiry, event.at, a, b))
      stays &= !event.is_active && replay_branch(inquiry, event.branch);
  }
  return stays;
}

/* Whether the macro, and those in its body, are at the call site as they are at `order`. */
static bool lasts_to_site(Inquiry *inquiry, const char *name, long order, Table *seen) {
  if (!is_first_time(inquiry, seen, name)) return true;
  bool lasts = stays_between(inquiry, name, order, inquiry->site);
  const Macro *macro = outline_macro(inquiry->outline, name, order);
  Strings names = macro ? macro_names(inquiry->arena, macro) : (Strings){0};
  FOR_EACH(inner, names) lasts &= lasts_to_site(inquiry, inner, order, seen);
  return lasts;
}

static const char *same_outcome(Arena *arena, const Branch *branch) {
  const char *word = branch->line.items[0].text,
             *condition = tokens_text(arena, branch->line.items + 1, branch->line.count - 1);
  if (ends_with(word, "def"))
    return format(arena, "%sdefined(%s)", ends_with(word, "ndef") == branch->is_taken ? "!" : "",
                  branch->line.items[1].text);
  return format(arena, branch->is_taken ? "(%s)" : "!(%s)", condition);
}

static bool encloses_site(const Inquiry *inquiry, const Conditional *conditional) {
  for (const Branch *branch = outline_branch(inquiry->outline, inquiry->subject.statements.begin); branch;
       branch = branch->conditional->outer)
    if (branch->conditional == conditional) return true;
  return false;
}

static bool replay_conditions(Inquiry *inquiry, const Conditional *conditional) {
  long order = outline_order(inquiry->outline, conditional->text.begin);
  Strings conditions = {0};
  Table seen = {0};
  bool lasts = true;
  FOR_EACH(branch, conditional->branches) {
    if (branch->line.count < 2 || token_is(branch->line.items[0], "else")) break;
    FOR_EACH(token, branch->line)
      if (token_index > 0 && token.kind == TOKEN_NAME)
        lasts &= lasts_to_site(inquiry, token.text, order, &seen);
    PUSH(inquiry->arena, conditions, same_outcome(inquiry->arena, branch));
    if (branch->is_taken) break;
  }
  if (lasts)
    FOR_EACH(condition, conditions)
      strings_push_unique(inquiry->arena, &inquiry->result.conditions, condition);
  return lasts;
}

/* Returns whether it and those around it can be replayed. One in skipped text depends only on the latter. */
static bool replay(Inquiry *inquiry, const Conditional *conditional) {
  if (encloses_site(inquiry, conditional)) return true;
  const bool *known = table_find_pointer(&inquiry->replayed, conditional);
  if (known) return *known;
  bool *is_replayed = NEW(inquiry->arena, bool, true);
  table_put_pointer(inquiry->arena, &inquiry->replayed, conditional, is_replayed);
  bool are_outer_replayed = replay_branch(inquiry, conditional->outer);
  bool is_reached = !conditional->outer || conditional->outer->is_taken;
  return *is_replayed = (!is_reached || replay_conditions(inquiry, conditional)) && are_outer_replayed;
}

const char *guard_name(const Inquiry *inquiry, const Conditional *conditional) {
  const Branch *only = conditional->branches.items[0];
  if (conditional->branches.count > 1 || !only->is_taken) return NULL;
  FOR_EACH(token, only->line)
    FOR_EACH_OF(event, outline_events(inquiry->outline, token.text))
      if (event.is_active && event.macro && span_holds(conditional->text, event.at)) return token.text;
  return NULL;
}

/* If a guard is set elsewhere, other declarations take the place of those within it. */
static bool replay_guard(Inquiry *inquiry, const Conditional *conditional, const char *name) {
  if (!is_first_time(inquiry, &inquiry->examined, format(inquiry->arena, "#%s", name))) return true;
  FOR_EACH_OF(event, outline_events(inquiry->outline, name))
    if (!event.is_active &&
        lies_between(inquiry, event.at, 0, outline_order(inquiry->outline, conditional->text.begin)))
      replay_branch(inquiry, event.branch);
  return replay_branch(inquiry, conditional->outer);
}

bool replay_branch(Inquiry *inquiry, const Branch *branch) {
  if (!branch) return true;
  const char *guard = guard_name(inquiry, branch->conditional);
  return guard ? replay_guard(inquiry, branch->conditional, guard) : replay(inquiry, branch->conditional);
}

void require_replay(Inquiry *inquiry, const Branch *branch) {
  if (branch && !replay_branch(inquiry, branch))
    cannot_check(
        inquiry, branch->conditional->text.begin,
        "a macro that decides this conditional changes before the loop, so a rewritten file cannot check it");
}
