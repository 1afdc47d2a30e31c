/* A recursive function on the processor: its three versions, the records of its calls and deferred
 * statements, and the code at the start of the original that hands a call over to them. */
#include "ir/recursion.h"

#include "emit/emitter.h"
#include "ir/walk.h"

typedef struct {
  Emitter *emitter;
  Arena *arena;
  const Recursion *recursion;
  const Function *function;
  Node *code;
  bool has_result;
} Writer;

static const char *named(const Writer *writer, const char *what) {
  return format(writer->arena, "pragmacc_%s_%d", what, writer->emitter->id);
}

/* Locals are renamed wherever they would hide something else that the function names. */
static void start_names(const Writer *writer) {
  Printer *printer = &writer->emitter->printer;
  printer->names = printer->taken = printer->indirect = (Table){0};
  reserve_all_names(writer->emitter, writer->code);
  FOR_EACH(parameter, writer->function->parameters)
    for (const Type *type = parameter->type; type; type = type->base)
      if (type->name) print_reserve(printer, type->name);
}

static const char *name_of(const Writer *writer, const Var *var) {
  return print_name(&writer->emitter->printer, var);
}

static const char *declared(const Writer *writer, const Var *var) {
  return declaration_of(writer->emitter, var->type, name_of(writer, var));
}

/* The function's parameters, each after `prefix`, or declared if that is NULL. */
static const char *parameters(const Writer *writer, const char *prefix) {
  Strings parts = {0};
  FOR_EACH(parameter, writer->function->parameters)
    PUSH(writer->arena, parts,
         prefix ? format(writer->arena, "%s%s", prefix, name_of(writer, parameter))
                : declared(writer, parameter));
  return parts.count || prefix ? join(writer->arena, parts, ", ") : "void";
}

static const char *head(const Writer *writer, const char *version, const char *more) {
  const char *declarator =
      format(writer->arena, "%s(%s%s)", named(writer, version), more,
             more[0] && !writer->function->parameters.count ? "void *pcc_none" : parameters(writer, NULL));
  return declaration_of(writer->emitter, writer->function->type->base, declarator);
}

static const char *call_of(const Writer *writer, const char *version, const char *prefix) {
  return format(writer->arena, "%s(%s)", named(writer, version), parameters(writer, prefix));
}

/* Leaves the function with the value of the call. */
static const char *returning(const Writer *writer, const char *call) {
  return format(writer->arena, writer->has_result ? "return %s;" : "{ %s; return; }", call);
}

static const char *size_of_call(const Writer *writer) {
  return writer->recursion->size
             ? format(writer->arena, "(pragmacc_int)%s", name_of(writer, writer->recursion->size))
             : "0";
}

/* Prints the statement, in which the function's calls to itself go to the version `callee`. */
static void emit_statement(const Writer *writer, Node *statement, const char *callee) {
  Arena *arena = writer->arena;
  Emitter *emitter = writer->emitter;
  Nodes all = nodes_under(arena, statement), renamed = {0}, originals = {0};
  FOR_EACH(node, all) {
    bool initialises_record =
        node->kind == NODE_ASSIGN && node->is_implicit && node->type->kind == TYPE_RECORD;
    if (initialises_record) *node = *CALL(arena, INTRINSIC_PUT, KID(node, 0), KID(node, 1));
    if (!is_self_call(writer->recursion, node)) continue;
    PUSH(arena, renamed, node);
    PUSH(arena, originals, KID(node, 0));
    KID(node, 0) = node_literal(arena, &type_void, named(writer, callee));
  }
  emitter->printer.marks_lines = true;
  print_statement(&emitter->printer, statement);
  emitter->printer.marks_lines = false;
  LINE(emitter, "#line 1 \"<pragmacc>\"");
  FOR_EACH(call, renamed) KID(call, 0) = originals.items[call_index];
}

