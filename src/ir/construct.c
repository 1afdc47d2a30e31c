#include "ir/construct.h"

#include "ir/routine.h"

Construct *construct_new(Unit *unit, const Directive *directive, const char *name) {
  return NEW(unit->arena, Construct, unit, directive, .name = name, .verdict = verdict_new(unit, directive));
}

Outcome construct_outcome(const Construct *construct) {
  Outcome worst = construct->remark ? OUTCOME_PROVEN : construct->verdict->outcome;
  FOR_EACH(delegate, construct->delegates) {
    Outcome outcome = construct_outcome(delegate);
    if (outcome > worst) worst = outcome;
  }
  return worst;
}

bool construct_runs_itself(const Construct *construct) {
  return construct->loop && verdict_is_fast(construct->verdict) && !construct->remark;
}

bool construct_is_imported(const Construct *construct) {
  return construct->site && function_is_imported(construct->site->owner);
}

bool construct_has_call_site(const Construct *construct) {
  return construct->name && !construct->directive->extends && construct->stage.fuses.count == 0 &&
         !construct_is_imported(construct);
}

void add_finding(Construct *construct, const char *label, const char *text) {
  PUSH(construct->unit->arena, construct->findings, (Finding){label, text});
}
