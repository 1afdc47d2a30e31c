/* Where data move, for both the GPU and the ranks. The runtime moves a byte only when a place needs it and
 * lacks it, so the plan has only to say what is needed where: each errand says what it touches, a group's
 * code asks before each of its own accesses, and here scopes, moves and loops that stay get their code. */
#include "ir/walk.h"
#include "plan/offload/offload.h"
#include "plan/offload/resident/resident.h"
#include "plan/plan.h"
#include "plan/tasks/graphs.h"

static void add_finding(Pattern *pattern, const char *label, const char *text) {
  PUSH(pattern->unit->arena, pattern->findings, (Finding){label, text});
}

static void list_moves(Pattern *pattern, const char *label, bool lists_writes) {
  Arena *arena = pattern->unit->arena;
  Strings names = {0};
  FOR_EACH(part, pattern->plan.parts)
    FOR_EACH(footprint, part->footprints) {
      const char *name = array_title(arena, footprint->whole);
      bool goes = footprint->is_write ? !footprint->fills : !footprint->reads_own;
      bool returns = footprint->is_write && !strings_contain(pattern->remote->temporaries, name);
      if (!footprint->is_result && (lists_writes ? returns : goes) && !strings_contain(names, name))
        PUSH(arena, names, name);
    }
  if (names.count == 0) return;
  add_finding(pattern, label,
              format(arena, "%s, %s", join(arena, names, ", "),
                     !lists_writes       ? "where it is not there yet"
                     : pattern->is_stage ? "when the host needs it"
                                         : "after the loop, unless resident"));
}

static const char *counter_name(const Loop *loop) {
  return loop->stepped.count > 0 ? loop->stepped.items[0]->name : "the loop";
}

static const char *describe_kernel(Arena *arena, const Kernel *kernel) {
  Text text = {.arena = arena};
  if (kernel->kind == KERNEL_WAVE) return "tiles of a wavefront, a launch for each diagonal";
  if (kernel->kind == KERNEL_SHARES)
    return format(arena, "a thread for each range of %s, with its own copies",
                  counter_name(kernel->loops.items[0]));
  if (kernel->kind == KERNEL_RIM) return "the points beside the whole tiles";
  text_add(&text, "threads over");
  for (int side = 0; side < kernel->loops.count; side++)
    text_add(&text, "%s %s", side ? "," : "", counter_name(kernel->loops.items[kernel->axes[side]]));
  if (kernel->repeat > 1) text_add(&text, "; %d points each", kernel->repeat);
  if (kernel->carried > 0) text_add(&text, "; %d vertical neighbours in registers", kernel->carried);
  if (kernel->kind == KERNEL_PANELS) text_add(&text, "; a product, through tiles in shared memory");
  if (kernel->kind == KERNEL_FOLDING) text_add(&text, "; folded by shuffles, in two phases");
  return text_string(&text);
}

static void warn_of_processor(Pattern *pattern, Wait obstacle) {
  Unit *unit = pattern->unit;
  add_finding(pattern, "not on the GPU", obstacle.reason);
  if (!pattern->name || pattern->fuses.count > 0) return;
  Diagnostic *warning =
      report(&unit->diagnostics, SEVERITY_WARNING, obstacle.at.file ? obstacle.at : pattern->directive->at,
             "'%s' runs on the processor, not on the GPU: %s", pattern->directive->title, obstacle.reason);
  diagnostic_note(unit->arena, warning, pattern->directive->at,
                  "add 'target(cpu)' to the pragma if that is right");
}

static void describe_errand(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  const Remote *remote = pattern->remote;
  if (remote->why_not_on_gpu.reason) warn_of_processor(pattern, remote->why_not_on_gpu);
  if (remote->why_not_on_ranks.reason)
    add_finding(pattern, "stays on rank 0", remote->why_not_on_ranks.reason);
  if (remote->on_gpu)
    FOR_EACH(kernel, remote->kernels) add_finding(pattern, "kernel", describe_kernel(arena, kernel));
  if (remote->on_ranks) {
    const Part *part = pattern->plan.parts.items[0];
    add_finding(pattern, "ranks",
                format(arena, "slabs of %s; it stays on rank 0 at sizes where that would not pay",
                       counter_name(part->loops.items[part->cut])));
  }
  if (!remote->on_gpu && !remote->on_ranks) return;
  list_moves(pattern, "moves in", false);
  list_moves(pattern, "moves out", true);
}

static bool lies_in_group(const Pattern *pattern, Patterns all) {
  FOR_EACH(other, all)
    if (other->group && other->group->body && node_contains(other->site, pattern->site)) return true;
  return false;
}

/* A graph is at home as a whole. */
static bool lies_in_graph(const Pattern *pattern, Patterns all) {
  FOR_EACH(other, all)
    if (other->graph && other != pattern &&
        span_holds((Span){other->site->begin, other->site->end.offset}, pattern->pragma->at))
      return true;
  return false;
}

bool runs_as_written(const Pattern *pattern) {
  DirectiveKind kind = pattern->directive->kind;
  if (kind == DIRECTIVE_RECURSION || kind == DIRECTIVE_GRAPH) return true;
  if (kind > DIRECTIVE_RECURSION || kind == DIRECTIVE_PIPELINE) return false;
  return pattern->nests.count > 0 ? kind != DIRECTIVE_STENCIL : !pattern_is_fast(pattern);
}

static bool has_own_text(const Node *statement) {
  return statement && statement->begin.file && statement->begin.file == statement->end.file &&
         !statement->shares_macro;
}