static void emit_prototypes(const Writer *writer) {
  static const char *const versions[] = {"plain", "polled", "split", "ask"};
  Emitter *emitter = writer->emitter;
  emit_callees(emitter, writer->code);
  for (int i = 0; i < COUNT_OF(versions); i++) LINE(emitter, "static %s;", head(writer, versions[i], ""));
}

static void emit_call_record(const Writer *writer) {
  Emitter *emitter = writer->emitter;
  LINE(emitter, "struct %s {", named(writer, "call"));
  LINE(emitter, "pragmacc_step pcc_step;");
  FOR_EACH(parameter, writer->function->parameters) LINE(emitter, "%s;", declared(writer, parameter));
  LINE(emitter, "void *pcc_into;");
  if (writer->has_result)
    LINE(emitter, "%s;", declaration_of(emitter, writer->function->type->base, "pcc_result"));
  LINE(emitter, "};");
}

static void emit_new_call(const Writer *writer, const char *finish) {
  LINE(writer->emitter, "struct %s pcc_call = {{{0}, %s, %s}, %s};", named(writer, "call"), finish,
       size_of_call(writer), parameters(writer, ""));
}

static void emit_runner(const Writer *writer) {
  static const char *const versions[] = {"plain", "polled", "split"},
                           *const tests[] = {"if (pcc_version == PRAGMACC_PLAIN)",
                                             "else if (pcc_version == PRAGMACC_POLLED)", "else"};
  Emitter *emitter = writer->emitter;
  LINE(emitter, "static void %s(pragmacc_step *pcc_step, int pcc_version) {", named(writer, "run"));
  LINE(emitter, "struct %s *pcc_call = (void *)pcc_step;", named(writer, "call"));
  for (int i = 0; i < COUNT_OF(versions); i++)
    LINE(emitter, writer->has_result ? "%s PRAGMACC_PUT(pcc_call->pcc_result, %s);" : "%s %s;", tests[i],
         call_of(writer, versions[i], "pcc_call->"));
  LINE(emitter, "}");
}

/* Where the work of a call is unknown, even the first one may be worth a team. */
static void emit_recursion_record(const Writer *writer) {
  Emitter *emitter = writer->emitter;
  const Recursion *recursion = writer->recursion;
  const char *pulse = named(writer, "pulse");
  LINE(emitter,
       "static PRAGMACC_THREAD_LOCAL pragmacc_pulse %s __attribute__((__tls_model__(\"initial-exec\")));",
       pulse);
  LINE(emitter, "static pragmacc_pulse *%s(void) { return &%s; }", named(writer, "own_pulse"), pulse);
  LINE(emitter, "static pragmacc_recursion %s = {", named(writer, "recursion"));
  LINE(emitter, "%s, %s, %d, %d, %d, -PRAGMACC_SATURATED,", named(writer, "run"), named(writer, "own_pulse"),
       recursion->work, recursion->size != NULL, recursion->work == 0);
  LINE(emitter, "{.name = %s, .flags = %s, .kind = \"recursion\"}",
       quoted(writer->arena, emitter->construct->name),
       site_flags(emitter, FLAG_IF(emitter->construct->directive->target == TARGET_SERIAL, SERIAL)));
  LINE(emitter, "};");
  const Tuning *tuning = emitter->construct->directive->tuning;
  if (tuning && tuning->own)
    emit_variants(emitter->out, named(writer, "variants"), tuning->own,
                  format(writer->arena, "%s.site", named(writer, "recursion")));
}

/* Out of line, so that its record does not enlarge the frames of serial code. */
static void emit_asker(const Writer *writer, const char *version, const char *more, const char *threads) {
  Emitter *emitter = writer->emitter;
  LINE(emitter, "static __attribute__((__noinline__)) %s {", head(writer, version, more));
  emit_new_call(writer, "0");
  LINE(emitter, "pragmacc_recurse(&%s, &pcc_call.pcc_step, %s);", named(writer, "recursion"), threads);
  if (writer->has_result) LINE(emitter, "return pcc_call.pcc_result;");
  LINE(emitter, "}");
}

