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
