#include "engine/engine.h"
#include "ir/offload.h"
#include "ir/print.h"
#include "ir/recursion.h"
#include "ir/routine.h"
#include "poly/poly.h"

typedef void ConstructDumper(const Construct *construct, Text *out);

static void dump_tree(const char *title, const Node *tree, Text *out) {
  if (!tree) return;
  text_line(out, "%s:", title);
  out->indent++;
  print_body(&(Printer){out->arena, out, .prefix = "pragmacc"}, tree);
  out->indent--;
}

static void dump_each(Constructs constructs, ConstructDumper *dump, Text *out) {
  FOR_EACH(construct, constructs) {
    text_line(out, "%s %s: %s", construct->directive->title, construct->name ? construct->name : "stage",
              construct->remark ? construct->remark : outcome_name(construct->verdict->outcome));
    out->indent++;
    dump(construct, out);
    dump_each(construct->delegates, dump, out);
    out->indent--;
  }
}

void dump_functions(const Compilation *compilation, Text *out) {
  Functions annotated = {0};
  FOR_EACH(pragma, compilation->unit->pragmas)
    if (pragma->function) PUSH_UNIQUE(out->arena, annotated, pragma->function);
  FOR_EACH(function, annotated) dump_tree(function->name, function->body, out);
}

void dump_effects(const Compilation *compilation, Text *out) {
  FOR_EACH(function, compilation->unit->functions)
    text_line(out, "%s: %s", function->name, effects_text(out->arena, function->effects));
}

static void dump_loop_of(const Construct *construct, Text *out) { dump_tree("loop", construct->loop, out); }

void dump_constructs(const Compilation *compilation, Text *out) {
  dump_each(compilation->constructs, dump_loop_of, out);
}

static void dump_loop(const Nest *nest, const Loop *loop, Text *out) {
  text_line(out, "loop %s: %s iterations%s%s", loop_name(loop),
            loop->bound
                ? poly_text(out->arena,
                            poly_plus(nest->algebra, poly_floor(nest->algebra, loop->bound, loop->step), 1))
                : "uncounted",
            loop->is_independent ? ", independent" : "", loop->carries_scalar ? ", carries a scalar" : "");
  DependenceList carried = nest->dependences && verdict_is_fast(nest->verdict)
                               ? carried_dependences(nest, loop)
                               : (DependenceList){0};
  FOR_EACH(dependence, carried) text_line(out, "  carries %s", dependence_text(out->arena, &dependence));
}

static void dump_array(const Array *array, Text *out) {
  Arena *arena = out->arena;
  Strings strides = {0};
  FOR_EACH(dimension, array->dimensions) PUSH(arena, strides, poly_text(arena, dimension->stride));
  text_line(out, "array %s%s, strides (%s)", array->name, array->is_private ? ", private" : "",
            join(arena, strides, ", "));
  FOR_EACH(access, array->accesses) {
    Strings index = {0};
    FOR_EACH(subscript, access->index) PUSH(arena, index, poly_text(arena, subscript));
    text_line(out, "  %s (%s)", access->is_write ? "write" : "read", join(arena, index, ", "));
  }
}

static void dump_nest(const Construct *construct, Text *out) {
  const Nest *nest = construct->nest;
  FOR_EACH(obstacle, construct->verdict->obstacles) text_line(out, "obstacle: %s", obstacle->message);
  if (construct->recursion) dump_tree("with tasks", construct->recursion->split, out);
  if (!nest) return;
  FOR_EACH(loop, nest->loops) dump_loop(nest, loop, out);
  FOR_EACH(array, nest->arrays)
    if (array->kind <= ARRAY_LOCAL && !array->scans) dump_array(array, out);
  FOR_EACH(reduction, nest->reductions)
    text_line(out, "reduction %s: %s", reduction->name, reduction->op_text);
  if (nest->guards.failure)
    text_line(out, "guard: fails if %s", symbolic_text(out->arena, nest->guards.failure));
  FOR_EACH(overlap, nest->guards.overlaps)
    text_line(out, "guard: %s apart from %s%s", overlap.written->name, overlap.other->name,
              overlap.may_coincide ? ", or the same" : "");
  dump_tree("normalised", nest->loop, out);
}

void dump_nests(const Compilation *compilation, Text *out) {
  dump_each(compilation->constructs, dump_nest, out);
}

static void dump_group(const Construct *construct, Text *out) {
  const Group *group = construct->group;
  if (!group) return;
  FOR_EACH(wait, group->waits) text_line(out, "waits for %s", wait.reason);
  FOR_EACH(clone, group->clones)
    dump_tree(format(out->arena, "clone of %s", clone->function->name), clone->body, out);
  dump_tree("host code", group->body, out);
}

void dump_groups(const Compilation *compilation, Text *out) {
  dump_each(compilation->constructs, dump_group, out);
}

static void dump_launch(const Construct *construct, Text *out) {
  const Launch *launch = construct->launch;
  if (!launch) return;
  text_line(out, "schedule: %s", schedule_text(out->arena, launch->schedule));
  if (launch->tiling) text_line(out, "tiling: %s", tiling_text(out->arena, launch->tiling));
  FOR_EACH(part, launch->parts)
    FOR_EACH(footprint, part->footprints)
      text_line(out, "part %d %s %s%s, each iteration %s", part_index,
                footprint->is_write ? "writes" : "reads", footprint->whole->name,
                extents_text(out->arena, footprint->whole), extents_text(out->arena, footprint->near));
  dump_tree("kernel", launch->body, out);
  if (!launch->offload) return;
  FOR_EACH(kernel, launch->offload->kernels) {
    text_line(out, "GPU schedule: %s", schedule_text(out->arena, kernel->schedule));
    dump_tree("GPU kernel", kernel->body, out);
  }
}

void dump_launches(const Compilation *compilation, Text *out) {
  dump_each(compilation->constructs, dump_launch, out);
}

static void dump_findings_of(const Construct *construct, Text *out) {
  FOR_EACH(finding, construct->findings) text_line(out, "%s: %s", finding.label, finding.text);
}

void dump_findings(const Compilation *compilation, Text *out) {
  dump_each(compilation->constructs, dump_findings_of, out);
}

void dump_routines(const Compilation *compilation, Text *out) {
  if (compilation->exports.count == 0 && compilation->unit->imports.count == 0)
    text_line(out, "no body serves another file, or comes from one");
  FOR_EACH(construct, compilation->exports)
    if (construct->exported) text_line(out, "exports %s", construct->exported->symbol);
  FOR_EACH(routine, compilation->unit->imports)
    text_line(out, "imports %s from %s", routine->symbol, routine->path);
}
