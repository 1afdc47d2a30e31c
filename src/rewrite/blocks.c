/* The text of the sites' blocks. Two macros tie the parts of a site together. The top of the main file
 * defines PRAGMACC_HAS_x with the declarations, if the runtime is there. The call site needs that and its
 * conditions, and defines PRAGMACC_USES_x, on which its closing braces and its definitions, at the end of the
 * main file, depend. */
#include "driver/words.h"
#include "explain/explanation.h"
#include "front/preprocess.h"
#include "ir/graph.h"
#include "rewrite/rewriter.h"

#include <limits.h>

typedef struct {
  const Rewriting *rewriting;
  Arena *arena;
  Sites sites;
  Insertions insertions;
  Fingerprints fingerprints;
  const char *deferred_items; /* NULL if there is no deferred array */
} BlockBuilder;

/* A number depends on all that comes before it in the unit; a name only on its own function. */
static const char *renamed(const BlockBuilder *builder, const Site *site, const char *code) {
  Arena *arena = builder->arena;
  code = replace_in_string(arena, code, site_number(arena, site), format(arena, "_%s", site->name));
  FOR_EACH(need, site->replacement->needs) {
    const Site *other = site_of(&builder->sites, need);
    code = replace_in_string(arena, code, site_number(arena, other), format(arena, "_%s", other->name));
  }
  return code;
}

static void insert(BlockBuilder *builder, Location at, const char *indent, const char *lines, long rank) {
  PUSH(builder->arena, builder->insertions, (Insertion){at.file, {at.offset, indent, lines}, rank});
}

/* Outer sites open first. A site closes at the negative of this rank, so inner ones close first. */
static long opening_rank(const Site *site) {
  return INT_MAX - ((long)site->text.end - site->text.begin.offset);
}

static const char *if_line(Arena *arena, const char *condition) {
  const char *name = strchr(condition, '(');
  if (!name || strchr(condition, ' ')) return format(arena, "#if %s", condition);
  return format(arena, "#if%sdef %.*s", condition[0] == '!' ? "n" : "", (int)strlen(name) - 2, name + 1);
}

/* A condition that is more than `defined` may be an error where the one before it fails, so it gets an #if of
 * its own. */
static const char *under_conditions(Arena *arena, Strings conditions, const char *lines) {
  Strings simple = {0};
  Text opening = {.arena = arena}, closing = {.arena = arena};
  FOR_EACH(condition, conditions) {
    if (starts_with(condition + (condition[0] == '!'), "defined(")) {
      PUSH(arena, simple, condition);
    } else {
      text_add(&opening, "#if %s\n", condition);
      text_add(&closing, "#endif\n");
    }
  }
  return format(arena, "%s\n%s%s%s#endif\n", if_line(arena, layout_conjunction(arena, simple, " \\\n    ")),
                text_string(&opening), lines, text_string(&closing));
}

static Strings conditions_of(const BlockBuilder *builder, const Site *site) {
  Arena *arena = builder->arena;
  Strings conditions = {0};
  PUSH(arena, conditions, format(arena, "defined(PRAGMACC_HAS_%s)", site->name));
  FOR_EACH(region, builder->sites.all)
    if (region != site && site_is_region(region) && span_holds(region->text, site->text.begin))
      PUSH(arena, conditions, format(arena, "defined(PRAGMACC_USES_%s)", region->name));
  return words_concat(arena, conditions, site->validity.conditions);
}

/* An OpenMP region's text, or a kernel's call, is chosen by the preprocessor, which cannot see edits. */
static bool has_run_time_choice(const Site *site) { return !site_is_region(site) && !site_is_kernel(site); }

/* Code that uses a name which has since been changed does not compile, so it never gets to its checks. The
 * compiler's first error then shows `line`, with the advice. */
static const char *advice_on_names(const BlockBuilder *builder, const Site *site, const char *line) {
  Arena *arena = builder->arena;
  const Replacement *replacement = site->replacement;
  Strings mentions = {0};
  FOR_EACH(reference, site->validity.visible)
    if (!strings_contain(mentions, reference.mention) && !has_word(line, reference.mention) &&
        (has_word(replacement->edits.items[0].text, reference.name) ||
         (reference.declared->is_at_file_scope &&
          has_word(text_string(&replacement->generated.definitions), reference.name))))
      PUSH(arena, mentions, reference.mention);
  const char *names =
      mentions.count ? format(arena, " PRAGMACC_NAMES(%s);", join(arena, mentions, ", ")) : "";
  return format(arena, "%s%s /* After an edit, run `pragmacc rewrite` again. */", line, names);
}