/* Text before a macro's use would come before all of that macro's code. */
static bool can_stand_alone(const Pattern *move) {
  const Pragma *pragma = move->pragma;
  if (!pragma->function || !pragma->function->body || pragma->problem) return false;
  Nodes all = nodes_under(move->unit->arena, pragma->function->body);
  FOR_EACH(node, all)
    if (node->begin.file == pragma->at.file && node->begin.offset == pragma->at.offset) return false;
  return true;
}

static Placement placement_of(const Pattern *pattern, Patterns all) {
  const Directive *directive = pattern->directive;
  if (!pattern->pragma || lies_in_graph(pattern, all)) return PLACEMENT_NONE;
  if (directive->kind == DIRECTIVE_MOVE) return PLACEMENT_MOVES;
  if (directive->residents.count > 0) return PLACEMENT_RESIDES;
  return runs_as_written(pattern) && !(pattern->site && lies_in_group(pattern, all)) ? PLACEMENT_AT_HOME
                                                                                     : PLACEMENT_NONE;
}

/* The user's OpenMP may need its loops perfectly nested, so nothing goes inside its outermost construct. */
static Node *statement_to_enclose(const Pattern *pattern) {
  FOR_EACH(pragma, pattern->unit->pragmas)
    if (pattern->unit->has_openmp && pragma_is(pragma, "omp") && pragma->statement && pattern->site &&
        node_contains(pragma->statement, pattern->site))
      return pragma->statement;
  return pattern->site;
}

/* A scope has a variable-length array. No jump may enter its life, and its end would free what alloca gave.
 */
static bool can_be_scope(const Pattern *pattern, const Function *function) {
  Nodes all = nodes_under(pattern->unit->arena, pattern->site);
  FOR_EACH(node, all)
    if (node->kind == NODE_FUNCTION && word_in(node->function->name, "alloca __builtin_alloca")) return false;
  return !function->problem && can_enclose(pattern->unit->arena, pattern->site);
}

static bool is_placeable(const Pattern *pattern, Placement placement) {
  const Function *function =
      pattern->pragma->function ? pattern->pragma->function : pattern->pragma->above_function;
  return function && !function->is_inline_only && unit_can_edit(pattern->unit, pattern->pragma->at.file) &&
         (placement == PLACEMENT_MOVES ? can_stand_alone(pattern) : has_own_text(pattern->placed)) &&
         (placement != PLACEMENT_RESIDES || can_be_scope(pattern, function));
}

static Strings section_names(Arena *arena, Sections sections) {
  Strings names = {0};
  FOR_EACH(section, sections) PUSH(arena, names, section.path);
  return names;
}

static void list_sections(Pattern *pattern, const char *label, Sections sections) {
  Arena *arena = pattern->unit->arena;
  if (sections.count > 0) add_finding(pattern, label, join(arena, section_names(arena, sections), ", "));
}

/* Without its scope, each group moves its own data. Without a move or a loop's wait, no scope is safe. */
static void place(Pattern *pattern, Patterns all) {
  Unit *unit = pattern->unit;
  Placement placement = placement_of(pattern, all);
  if (placement == PLACEMENT_NONE || unit->options.verify) return;
  pattern->placed = placement == PLACEMENT_AT_HOME ? statement_to_enclose(pattern) : pattern->site;
  if (!is_placeable(pattern, placement)) {
    unit->ends_residence |= placement != PLACEMENT_RESIDES;
    if (placement != PLACEMENT_AT_HOME)
      report(&unit->diagnostics, SEVERITY_WARNING, pattern->directive->at,
             "no code can be put here, so %s resident",
             placement == PLACEMENT_MOVES ? "nothing in the program stays" : "these arrays are not");
    return;
  }
  pattern->placement = placement;
  if (placement == PLACEMENT_MOVES) pattern->remark = "a move of resident data";
  list_sections(pattern, "resident", pattern->directive->residents);
  list_sections(pattern, "moves out", pattern->directive->to_host);
  list_sections(pattern, "moves in", pattern->directive->to_device);
}

static void describe_all(Pattern *pattern) {
  FOR_EACH(nest, pattern->nests) describe_all(nest);
  if (pattern->remote && pattern->plan.body) describe_errand(pattern);
  if (pattern->recursion && directive_wants(pattern->directive, TARGET_CUDA))
    warn_of_processor(pattern, (Wait){pattern->directive->at, "its calls are tasks"});
}

/* Only rank 0 runs the program, so its own messages would never be answered. */
static void refuse_own_messages(Unit *unit) {
  FOR_EACH(function, unit->functions) {
    Nodes all = nodes_under(unit->arena, function->body);
    FOR_EACH(node, all) {
      const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
      if (!callee || callee->body || !starts_with(callee->name, "MPI_") ||
          starts_with(callee->name, "MPI_Wti"))
        continue;
      report(
          &unit->diagnostics, SEVERITY_ERROR, node->at,
          "this program calls MPI itself ('%s'), so it cannot have the target mpi; build it for cpu or cuda "
          "with PRAGMACC_CC=mpicc",
          callee->name);
      return;
    }
  }
}

void plan_placement(Unit *unit, Patterns patterns) {
  if (!unit_has_remote_target(unit)) return;
  if (unit->targets >> TARGET_MPI & 1) refuse_own_messages(unit);
  FOR_EACH(pattern, patterns) {
    describe_all(pattern);
    place(pattern, patterns);
  }
  if (!unit->options.verify) follow_resident_data(unit, patterns);
}
