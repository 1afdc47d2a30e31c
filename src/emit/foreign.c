/* The code that hands a kernel's arguments to its binding. It is all C text in the function's own scope,
 * types included, so it holds for any macros. */
#include "emit/foreign.h"

#include "emit/emitter.h"
#include "ir/variants.h"

typedef struct {
  Arena *arena;
  const ForeignKernel *kernel;
  const Function *function;
  int id;
} BindingWriter;

/* A definition may name its parameters otherwise than the prototype that has the pragma. */
static const char *name_of(const BindingWriter *writer, int index) {
  return writer->function->body ? writer->function->parameters.items[index]->name
                                : writer->kernel->prototype->parameters.items[index]->name;
}

static const char *in_scope(const BindingWriter *writer, const char *text) {
  Tokens tokens = tokens_at(writer->arena, text, writer->kernel->prototype->begin);
  Strings words = {0};
  FOR_EACH(token, tokens) {
    const char *word = token.text;
    FOR_EACH(parameter, writer->kernel->prototype->parameters)
      if (token_is(token, parameter->name)) word = name_of(writer, parameter_index);
    PUSH(writer->arena, words, word);
  }
  return format(writer->arena, "(pragmacc_int)(%s)", join(writer->arena, words, " "));
}

static const char *subscripted(const BindingWriter *writer, int index, int levels) {
  return format(writer->arena, "%.*s%s", levels, "****************************************",
                name_of(writer, index));
}

static const char *declared_count(const BindingWriter *writer, int index, int dimension) {
  return format(writer->arena, "pragmacc_quotient((pragmacc_int)sizeof %s, (pragmacc_int)sizeof %s)",
                subscripted(writer, index, dimension), subscripted(writer, index, dimension + 1));
}

/* The bytes of what is left after some subscripts. A type holds only a stand-in for a deferred extent. */
static const char *size_after(const BindingWriter *writer, int index, int levels) {
  const KernelParameter *parameter = writer->kernel->prototype->parameters.items[index];
  if (!parameter->deferred || levels >= parameter->deferred->levels)
    return format(writer->arena, "(pragmacc_int)sizeof %s", subscripted(writer, index, levels));
  const char *count = deferred_count(writer->arena, parameter, levels);
  return format(writer->arena, "pragmacc_pitch_extent(%s) * %s",
                count ? in_scope(writer, count) : declared_count(writer, index, levels),
                size_after(writer, index, levels + 1));
}

static void add_axes(const BindingWriter *writer, int index, Strings *axes) {
  Arena *arena = writer->arena;
  const KernelParameter *parameter = writer->kernel->prototype->parameters.items[index];
  FOR_EACH(range, parameter->ranges) {
    const char *stride = size_after(writer, index, range_index < parameter->depth ? range_index + 1 : 1);
    const char *count =
        range.count ? in_scope(writer, range.count) : declared_count(writer, index, range_index);
    for (int d = range_index + 1; parameter->depth == 1 && d < parameter->ranges.count; d++)
      stride = format(arena, "%s * %s", stride, in_scope(writer, parameter->ranges.items[d].count));
    PUSH(arena, *axes, format(arena, "%s, %s, %s", in_scope(writer, range.first), count, stride));
  }
}

/* Values are copied because a `register` parameter has no address. */
static void emit_arguments(const BindingWriter *writer, Text *out, bool has_result) {
  Arena *arena = writer->arena;
  Strings data = {0}, axes = {0}, types = {0};
  FOR_EACH(parameter, writer->kernel->prototype->parameters) {
    const char *name = name_of(writer, parameter_index);
    bool is_value = parameter->passing == PASS_BY_VALUE;
    if (is_value) text_add(out, "__typeof__(%s) pragmacc_value%d = %s; ", name, parameter_index, name);
    PUSH(arena, data,
         is_value ? format(arena, "(void *)&pragmacc_value%d", parameter_index)
                  : format(arena, "(void *)%s", name));
    PUSH(arena, types,
         format(arena, "PRAGMACC_TYPE_CODE(%s)", subscripted(writer, parameter_index, parameter->depth)));
    add_axes(writer, parameter_index, &axes);
  }
  PUSH(arena, data, has_result ? "(void *)&pragmacc_result" : "0");
  PUSH(arena, types, has_result ? "PRAGMACC_TYPE_CODE(pragmacc_result)" : "'v'");
  PUSH(arena, axes, "0");
  text_add(out, "void *pragmacc_data[] = {%s}; ", join(arena, data, ", "));
  text_add(out, "pragmacc_int pragmacc_axes[] = {%s}; ", join(arena, axes, ", "));
  text_add(out, "char pragmacc_types[] = {%s, 0}; ", join(arena, types, ", "));
}