static const char *call_site_code(const BlockBuilder *builder, const Site *site, const char *text) {
  Arena *arena = builder->arena;
  const char *code = layout_statements(site->layout, renamed(builder, site, text));
  const char *line_break = format(arena, "\n%s%s    ", site->layout.indent, site->layout.step);
  const char *checks = layout_conjunction(arena, site->validity.checks, line_break);
  if (checks[0])
    checks = format(arena, site_widening_scope(site) ? "PRAGMACC_OR_STOP(%s) &&%s" : "%s &&%s", checks,
                    line_break);
  if (site_widening_scope(site)) checks = format(arena, "PRAGMACC_NEEDS_PATH && %s", checks);
  const char *all = replace_in_string(arena, code, AS_ANALYSED,
                                      format(arena, "%sPRAGMACC_IS_CURRENT(%s)", checks, site->name));
  const char *quiet = strstr(all, "PRAGMACC_QUIET PRAGMACC_CAPTURE");
  if (!quiet) quiet = strstr(all, "PRAGMACC_QUIET\n");
  if (!quiet || site_is_export(site) || text != site->replacement->edits.items[0].text) return all;
  size_t length = strcspn(quiet, "\n");
  return format(arena, "%.*s%s%s", (int)(quiet - all), all,
                advice_on_names(builder, site, arena_strndup(arena, quiet, length)), quiet + length);
}

/* A batch is explained by its graph, or by its only task. */
static Construct *explained_construct(const Construct *construct) {
  const Batch *batch = construct->batch;
  if (!batch) return (Construct *)construct;
  return batch->tasks.count > 1 ? batch->graph : batch->tasks.items[0]->construct;
}

static const char *site_comment(Arena *arena, const Site *site) {
  if (site_is_region(site))
    return layout_comment(site->layout,
                          "This OpenMP region runs on one thread, and its loops start their own.");
  if (site_is_export(site))
    return layout_comment(site->layout,
                          "Loops in other files ask here whether they have inlined the function above.");
  if (site->replacement->only_places)
    return layout_comment(site->layout, "This keeps resident data where the code below needs them.");
  Text summary = {.arena = arena};
  Construct *explained = explained_construct(site->replacement->construct);
  Explanations explanations = explanations_of(arena, (Constructs){&explained, 1, 1});
  explanations_abridge(explanations);
  explanations_print_text(explanations, &summary);
  const char *after_place = strstr(text_string(&summary), ": ");
  const char *remark = "";
  if (site_is_kernel(site))
    remark = "The .kernels.sh script beside this file builds the object that holds the kernel.";
  else if (site_widening_scope(site))
    remark = "Generated from the code below, which never runs as it is written.";
  return layout_comment(site->layout, format(arena, "%s%s", after_place ? after_place + 2 : "", remark));
}

static void insert_edit(BlockBuilder *builder, const Site *site, Edit edit) {
  Arena *arena = builder->arena;
  const char *is_used = format(arena, "defined(PRAGMACC_USES_%s)", site->name),
             *code = call_site_code(builder, site, edit.text);
  if (edit.end > edit.at.offset)
    insert_in_place_of(arena, &builder->insertions, (Span){edit.at, edit.end}, is_used, code);
  else
    insert(builder, (Location){edit.at.file, offset_after(arena, edit.at)}, site->layout.indent,
           under_conditions(arena, WORDS(is_used), code), -opening_rank(site));
}

static void insert_call_site(BlockBuilder *builder, const Site *site) {
  Arena *arena = builder->arena;
  Text opening = {.arena = arena};
  text_add(&opening, "#define PRAGMACC_USES_%s\n", site->name);
  bool is_guarded = !has_run_time_choice(site);
  FOR_EACH(edit, site->replacement->edits) {
    bool opens = edit_index == 0 && !site_is_region(site);
    if (opens) text_add(&opening, "%s", call_site_code(builder, site, edit.text));
    if (!opens) insert_edit(builder, site, edit);
    is_guarded |= opens && strstr(edit.text, AS_ANALYSED " && ");
  }
  if (!is_guarded) internal_error("a call site does not test " AS_ANALYSED);
  const char *stop = format(arena,
                            "#if !defined(PRAGMACC_USES_%s) && !defined(" REGENERATING_MACRO ")\n"
                            "#error \"this extend region needs its generated code: rewrite it with the "
                            "macros of this build\"\n#endif\n",
                            site->name);
  insert(builder, (Location){site->text.begin.file, offset_before(site->text.begin)}, site->layout.indent,
         format(arena, "%s%s%s", site_comment(arena, site),
                under_conditions(arena, conditions_of(builder, site), opening.data),
                site_widening_scope(site) ? stop : ""),
         opening_rank(site));
}

