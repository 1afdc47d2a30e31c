/* Advice as the lines that the user reads. */
#include "base/files.h"
#include "suggest/suggester.h"

const char *place_text(Arena *arena, const char *home, Location at) {
  Position position = position_of(at);
  const char *path = path_resolved(arena, position.name), *inside = path ? path_below(path, home) : NULL;
  if (!path) path = position.name;
  return format(arena, "%s:%d:%d", inside ? inside : path, position.line, position.column);
}

/* The user has claimed nothing, so nothing fails to hold. */
static const char *without_claim(Arena *arena, const char *message) {
  const char *claim = strstr(message, ", so 'amt ");
  return claim ? arena_strndup(arena, message, (size_t)(claim - message)) : message;
}

static bool is_at_loop(const Advice *advice, Location at) {
  return !at.file || (at.file == advice->loop->begin.file && at.offset == advice->loop->begin.offset);
}

/* Notes on the tried pragma stand at the loop. Of those, only a promise that the user could make is of use.
 */
static const char *reason_report(Arena *arena, const char *home, const Advice *advice) {
  const Diagnostic *problem = verdict_diagnostic(advice->trial->verdict);
  const char *message = without_claim(arena, problem->message);
  Text text = {.arena = arena};
  text_add(&text, "%s: stays serial:", place_text(arena, home, advice->loop->begin));
  if (is_at_loop(advice, problem->at))
    text_add(&text, " %s\n", message);
  else
    text_add(&text, "\n  %s: %s\n", place_text(arena, home, problem->at), message);
  FOR_EACH(note, problem->notes) {
    if (!is_at_loop(advice, note->at))
      text_add(&text, "  %s: %s\n", place_text(arena, home, note->at), without_claim(arena, note->message));
    else if (note->fix)
      text_add(&text, "  with '%s', %s\n", advice->pragma, note->message);
  }
  return text_string(&text);
}

const char *advice_report(Arena *arena, const char *home, const Advice *advice) {
  static const char *const caveats[] = {
      [ADVICE_INSERT] = "",
      [ADVICE_ROUNDS] = " (needs --reductions)",
      [ADVICE_SHARES_LINE] = ", but needs a line of its own",
      [ADVICE_OUTWEIGHED] = ", but gains little beside the serial loops of its row",
      [ADVICE_HALO] = ", but only moves data at an edge",
      [ADVICE_PER_ELEMENT] = ", but is a search for one element of an outer loop",
      [ADVICE_TOO_SHORT] = ", but too short to gain",
  };
  if (advice->kind == ADVICE_SERIAL) return reason_report(arena, home, advice);
  return format(arena, "%s: %s%s%s: #pragma %s\n", place_text(arena, home, advice->loop->begin),
                outcome_name(construct_outcome(advice->trial)),
                changes_rounding(advice->trial) ? ", changes rounding" : "", caveats[advice->kind],
                advice->pragma);
}

const char *remedy_for(const char *report) {
  static const struct {
    const char *sign, *remedy;
  } remedies[] = {
      {"needs --reductions", "allow other last bits with --reductions"},
      {"a line of its own", "start the loop, or the prototype, on a line of its own"},
      {"has no visible body",
       "name the function's source if it is yours, declare it 'const' if it is, or move the call out"},
      {"does input or output", "compute into an array, and print in a second loop"},
      {"carries hidden state", "draw the numbers beforehand, or give each iteration its own seed"},
      {"carries a value", "compute the value from the loop's counter, if it can be"},
      {"leaves the loop early", "if the loop can run to its end, make it a reduction"},
      {"after an earlier iteration",
       "this order is part of the algorithm; writing to a second array would change it"},
      {"exceeded the analysis quota",
       "write the pragma yourself, which gets a larger quota, or split the loop"},
      {"only a 'for' loop", "write it as a 'for' loop, if its length is known beforehand"},
  };
  const char *first = NULL, *remedy = NULL;
  for (int i = 0; i < COUNT_OF(remedies); i++) {
    const char *found = strstr(report, remedies[i].sign);
    if (found && (!first || found < first)) first = found, remedy = remedies[i].remedy;
  }
  return remedy;
}

const char *race_report(Arena *arena, const char *home, const Pragma *directive, const Race *race) {
  return format(
      arena,
      "%s: race: threads share '%s'\n  %s: one iteration writes it here\n  %s: another %s it here\n  to fix "
      "it, %s\n",
      place_text(arena, home, directive->at), race->name, place_text(arena, home, race->write),
      place_text(arena, home, race->other), race->other_writes ? "writes" : "reads", race->fix);
}