static void emit_spawner(const Writer *writer) {
  Emitter *emitter = writer->emitter;
  if (writer->has_result) {
    LINE(emitter, "static void %s(pragmacc_step *pcc_step) {", named(writer, "deliver"));
    LINE(emitter, "struct %s *pcc_call = (void *)pcc_step;", named(writer, "call"));
    LINE(emitter,
         "__builtin_memcpy(pcc_call->pcc_into, &pcc_call->pcc_result, sizeof pcc_call->pcc_result);");
    LINE(emitter, "}");
  }
  LINE(emitter,
       "static __attribute__((__noinline__)) void %s(pragmacc_frame *pcc_frame, void *pcc_into%s%s) {",
       named(writer, "spawn"), writer->function->parameters.count ? ", " : "",
       writer->function->parameters.count ? parameters(writer, NULL) : "");
  emit_new_call(writer, writer->has_result ? named(writer, "deliver") : "0");
  LINE(emitter, "pcc_call.pcc_into = pcc_into;");
  LINE(emitter, "pragmacc_spawn(pcc_frame, &pcc_call.pcc_step, sizeof pcc_call);");
  LINE(emitter, "}");
  FOR_EACH(spawn, writer->recursion->spawns)
    KID(spawn, 0) = node_literal(writer->arena, &type_void, named(writer, "spawn"));
}

/* Which version runs a call depends on timing, so the compiler may fuse and reorder in none of them. */
static void open_version(const Writer *writer, const char *specifiers, const char *head) {
  bool may_vary = writer->emitter->environment.bits_may_vary;
  bool has_callees =
      ANY(node, nodes_under(writer->arena, writer->code),
          node->kind == NODE_FUNCTION && node->function != writer->function && node->function->body);
  LINE(writer->emitter, "static %s%s%s {", specifiers,
       !may_vary     ? ""
       : has_callees ? "PRAGMACC_SAME_BITS(PRAGMACC_WHOLE_CALLEES) "
                     : "PRAGMACC_SAME_BITS(PRAGMACC_NO_OPTION) ",
       head);
  if (may_vary) LINE(writer->emitter, "PRAGMACC_AS_WRITTEN");
}

static void emit_replay(const Writer *writer, Deferred deferred, const char *name) {
  Emitter *emitter = writer->emitter;
  open_version(writer, "", format(writer->arena, "void %s_replay(pragmacc_step *pcc_step)", name));
  LINE(emitter, "struct %s *pcc_record = (void *)pcc_step;", name);
  FOR_EACH(var, deferred.copied)
    LINE(emitter, "%s = pcc_record->%s;", declared(writer, var), name_of(writer, var));
  FOR_EACH(var, deferred.shared) {
    Type *pointer = type_pointer_to(writer->arena, type_is_array(var->type) ? var->type->base : var->type);
    LINE(emitter, "%s = pcc_record->%s;", declaration_of(emitter, pointer, name_of(writer, var)),
         name_of(writer, var));
    table_put_pointer(writer->arena, &emitter->printer.indirect, var, var);
  }
  emit_statement(writer, deferred.statement, "ask");
  emitter->printer.indirect = (Table){0};
  LINE(emitter, "}");
}

static void emit_deferred(const Writer *writer, Deferred deferred, int number) {
  Arena *arena = writer->arena;
  Emitter *emitter = writer->emitter;
  const char *name = format(arena, "%s_%d", named(writer, "later"), number);
  KID(deferred.call, 0) = node_literal(arena, &type_void, name);
  Strings members = {0}, values = {0};
  FOR_EACH(var, deferred.copied) PUSH(arena, members, declared(writer, var));
  FOR_EACH(var, deferred.shared) PUSH(arena, members, format(arena, "void *%s", name_of(writer, var)));
  FOR_EACH(var, deferred.copied) PUSH(arena, values, name_of(writer, var));
  FOR_EACH(var, deferred.shared) PUSH(arena, values, name_of(writer, var));
  LINE(emitter, "struct %s { pragmacc_step pcc_step; %s; };", name, join(arena, members, "; "));
  emit_replay(writer, deferred, name);
  LINE(emitter, "static __attribute__((__noinline__)) void %s(pragmacc_frame *pcc_frame, %s) {", name,
       join(arena, members, ", "));
  LINE(emitter, "struct %s pcc_record = {{{0}, %s_replay}, %s};", name, name, join(arena, values, ", "));
  LINE(emitter, "pragmacc_defer(pcc_frame, &pcc_record.pcc_step, sizeof pcc_record);");
  LINE(emitter, "}");
}