/* An enumerator takes each size's value before the user's macros are set aside. */
static const char *site_code(const BlockBuilder *builder, const Site *site, const Text *code) {
  Arena *arena = builder->arena;
  if (code->length == 0) return "";
  Text before = {.arena = arena}, after = {.arena = arena};
  FOR_EACH(size, builder->rewriting->unit->origins.sizes) {
    const char *name = format(arena, SIZE_PREFIX "%s", size->name),
               *value = format(arena, "pragmacc_size_%s_%s", size->name, site->name);
    if (!has_word(code->data, name)) continue;
    text_add(&before, "enum { %s = PRAGMACC_SIZE(%s) };\n#define %s ((%s)%s)\n", value, size->name, name,
             size->type->name, value);
    text_add(&after, "#undef %s\n", name);
  }
  Layout layout = site->layout;
  layout.indent = "";
  const char *text = without_users_macros(builder->rewriting->unit, renamed(builder, site, code->data));
  return format(arena, "%s%s%s", text_string(&before), layout_definitions(layout, text), text_string(&after));
}

static bool needs_runtime(const BlockBuilder *builder) {
  return builder->sites.all.count > 0 || builder->rewriting->unit->deferrals.is_used;
}

/* Another source of the unit may have declared the same. */
static void declare_once(Text *out, const char *name, const char *condition, const char *lines) {
  text_add(out, "%s\n#define PRAGMACC_HAS_%s\n%s#endif\n",
           if_line(out->arena, format(out->arena, "!defined(PRAGMACC_HAS_%s)%s", name, condition)), name,
           lines);
}

static const char *origin_of(const BlockBuilder *builder, const Site *site) {
  const char *function = site_is_export(site)
                             ? format(builder->arena, CURRENT_EXPORT_PREFIX "_%s", site->name)
                             : site->replacement->function->name;
  return site->items && has_run_time_choice(site) ? origin_line(&builder->fingerprints, site->name, function,
                                                                site->items, site_widening_scope(site))
                                                  : "";
}

static const char *site_declarations(const BlockBuilder *builder) {
  const Fingerprints *fingerprints = &builder->fingerprints;
  const char *items = builder->deferred_items;
  Text text = {.arena = builder->arena};
  declare_once(&text, fingerprints->id, "",
               format(builder->arena, "%s%s", fingerprints->sources,
                      items ? requirement_line(fingerprints, fingerprints->id, items) : ""));
  FOR_EACH(site, builder->sites.all)
    declare_once(&text, site->name, namesake_condition(&site->validity),
                 format(builder->arena, "%s%s", origin_of(builder, site),
                        site_code(builder, site, &site->replacement->generated.declarations)));
  return text.data;
}

static void insert_declarations(BlockBuilder *builder) {
  Text text = text_from(builder->arena,
                        "#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n#endif\n");
  if (needs_runtime(builder))
    text_add(&text,
             "/* Each original loop stays below its generated call, and runs after an edit or if a guard "
             "fails. */\n"
             "#if !defined(__PRAGMACC__) && !defined(" DISABLING_MACRO ")\n#include \"" RUNTIME_FILE
             "\"\n#endif\n#ifdef %s\nPRAGMACC_QUIET\n%sPRAGMACC_LOUD\n%s#endif\n",
             builder->rewriting->runtime, site_declarations(builder),
             deferred_declarations(builder->rewriting));
  SourceFile *main = builder->rewriting->unit->main;
  insert(builder, (Location){main, after_opening_comments(builder->arena, main)}, "", text.data,
         LONG_MIN + 1);
}

