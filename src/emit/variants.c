/* Variants: the tables from which the runtime picks, and a kernel for each vector size and unrolling. */
#include "ir/variants.h"

#include "emit/emitter.h"
#include "ir/group.h"
#include "plan/cost.h"

static const char *const target_constants[] = {"PRAGMACC_ON_CPU", "PRAGMACC_ON_SERIAL", "PRAGMACC_ON_CUDA",
                                               "PRAGMACC_ON_MPI", "PRAGMACC_ON_MPI_CUDA"};

const char *target_constant(Target target) { return target_constants[target]; }

static const Variants *own_variants(const Construct *construct) {
  return construct->directive->tuning ? construct->directive->tuning->own : NULL;
}

static void emit_variant_list(Text *out, const char *name, const Variants *variants) {
  text_line(out, "static const pragmacc_variant %s[] = {", name);
  FOR_EACH(v, variants->all)
    text_line(out, "{%d, %s, %d, %d, %d, %d, {%d, %d, %d}, {%d, %d, %d}},", v.id,
              v.has_target ? target_constants[v.target] : "0", v.form.vector_size, v.form.unroll, v.threads,
              v.time_tile, v.tile[0], v.tile[1], v.tile[2], v.block[0], v.block[1], v.block[2]);
  text_line(out, "};");
}

/* `forms` is the text of an array and its length. */
static void emit_table(Text *out, const char *table, const Variants *variants, const char *forms,
                       const char *site) {
  const char *list = variants ? format(out->arena, "%s_list", table) : "0";
  if (variants) emit_variant_list(out, list, variants);
  text_line(out, "static pragmacc_variants %s = {%s, %s, %d, %s};", table,
            variants ? quoted(out->arena, variants->name) : "0", list, variants ? variants->all.count : 0,
            forms);
  text_line(out, "static __attribute__((__constructor__)) void %s_offer(void) {", table);
  text_line(out, "pragmacc_offer_variants(&%s, %s);", table, site);
  text_line(out, "}");
}

void emit_variants(Text *out, const char *table, const Variants *variants, const char *site) {
  emit_table(out, table, variants, "0, 0", format(out->arena, "&%s", site));
}

static const char *emit_formed_leaf(Emitter *emitter, const char *kernel, const char *options,
                                    const char *isa, int bits) {
  const char *leaf = format(emitter->arena, "%s_%s", kernel, isa);
  const char *width = bits ? format(emitter->arena, "PRAGMACC_WIDTH(%d)", bits) : "PRAGMACC_ANY_WIDTH";
  LINE(emitter, "PRAGMACC_FORMED_%s(%s, %s, %s, %s)", isa, leaf, kernel, options, width);
  return same(isa, "BASE") ? leaf : format(emitter->arena, "PRAGMACC_IF_WIDER(%s)", leaf);
}

/* Returns its entry in the table of forms. */
static const char *emit_form(Emitter *emitter, LeafForm form, int number) {
  const Launch *launch = emitter->construct->launch;
  const char *kernel = format(emitter->arena, "pragmacc_kernel_%d_form%d", emitter->id, number);
  const char *options =
      format(emitter->arena, "PRAGMACC_OPTIONS(%s)", compiler_options(emitter, form.vector_size == 1));
  int bits = form.vector_size > 1 ? vector_bits(launch, form.vector_size) : 0;
  bool is_wide = launch->vectors.has_vector_loop && form.vector_size != 1;
  emitter->printer.vector_size = form.vector_size;
  emitter->printer.unroll = form.unroll;
  LINE(emitter, "PRAGMACC_KERNEL_HEAD(%s, _%d, %s) {", kernel, emitter->id, options);
  emit_kernel_body(emitter);
  emitter->printer.vector_size = emitter->printer.unroll = 0;
  const char *base = emit_formed_leaf(emitter, kernel, options, "BASE", bits);
  const char *avx2 = is_wide ? emit_formed_leaf(emitter, kernel, options, "AVX2", bits) : "0";
  const char *avx512 = is_wide && launch->vectors.suits_widest_vectors && (!bits || bits == WIDEST_VECTOR)
                           ? emit_formed_leaf(emitter, kernel, options, "AVX512", bits)
                           : "0";
  return format(emitter->arena, "{%d, %d, {%s, %s, %s}}", form.vector_size, form.unroll, base, avx2, avx512);
}

static void add_forms(Arena *arena, const Construct *construct, LeafForms *forms) {
  if (construct->directive->tuning)
    FOR_EACH(form, construct->directive->tuning->forms) add_leaf_form(arena, forms, form);
  FOR_EACH(stage, construct->stage.fuses) add_forms(arena, stage, forms);
}

/* A serial loop has no wide leaves, so a variant that takes it to the processor's threads needs them. */
static const char *emit_forms(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  LeafForms forms = {0};
  Strings entries = {0};
  if (construct->launch->is_serial && (construct->directive->more_targets & 1U << TARGET_CPU))
    PUSH(emitter->arena, forms, (LeafForm){0});
  add_forms(emitter->arena, construct, &forms);
  FOR_EACH(form, forms) PUSH(emitter->arena, entries, emit_form(emitter, form, form_index));
  if (forms.count == 0) return NULL;
  LINE(emitter, "static const pragmacc_form pragmacc_forms_%d[] = {", emitter->id);
  FOR_EACH(entry, entries) LINE(emitter, "%s,", entry);
  LINE(emitter, "};");
  return format(emitter->arena, "pragmacc_forms_%d, %d", emitter->id, forms.count);
}

void emit_loop_variants(Emitter *emitter) {
  const char *forms = emit_forms(emitter);
  if (forms || own_variants(emitter->construct))
    emit_table(emitter->out, format(emitter->arena, "pragmacc_variants_%d", emitter->id),
               own_variants(emitter->construct), forms ? forms : "0, 0",
               format(emitter->arena, "PRAGMACC_SITE(_%d)", emitter->id));
}

typedef VEC(const Variants *) Members;

/* The group's own variants, then those of its loops. */
static Members members_of(const Construct *group) {
  Members members = {0};
  const Variants *own = variants_named(group->unit, group->name);
  if (own) PUSH(group->unit->arena, members, own);
  FOR_EACH(stage, group->group->stages)
    if (own_variants(stage)) PUSH_UNIQUE(group->unit->arena, members, own_variants(stage));
  return members;
}

static const char *member_table(Emitter *emitter, int index) {
  return format(emitter->arena, "pragmacc_variants_%d_member%d", emitter->id, index);
}

void emit_group_variants(Emitter *emitter) {
  FOR_EACH_OF(member, members_of(emitter->construct))
    emit_table(emitter->out, member_table(emitter, member_index), member, "0, 0", "0");
}

void emit_start_of_tuning(Emitter *emitter) {
  if (!is_varied(emitter->construct)) return;
  Members members = members_of(emitter->construct);
  LINE(emitter, "pragmacc_member pcc_members[] = {");
  for (int i = 0; i < members.count; i++) LINE(emitter, "{&%s, 0},", member_table(emitter, i));
  LINE(emitter, "{0, 0}");
  LINE(emitter, "};");
  LINE(emitter, "pragmacc_tuning pcc_tuning;");
  LINE(emitter, "pragmacc_start_tuning(pcc_group, &pcc_tuning, pcc_members);");
}

void emit_end_of_tuning(Emitter *emitter) {
  if (is_varied(emitter->construct)) LINE(emitter, "pragmacc_end_pick(&pcc_tuning.trial, 1);");
}