static void emit_poll(const Writer *writer) {
  if (writer->recursion->size)
    LINE(writer->emitter, "if (pragmacc_is_small_call(&%s, %s)) %s", named(writer, "recursion"),
         size_of_call(writer), returning(writer, call_of(writer, "plain", "")));
  LINE(writer->emitter, "if (pragmacc_must_ask(&%s)) %s", named(writer, "pulse"),
       returning(writer, call_of(writer, "ask", "")));
}

/* A poll makes a small function too large for gcc to inline into itself unasked, which halves its speed. */
static void emit_serial(const Writer *writer, const char *version, bool polls) {
  Nodes statements = writer->function->body->kids;
  open_version(writer, polls && writer->recursion->work ? "__inline__ " : "", head(writer, version, ""));
  emit_statement(writer, writer->function->prologue, version);
  FOR_EACH(statement, statements) {
    if (polls && statement_index == writer->recursion->poll_at) emit_poll(writer);
    emit_statement(writer, statement, version);
  }
  LINE(writer->emitter, "}");
}

static void emit_split(const Writer *writer) {
  start_names(writer);
  FOR_EACH(deferred, writer->recursion->deferred) emit_deferred(writer, deferred, deferred_index + 1);
  open_version(writer, "__attribute__((__noinline__)) ", head(writer, "split", ""));
  LINE(writer->emitter, "pragmacc_frame pcc_frame = {0};");
  emit_statement(writer, writer->recursion->split, "ask");
  LINE(writer->emitter, "}");
}

static const char *entry_head(const Writer *writer) {
  return format(writer->arena,
                "static __inline__ int %s(void *pcc_result, void **pcc_arguments, pragmacc_int pcc_threads)",
                named(writer, "enter"));
}

static void emit_entry_choice(const Writer *writer, const char *test, const char *call) {
  LINE(writer->emitter, writer->has_result ? "%s PRAGMACC_PUT(pcc_value, %s);" : "%s %s;", test, call);
}

/* A call that is expected to be short stays clear of the runtime. */
static void emit_entry(const Writer *writer) {
  Arena *arena = writer->arena;
  Emitter *emitter = writer->emitter;
  const char *unwatched = "__atomic_load_n(&pragmacc_skips_small_loops, __ATOMIC_RELAXED)";
  LINE(emitter, "%s {", entry_head(writer));
  if (writer->has_result)
    LINE(emitter, "%s;", declaration_of(emitter, writer->function->type->base, "pcc_value"));
  FOR_EACH(parameter, writer->function->parameters) LINE(emitter, "%s;", declared(writer, parameter));
  FOR_EACH(parameter, writer->function->parameters)
    LINE(emitter, "__builtin_memcpy(&%s, pcc_arguments[%d], sizeof %s);", name_of(writer, parameter),
         parameter_index, name_of(writer, parameter));
  if (emitter->construct->directive->target == TARGET_SERIAL && !emitter->construct->directive->more_targets)
    emit_entry_choice(writer, format(arena, "if (%s)", unwatched), call_of(writer, "plain", ""));
  else if (writer->recursion->size)
    emit_entry_choice(writer,
                      format(arena, "if (pcc_threads < 1 && pragmacc_is_small_call(&%s, %s) && %s)",
                             named(writer, "recursion"), size_of_call(writer), unwatched),
                      call_of(writer, "plain", ""));
  else
    emit_entry_choice(
        writer, format(arena, "if (pcc_threads < 1 && pragmacc_has_credit(&%s))", named(writer, "pulse")),
        call_of(writer, "polled", ""));
  emit_entry_choice(writer, "else",
                    format(arena, "%s(pcc_threads, %s)", named(writer, "start"),
                           writer->function->parameters.count ? parameters(writer, "") : "0"));
  if (writer->has_result) LINE(emitter, "__builtin_memcpy(pcc_result, &pcc_value, sizeof pcc_value);");
  LINE(emitter, "return 1;");
  LINE(emitter, "}");
}