/* Where the site itself is compiled, or one that needs it. */
static const char *condition_of_use(const BlockBuilder *builder, const Site *site) {
  Strings users = {0};
  if (site->replacement->is_always_used)
    return format(builder->arena, "defined(PRAGMACC_HAS_%s)", site->name);
  FOR_EACH(user, builder->sites.all)
    if (user == site ? site->replacement->edits.count > 0
                     : CONTAINS(user->replacement->needs, site->replacement))
      PUSH(builder->arena, users, format(builder->arena, "defined(PRAGMACC_USES_%s)", user->name));
  return users.count > 0 ? join(builder->arena, users, " || ") : "0";
}

/* A loop that runs as written does not fetch resident data. */
static const char *without_residence(const BlockBuilder *builder, const char *name) {
  return unit_has_remote_target(builder->rewriting->unit)
             ? format(builder->arena, "PRAGMACC_NO_RESIDENCE(pragmacc_as_written_%s)\n", name)
             : "";
}

static const char *header_check(const BlockBuilder *builder, const SourceFile *file) {
  Arena *arena = builder->arena;
  const char *path = table_find_pointer(&builder->fingerprints.paths, file), *check = NULL;
  Strings users = {0};
  FOR_EACH(site, builder->sites.all)
    FOR_EACH(header, site->validity.searched) {
      if (header.file != file || !path) continue;
      check = namesake_check(arena, header, path);
      PUSH(arena, users, format(arena, "defined(PRAGMACC_USES_%s)", site->name));
    }
  return check ? format(arena, "#if %s\n%s#endif\n", join(arena, users, " || \\\n    "), check) : "";
}

/* Another main file of the same unit may hold a site of the same header. */
static void insert_definitions(BlockBuilder *builder) {
  Text text = {.arena = builder->arena};
  if (builder->sites.all.count == 0) return;
  FOR_EACH(file, builder->rewriting->unit->origins.files) text_add(&text, "%s", header_check(builder, file));
  text_add(&text, "#ifdef %s\nPRAGMACC_QUIET\n", builder->rewriting->runtime);
  FOR_EACH(site, builder->sites.all) {
    if (site->items && !has_run_time_choice(site))
      text_add(&text, "#ifdef PRAGMACC_USES_%s\n%s%s#endif\n", site->name,
               requirement_line(&builder->fingerprints, site->name, site->items),
               site_is_region(site) ? format(builder->arena, "#undef PRAGMACC_USES_%s\n", site->name) : "");
    if (site_is_region(site)) continue;
    text_add(&text, "#if %s\n#undef PRAGMACC_USES_%s\n%s", condition_of_use(builder, site), site->name,
             site_code(builder, site, &site->replacement->generated.definitions));
    const char *otherwise = site->replacement->edits.count > 0 ? without_residence(builder, site->name) : "";
    if (otherwise[0]) text_add(&text, "#elif defined(PRAGMACC_HAS_%s)\n%s", site->name, otherwise);
    text_add(&text, "#endif\n");
  }
  const char *beside = format(builder->arena, "beside_%s", builder->sites.all.items[0]->name);
  if (builder->sites.has_dropped) text_add(&text, "%s", without_residence(builder, beside));
  text_add(&text, "PRAGMACC_LOUD\n#endif\n");
  SourceFile *main = builder->rewriting->unit->main;
  insert(builder, (Location){main, main->length}, "", text.data, LONG_MAX);
}

static void take_fingerprints(BlockBuilder *builder, Diagnostics *diagnostics) {
  Watch *watch = watch_new(builder->sites.outline);
  FOR_EACH(site, builder->sites.all)
    if (site->replacement->edits.count > 0) site->items = watch_validity(watch, &site->validity);
  if (builder->rewriting->unit->deferrals.is_used) builder->deferred_items = watch_deferred(watch);
  builder->fingerprints = fingerprints_of(builder->rewriting, watch, builder->insertions, diagnostics);
}

Insertions insertions_of(const Rewriting *rewriting, Diagnostics *diagnostics, bool *uses_runtime) {
  BlockBuilder builder = {rewriting, rewriting->unit->arena, find_sites(rewriting, diagnostics)};
  FOR_EACH(site, builder.sites.all)
    if (site->replacement->edits.count > 0) insert_call_site(&builder, site);
  insert_deferred(rewriting->unit, &builder.insertions);
  if (needs_runtime(&builder)) take_fingerprints(&builder, diagnostics);
  insert_declarations(&builder);
  insert_definitions(&builder);
  *uses_runtime = needs_runtime(&builder);
  return builder.insertions;
}