/* The turn lasts while a C body runs. */
static const char *dispatch_code(const BindingWriter *writer) {
  Arena *arena = writer->arena;
  const char *threads = writer->kernel->construct->directive->threads;
  bool has_result = writer->function->type->base->kind != TYPE_VOID;
  Text text = {.arena = arena};
  Strings names = {0};
  for (int i = 0; i < writer->kernel->prototype->parameters.count; i++)
    PUSH(arena, names, name_of(writer, i));
  text_add(&text, "{ pragmacc_turn pragmacc_own_turn __attribute__((__cleanup__(pragmacc_end_turn))) = {0}; "
                  "{ PRAGMACC_QUIET ");
  if (has_result)
    text_add(&text, "__typeof__(%s(%s)) pragmacc_result = 0; ", writer->function->name,
             join(arena, names, ", "));
  emit_arguments(writer, &text, has_result);
  const char *call = format(
      arena, "pragmacc_foreign_%d(&pragmacc_own_turn, %s, pragmacc_data, pragmacc_axes, pragmacc_types)",
      writer->id, threads ? in_scope(writer, threads) : "0");
  text_add(&text, writer->function->body ? "if (%s) return%s; " : "%s; return%s; ", call,
           has_result ? " pragmacc_result" : "");
  text_add(&text, "PRAGMACC_LOUD }");
  return text.data;
}

static void emit_record(const BindingWriter *writer, Text *out) {
  Arena *arena = writer->arena;
  const ForeignKernel *kernel = writer->kernel;
  Variants variants = {kernel->construct->name};
  Strings places = {0};
  int foreign = 0, body = 0;
  FOR_EACH(variant, kernel->variants) {
    PUSH(arena, variants.all, (Variant){variant.id, .threads = variant.threads});
    PUSH(arena, places, format(arena, "%d", variant.is_body ? -1 : foreign++));
    if (variant.is_body) body = variant_index;
  }
  text_line(out, "extern pragmacc_binding %s%s;", kernel->symbol,
            writer->function->body ? " __attribute__((__weak__))" : "");
  text_line(out, "static const int pragmacc_in_binding_%d[] = {%s};", writer->id, join(arena, places, ", "));
  text_line(out, "static pragmacc_foreign_kernel pragmacc_kernel_%d = {", writer->id);
  text_line(out, "{.name = %s, .flags = %s, .kind = \"kernel\"},", quoted(arena, variants.name),
            kernel->construct->directive->target == TARGET_SERIAL ? "PRAGMACC_SERIAL" : "0");
  text_line(out, "%s, %s, pragmacc_in_binding_%d, %d", quoted(arena, kernel->title), kernel->symbol,
            writer->id, body);
  text_line(out, "};");
  if (variants.all.count > 1 || kernel->construct->unit->options.tuned_params || writer->function->body)
    emit_variants(out, format(arena, "pragmacc_variants_%d", writer->id), &variants,
                  format(arena, "pragmacc_kernel_%d.site", writer->id));
}

static void emit_entry(const BindingWriter *writer, Generated *generated) {
  const char *head =
      format(writer->arena,
             "static __inline__ int pragmacc_foreign_%d(pragmacc_turn *pcc_turn, pragmacc_int pcc_threads, "
             "void **pcc_data, pragmacc_int *pcc_axes, char *pcc_types)",
             writer->id);
  Text *out = &generated->definitions;
  text_line(&generated->declarations, "%s;", head);
  text_line(out, "\n/* %s */", writer->kernel->title);
  emit_record(writer, out);
  text_line(out, "%s {", head);
  text_line(out,
            "return pragmacc_call_kernel(&pragmacc_kernel_%d, pcc_turn, pcc_threads, pcc_data, pcc_axes, "
            "pcc_types);",
            writer->id);
  text_line(out, "}");
}

/* Each file that includes a prototype's pragma defines the function, so it is weak. */
void emit_kernel_call(Construct *construct, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  const Prototype *prototype = construct->kernel->prototype;
  const Node *body = prototype->function->body;
  BindingWriter writer = {arena, construct->kernel, prototype->function, ++generated->count};
  const char *line = line_directive(arena, construct->directive->at);
  emit_entry(&writer, generated);
  if (body) {
    PUSH(arena, *edits,
         (Edit){body->begin, body->begin.offset, format(arena, "%s\n%s\n", line, dispatch_code(&writer)),
                true});
    PUSH(arena, *edits, (Edit){body->end, body->end.offset, "}"});
    return;
  }
  PUSH(arena, *edits, (Edit){prototype->begin, prototype->begin.offset, ""});
  PUSH(arena, *edits,
       (Edit){prototype->end, prototype->end.offset,
              format(arena, "%s\n%s %s %s }\n", line,
                     prototype->is_static ? "__attribute__((__unused__))" : "__attribute__((__weak__))",
                     prototype->head, dispatch_code(&writer)),
              true});
}