/* Parameters are copied because a `register` one has no address. Only the clause sees the user's macros. */
static const char *dispatch_code(const Writer *writer) {
  Arena *arena = writer->arena;
  const Construct *construct = writer->emitter->construct;
  const char *line = line_directive(arena, construct->directive->at);
  Text text = {.arena = arena};
  Strings names = {0}, addresses = {0};
  FOR_EACH(parameter, writer->function->parameters) {
    text_add(&text, "__typeof__(%s) pragmacc_%d = %s; ", parameter->name, parameter_index, parameter->name);
    PUSH(arena, names, parameter->name);
    PUSH(arena, addresses, format(arena, "(void *)&pragmacc_%d", parameter_index));
  }
  PUSH(arena, addresses, "0");
  if (writer->has_result)
    text_add(&text, "__typeof__(%s(%s)) pragmacc_result; ", writer->function->name, join(arena, names, ", "));
  text_add(&text, "void *pragmacc_arguments[] = {%s}; ", join(arena, addresses, ", "));
  text_add(&text, "if (" AS_ANALYSED " && %s(%s, pragmacc_arguments, pragmacc_threads)) return%s;",
           named(writer, "enter"), writer->has_result ? "(void *)&pragmacc_result" : "0",
           writer->has_result ? " pragmacc_result" : "");
  return format(
      arena, "%s\n{ { PRAGMACC_QUIET pragmacc_int pragmacc_threads = (%s);\n%s", line,
      construct->directive->threads ? construct->directive->threads : "0",
      without_users_macros(construct->unit, format(arena, "%s\n%s PRAGMACC_LOUD }\n", line, text.data)));
}

static void emit_functions(const Writer *writer) {
  start_names(writer);
  emit_prototypes(writer);
  emit_call_record(writer);
  emit_runner(writer);
  emit_recursion_record(writer);
  emit_asker(writer, "ask", "", "PRAGMACC_INNER_CALL");
  emit_asker(writer, "start", "pragmacc_int pcc_threads, ", "pcc_threads > 0 ? pcc_threads : 0");
  emit_spawner(writer);
  emit_entry(writer);
  emit_serial(writer, "plain", false);
  emit_serial(writer, "polled", true);
  emit_split(writer);
}

void emit_recursion(Construct *construct, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  const Function *function = construct->recursion->function;
  Text functions = {.arena = arena};
  construct->id = ++generated->count;
  Emitter emitter = emitter_for(construct, &functions);
  Node *code = NODE(arena, NODE_SEQUENCE, NULL, function->prologue, function->body);
  Writer writer = {&emitter, arena, construct->recursion,
                   function, code,  function->type->base->kind != TYPE_VOID};
  emit_functions(&writer);
  text_line(&generated->definitions, "\n/* %s: %s, %s */", construct->name, construct->directive->title,
            outcome_name(construct->verdict->outcome));
  print_mirrors(&emitter.printer, &generated->definitions);
  text_add(&generated->definitions, "%s", functions.data);
  text_line(&generated->declarations, "%s;", entry_head(&writer));
  PUSH(arena, *edits,
       (Edit){function->body->begin, function->body->begin.offset, dispatch_code(&writer), true});
  PUSH(arena, *edits, (Edit){function->body->end, function->body->end.offset, "}"});
}
