/* The call site of a loop that is shared among the threads of an OpenMP region. All threads take the same
 * branch of it. The user's macros apply to the directives, and to nothing else. */
#include "emit/emitter.h"
#include "ir/openmp.h"

static const char *parameters_of_original(Emitter *emitter) {
  Strings parts = {0};
  FOR_EACH(capture, emitter->construct->stage.original_variables)
    if (capture->is_read || capture->is_written) PUSH(emitter->arena, parts, "void *");
  return parts.count ? join(emitter->arena, parts, ", ") : "void";
}

void declare_original(Emitter *emitter, Text *declarations) {
  text_line(declarations, "static __attribute__((__unused__)) void pragmacc_original_%d(%s);", emitter->id,
            parameters_of_original(emitter));
}

/* A variable that is only read goes as a copy. Its own address would keep it out of registers. */
static const char *original_argument(Arena *arena, const Capture *capture) {
  const Var *var = capture->var;
  const char *value = users_value(arena, capture);
  if (capture->by_address) return value;
  if (capture->is_written) return format(arena, "(void *)&%s", var->name);
  return format(arena, "__extension__ &(%s){%s}",
                var->type->kind == TYPE_POINTER ? "void *" : var->type->name, value);
}

static const char *original_call(Emitter *emitter) {
  Strings arguments = {0};
  FOR_EACH(capture, emitter->construct->stage.original_variables)
    if (capture->is_read || capture->is_written)
      PUSH(emitter->arena, arguments, original_argument(emitter->arena, capture));
  return format(emitter->arena, "pragmacc_original_%d(%s);", emitter->id,
                join(emitter->arena, arguments, ", "));
}

static const char *test_of_sharing(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Sharing *sharing = emitter->construct->sharing;
  Strings loops = {0};
  FOR_EACH(loop, sharing->loops)
    PUSH(arena, loops,
         format(arena, "{%s, %s, %s}", print_at_site(arena, loop.start), print_at_site(arena, loop.limit),
                print_at_site(arena, loop.step)));
  const char *test = format(arena, "if (" AS_ANALYSED " && PRAGMACC_SHARE(%d, %d, %s, %d, {%s})) {\n",
                            emitter->launch->least_share, sharing->is_dynamic,
                            sharing->chunk ? "pcc_chunk" : "0", loops.count, join(arena, loops, ", "));
  return with_size_macros(emitter->construct->unit, test);
}

const char *shared_call_site(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Construct *construct = emitter->construct;
  const Sharing *sharing = construct->sharing;
  const char *place = line_directive(arena, construct->worksharing->at);
  Text text = {.arena = arena};
  text_add(&text, "%s\n{ PRAGMACC_QUIET pragmacc_sharing pcc_sharing;", place);
  if (sharing->chunk) text_add(&text, " pragmacc_int pcc_chunk = (%s);", sharing->chunk);
  text_add(&text, "\n%s", test_of_sharing(emitter));
  if (sharing->region) text_add(&text, "#pragma omp parallel%s\n", sharing->region);
  text_add(&text, "{ pragmacc_int pcc_share, pcc_shares = pragmacc_count_shares(&pcc_sharing);\n");
  text_add(&text, "%s\n#pragma omp for%s\n%s\n", place, sharing->clauses, place);
  text_add(&text,
           "for (pcc_share = 0; pcc_share < pcc_shares; pcc_share++) { pragmacc_piece pcc_piece; "
           "PRAGMACC_EACH_PIECE()\n%s",
           call_site(emitter));
  const char *ending = format(arena, "%s\n%s } PRAGMACC_END_PIECE(_%d); } } } } else {%s PRAGMACC_LOUD\n",
                              place, original_call(emitter), emitter->id, before_original(emitter));
  text_add(&text, "%s", without_users_macros(construct->unit, ending));
  return text.data;
}
