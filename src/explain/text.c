/* The mapping tree as indented text. */
#include "explain/explanation.h"

void explanations_print_text(Explanations explanations, Text *out) {
  FOR_EACH(each, explanations) {
    Position at = position_of(each->at);
    const char *name = each->construct->name;
    text_line(out, "%s:%d: %s%s%s: %s", at.name, at.line, each->title, *name ? " " : "", name, each->state);
    out->indent++;
    FOR_EACH(fact, each->facts) text_line(out, "%-9s %*s%s", fact->label, 2 * fact->depth, "", fact->text);
    explanations_print_text(each->nests, out);
    out->indent--;
  }
}

static bool is_worth_saying(const Explanation *explanation, const Fact *fact) {
  FOR_EACH(other, explanation->facts) {
    if (other == fact) break;
    if (same(other->label, fact->label) && same(other->text, fact->text) && !same(fact->label, "loop"))
      return false;
    if (same(other->label, "loop") && same(fact->label, "private") &&
        starts_with(other->text, format(explanation->arena, "%s,", fact->text)))
      return false;
  }
  return true;
}

void explanations_abridge(Explanations explanations) {
  FOR_EACH(each, explanations) {
    Explanation all = *each;
    each->facts.items = NULL;
    each->facts.count = each->facts.capacity = 0;
    FOR_EACH(fact, all.facts)
      if (is_worth_saying(&all, fact)) PUSH(each->arena, each->facts, fact);
    explanations_abridge(each->nests);
  }
}
