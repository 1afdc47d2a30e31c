#include "emit/routines.h"

#include "base/files.h"
#include "driver/words.h"
#include "emit/emitter.h"

/* In a shared library a function's own name may lead to another body, but an alias never does. */
static const char *own_address(Emitter *emitter, const Function *function) {
  const char *alias = format(emitter->arena, "pragmacc_own_%d_%s", emitter->id, function->name);
  LINE(emitter, "PRAGMACC_ALIAS(%s, %s);", alias, function->name);
  return format(emitter->arena, "(void *)%s", alias);
}

/* What only dead code names need not exist, so the table refers weakly to whatever another file defines. */
static const char *address_in_table(Emitter *emitter, const Node *use) {
  const Var *var = use->var;
  const char *name = var ? var->name : use->function->name;
  if (var && var->declaration) LINE(emitter, "%s;", var->declaration);
  emit_callees(emitter, (Node *)use);
  if (var ? var->is_imported && !var->is_file_stream &&
                table_find_name(&emitter->construct->unit->own_names, name)
          : !use->function->body && !use->function->is_system && !use->function->library) {
    const char *reference = format(emitter->arena, "pragmacc_weak_%d_%s", emitter->id, name);
    LINE(emitter, "PRAGMACC_WEAK_REFERENCE(%s, %s);", reference, name);
    name = reference;
  }
  return format(emitter->arena, "(void *)&%s", name);
}

static void emit_table(Emitter *emitter, const char *is_current) {
  Arena *arena = emitter->arena;
  const Routine *routine = emitter->construct->exported;
  Strings tests = {0}, slots = {0};
  PUSH(arena, tests, is_current);
  FOR_EACH(function, routine->bodies) {
    if (!function->is_external || function->is_system || function->is_weak) continue;
    const char *own = own_address(emitter, function);
    if (function_index == 0) PUSH(arena, slots, own);
    PUSH(arena, tests, format(arena, "pragmacc_is_same(%s, (void *)%s)", own, function->name));
  }
  LINE(emitter, "static int pragmacc_holds_%d(void) { return %s; }", emitter->id, join(arena, tests, " && "));
  PUSH(arena, slots, format(arena, "(void *)pragmacc_holds_%d", emitter->id));
  FOR_EACH(use, routine->slots) PUSH(arena, slots, address_in_table(emitter, use));
  LINE(emitter, "PRAGMACC_EXPORT(%s, %s);", routine->symbol, join(arena, slots, ", "));
}

void emit_export(Construct *construct, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  Location end = construct->exported->function->end;
  bool may_be_rebuilt = construct->unit->environment.may_be_rebuilt;
  construct->id = ++generated->count;
  Emitter emitter = emitter_for(construct, &generated->definitions);
  const char *is_current = may_be_rebuilt ? format(arena, CURRENT_EXPORT_PREFIX "_%d()", construct->id) : "1";
  emit_table(&emitter, is_current);
  const char *check = format(arena,
                             "PRAGMACC_QUIET static int " CURRENT_EXPORT_PREFIX
                             "_%d(void) { return " AS_ANALYSED " && 1; } PRAGMACC_LOUD",
                             construct->id);
  if (may_be_rebuilt) PUSH(arena, *edits, (Edit){end, end.offset, check, true});
}

static void add_tests(Emitter *emitter, const Routine *routine, Routines all, Strings *tests) {
  Arena *arena = emitter->arena;
  const Function *declaration = routine->declaration;
  if (declaration) {
    emit_callees(emitter, NEW(arena, Node, .kind = NODE_FUNCTION, .function = (Function *)declaration));
    PUSH(arena, *tests,
         format(arena, "pragmacc_is_same(%s, (void *)%s)",
                routine_slot(arena, routine, ROUTINE_SLOT_OF_FUNCTION), declaration->name));
  }
  FOR_EACH(call, routine->calls)
    if (CONTAINS(all, (Routine *)call.callee))
      strings_push_unique(arena, tests,
                          format(arena, "pragmacc_is_same(%s, %s)",
                                 routine_slot(arena, call.callee, ROUTINE_SLOT_OF_FUNCTION),
                                 call.declaration->address));
}

/* The text of an `extend` region means something else, and so is no fallback. */
static const char *failure_of(Arena *arena, const Construct *construct, const Routine *routine) {
  const char *guard = format(arena, "the body of '%s' that is linked is the one in %s, compiled by pragmacc",
                             routine->function->name, path_base(routine->path));
  if (construct->widening_scope)
    return format(arena, "pragmacc_stop_region(%s, %s)", quoted(arena, construct->name),
                  quoted(arena, guard));
  if (!construct->launch) return "0";
  return format(arena, "pcc_counts && PRAGMACC_FALL_BACK(_%d, %s)", construct->id,
                construct->unit->options.verify ? quoted(arena, guard) : "0");
}

void emit_imports(const Construct *construct, Routines routines, Generated *generated, Edits edits) {
  Arena *arena = construct->unit->arena;
  Emitter emitter = emitter_for((Construct *)construct, &generated->definitions);
  const char *name = format(arena, "pragmacc_is_linked_%d", generated->count);
  Strings tests = {0};
  FOR_EACH(routine, routines) text_line(&generated->declarations, "PRAGMACC_IMPORT(%s);", routine->symbol);
  if (routines.count == 0 || edits.count == 0) return;
  text_line(&generated->declarations, "static __attribute__((__unused__)) int %s(int pcc_counts);", name);
  LINE(&emitter, "static int %s(int pcc_counts) {", name);
  FOR_EACH(routine, routines) PUSH(arena, tests, format(arena, "pragmacc_has_body(%s)", routine->symbol));
  FOR_EACH(routine, routines) add_tests(&emitter, routine, routines, &tests);
  LINE(&emitter, "return (%s) || (%s);", join(arena, tests, " && "),
       failure_of(arena, construct, routines.items[0]));
  LINE(&emitter, "}");
  FOR_EACH(edit, edits) {
    const char *text = replace_in_string(arena, edit.text, AS_ANALYSED " && ",
                                         format(arena, AS_ANALYSED " && %s(0) && ", name));
    edits.items[edit_index].text =
        replace_in_string(arena, text, format(arena, "%s(0) && PRAGMACC_RUN", name),
                          format(arena, "%s(1) && PRAGMACC_RUN", name));
  }
}
