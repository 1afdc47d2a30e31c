/* Where data move, for both the GPU and the ranks. The runtime moves a byte only when a place needs it and
 * lacks it, so the plan has only to say what is needed where: each launch says what it touches, a group's
 * code asks before each of its own accesses, and here scopes, moves and loops that stay get their code. */
#include "plan/offload/resident/resident.h"
#include "plan/plan.h"
#include "plan/tasks/graphs.h"

static void list_moves(Construct *construct, const char *label, bool lists_writes) {
  Arena *arena = construct->unit->arena;
  Strings names = {0};
  FOR_EACH(part, construct->launch->parts)
    FOR_EACH(footprint, part->footprints) {
      const char *name = array_title(arena, footprint->whole);
      bool goes = footprint->is_write ? !footprint->fills : !footprint->reads_own;
      bool returns = footprint->is_write && !strings_contain(construct->launch->offload->temporaries, name);
      if (!footprint->is_result && (lists_writes ? returns : goes) && !strings_contain(names, name))
        PUSH(arena, names, name);
    }
  if (names.count == 0) return;
  add_finding(construct, label,
              format(arena, "%s, %s", join(arena, names, ", "),
                     !lists_writes                ? "where it is not there yet"
                     : construct->stage.is_queued ? "when the host needs it"
                                                  : "after the loop, unless resident"));
}

static const char *describe_kernel(Arena *arena, const GpuKernel *kernel) {
  Text text = {.arena = arena};
  if (kernel->kind == KERNEL_WAVE) return "tiles of a wavefront, a launch for each diagonal";
  if (kernel->kind == KERNEL_LANE_THREADS) return "a thread for each lane of the processor's tree of sums";
  if (kernel->kind == KERNEL_CHUNKS)
    return format(arena, "a thread for each range of %s, with its own copies",
                  loop_name(kernel->loops.items[0]));
  if (kernel->kind == KERNEL_RIM) return "the points beside the whole tiles";
  text_add(&text, "threads over");
  for (int side = 0; side < kernel->loops.count; side++)
    text_add(&text, "%s %s", side ? "," : "", loop_name(kernel->loops.items[kernel->axes[side]]));
  if (kernel->repeat > 1 && kernel->kind == KERNEL_POINTS)
    text_add(&text, "; %d points each", kernel->repeat);
  if (kernel->carried > 0) text_add(&text, "; %d vertical neighbours in registers", kernel->carried);
  if (kernel->kind == KERNEL_PANELS)
    text_add(&text, "; a product, in register tiles over panels in shared memory");
  if (kernel->kind == KERNEL_SUMMING) text_add(&text, "; summed in the processor's tree");
  if (kernel->kind == KERNEL_FOLDING) text_add(&text, "; folded by shuffles, in two phases");
  return text_string(&text);
}

static const char *describe_blocks(const Launch *launch) {
  Arena *arena = launch->nest->unit->arena;
  const Part *part = launch->parts.items[0];
  Strings names = {0};
  FOR_EACH(loop, part->loops)
    if (loop_index >= part->cut && (loop_index == 0 || !nest_has_partials(launch->nest)))
      PUSH(arena, names, loop_name(loop));
  return format(arena, "%s of %s; it stays on rank 0 at sizes where that would not pay",
                names.count > 1 ? "blocks" : "slabs", join(arena, names, ", "));
}

static void warn_of_processor(Construct *construct, Wait obstacle) {
  Unit *unit = construct->unit;
  add_finding(construct, "not on the GPU", obstacle.reason);
  if (!construct->name || construct->stage.fuses.count > 0) return;
  Diagnostic *warning =
      report(&unit->diagnostics, SEVERITY_WARNING, obstacle.at.file ? obstacle.at : construct->directive->at,
             "'%s' runs on the processor, not on the GPU: %s", construct->directive->title, obstacle.reason);
  diagnostic_note(unit->arena, warning, construct->directive->at,
                  "add 'target(cpu)' to the pragma if that is right");
}

static void describe_offload(Construct *construct) {
  Arena *arena = construct->unit->arena;
  const Offload *offload = construct->launch->offload;
  if (offload->why_not_on_gpu.reason) warn_of_processor(construct, offload->why_not_on_gpu);
  if (offload->why_not_on_ranks.reason)
    add_finding(construct, "stays on rank 0", offload->why_not_on_ranks.reason);
  if (offload->on_gpu)
    FOR_EACH(kernel, offload->kernels) add_finding(construct, "kernel", describe_kernel(arena, kernel));
  FOR_EACH(log, offload->logs)
    if (offload->on_gpu)
      add_finding(construct, "kernel",
                  format(arena, "logs the terms of '%s', which %s in order", log.reduction->name,
                         log.array ? "a thread for each element adds" : "the host adds"));
  if (offload->on_ranks) add_finding(construct, "ranks", describe_blocks(construct->launch));
  if (!offload->on_gpu && !offload->on_ranks) return;
  list_moves(construct, "moves in", false);
  list_moves(construct, "moves out", true);
}

static bool lies_in_group(const Construct *construct, Constructs all) {
  return ANY(other, all, other->group && other->group->body && node_contains(other->site, construct->site));
}

/* A graph is on the host as a whole. */
static bool lies_in_graph(const Construct *construct, Constructs all) {
  return ANY(other, all,
             other->graph && other != construct && span_holds(span_of(other->site), construct->pragma->at));
}

bool runs_as_written(const Construct *construct) {
  DirectiveKind kind = construct->directive->kind;
  if (kind == DIRECTIVE_RECURSION || kind == DIRECTIVE_GRAPH) return true;
  if (kind > DIRECTIVE_RECURSION || kind == DIRECTIVE_PIPELINE) return false;
  return construct->delegates.count > 0 ? kind != DIRECTIVE_STENCIL : !verdict_is_fast(construct->verdict);
}

/* Text before a macro's use would come before all of that macro's code. */
static bool can_stand_alone(const Construct *move) {
  const Pragma *pragma = move->pragma;
  if (!pragma->function || !pragma->function->body || pragma->problem) return false;
  return !ANY(node, nodes_under(move->unit->arena, pragma->function->body),
              node->begin.file == pragma->at.file && node->begin.offset == pragma->at.offset);
}

static PlacementKind placement_of(const Construct *construct, Constructs all) {
  const Directive *directive = construct->directive;
  if (!construct->pragma || lies_in_graph(construct, all)) return PLACEMENT_NONE;
  if (directive->kind == DIRECTIVE_MOVE) return PLACEMENT_MOVES;
  if (directive->residents.count > 0) return PLACEMENT_RESIDES;
  return runs_as_written(construct) && !(construct->site && lies_in_group(construct, all)) ? PLACEMENT_ON_HOST
                                                                                           : PLACEMENT_NONE;
}

/* The user's OpenMP may need its loops perfectly nested, so nothing goes inside its outermost construct. */
static Node *statement_to_enclose(const Construct *construct) {
  FOR_EACH(pragma, construct->unit->pragmas)
    if (construct->unit->has_openmp && pragma_is(pragma, "omp") && pragma->statement && construct->site &&
        node_contains(pragma->statement, construct->site))
      return pragma->statement;
  return construct->site;
}

/* A scope has a variable-length array. No jump may enter its life, and its end would free what alloca gave.
 */
static bool can_be_scope(const Construct *construct, const Function *function) {
  FOR_EACH_OF(node, nodes_under(construct->unit->arena, construct->site))
    if (node->kind == NODE_FUNCTION && word_in(node->function->name, "alloca __builtin_alloca")) return false;
  return !function->problem && can_enclose(construct->unit->arena, construct->site);
}

static bool is_placeable(const Construct *construct, PlacementKind placement, const Node *statement) {
  const Function *function =
      construct->pragma->function ? construct->pragma->function : construct->pragma->above_function;
  return function && !function->is_inline_only &&
         unit_can_edit(construct->unit, construct->pragma->at.file) &&
         (placement == PLACEMENT_MOVES ? can_stand_alone(construct) : statement && has_own_text(statement)) &&
         (placement != PLACEMENT_RESIDES || can_be_scope(construct, function));
}

static void list_sections(Construct *construct, const char *label, Sections sections) {
  Arena *arena = construct->unit->arena;
  Strings names = {0};
  FOR_EACH(section, sections) PUSH(arena, names, section.path);
  if (names.count > 0) add_finding(construct, label, join(arena, names, ", "));
}

/* Without its scope, each group moves its own data. Without a move or a loop's wait, no scope is safe. */
static void place(Construct *construct, Constructs all) {
  Unit *unit = construct->unit;
  PlacementKind placement = placement_of(construct, all);
  if (placement == PLACEMENT_NONE || unit->options.verify) return;
  Node *statement = placement == PLACEMENT_ON_HOST ? statement_to_enclose(construct) : construct->site;
  if (!is_placeable(construct, placement, statement)) {
    unit->ends_residence |= placement != PLACEMENT_RESIDES;
    if (placement != PLACEMENT_ON_HOST)
      report(&unit->diagnostics, SEVERITY_WARNING, construct->directive->at,
             "no code can be put here, so %s resident",
             placement == PLACEMENT_MOVES ? "nothing in the program stays" : "these arrays are not");
    return;
  }
  construct->placement = NEW(unit->arena, Placement, placement, statement);
  if (placement == PLACEMENT_MOVES) construct->remark = "a move of resident data";
  list_sections(construct, "resident", construct->directive->residents);
  list_sections(construct, "resident", construct->directive->entered);
  list_sections(construct, "moves out", construct->directive->exited);
  list_sections(construct, "moves out", construct->directive->to_host);
  list_sections(construct, "moves in", construct->directive->to_device);
}

static void describe_all(Construct *construct) {
  FOR_EACH(nest, construct->delegates) describe_all(nest);
  if (construct->launch) describe_offload(construct);
  if (construct->recursion && directive_wants(construct->directive, TARGET_CUDA))
    warn_of_processor(construct, (Wait){construct->directive->at, "its calls are tasks"});
}

/* Only rank 0 runs the program, so its own messages would never be answered. */
static void refuse_own_messages(Unit *unit) {
  FOR_EACH(function, unit->functions) {
    FOR_EACH_OF(node, nodes_under(unit->arena, function->body)) {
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

void plan_placement(Unit *unit, Constructs constructs) {
  if (!unit_has_remote_target(unit)) return;
  if (unit->targets >> TARGET_MPI & 1) refuse_own_messages(unit);
  FOR_EACH(construct, constructs) {
    describe_all(construct);
    place(construct, constructs);
  }
  if (!unit->options.verify) follow_resident_data(unit, constructs);
}
