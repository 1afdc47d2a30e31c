/* Two macros tie the parts of a site together. The top of the main file defines PRAGMACC_HAS_x with the
 * declarations, if the runtime is there. The call site needs that and its conditions, and defines
 * PRAGMACC_USES_x, on which its closing braces and its definitions, at the end of the main file, depend. */
#include "rewrite/sites.h"

#include "driver/words.h"
#include "explain/explanation.h"
#include "front/preprocess.h"
#include "ir/graph.h"
#include "rewrite/deferred.h"
#include "rewrite/fingerprints.h"
#include "rewrite/layout.h"
#include "rewrite/namesakes.h"
#include "rewrite/placing.h"
#include "rewrite/validity.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Replacement *replacement;
  Span text; /* with the pragmas above it */
  Validity validity;
  const char *name; /* also among those of other files */
  Layout layout;
  const char *items; /* the names of those that it came from; NULL if it has no edits */
} Site;

typedef struct {
  const Rewriting *rewriting;
  Arena *arena;
  Outline *outline;
  VEC(Site *) sites;
  Insertions insertions;
  Fingerprints fingerprints;
  const char *deferred_items; /* NULL if there is no deferred array */
  bool has_dropped_site;
} Builder;

static const Site *site_of(const Builder *builder, const Replacement *replacement) {
  FOR_EACH(site, builder->sites)
    if (site->replacement == replacement) return site;
  return NULL;
}

static bool is_region(const Site *site) { return !site->replacement->construct; }

/* A kernel's call is text, which no macro can falsify. */
static bool is_kernel(const Site *site) { return !is_region(site) && site->replacement->construct->kernel; }

static const char *number_of(Arena *arena, const Site *site) {
  return format(arena, "_%d", site->replacement->generated.count);
}

/* A number depends on all that comes before it in the unit; a name only on its own function. */
static const char *renamed(const Builder *builder, const Site *site, const char *code) {
  Arena *arena = builder->arena;
  Text text = {.arena = arena};
  text_add(&text, "%s", code);
  text = replace_all(text, number_of(arena, site), format(arena, "_%s", site->name));
  FOR_EACH(need, site->replacement->needs) {
    const Site *other = site_of(builder, need);
    text = replace_all(text, number_of(arena, other), format(arena, "_%s", other->name));
  }
  return text_string(&text);
}

static void insert(Builder *builder, Location at, const char *indent, const char *lines, long rank) {
  PUSH(builder->arena, builder->insertions, (Insertion){at.file, {at.offset, indent, lines}, rank});
}

/* Inner sites close first, and outer ones open first. */
static long closing_rank(const Site *site) {
  return (long)site->text.end - site->text.begin.offset - INT_MAX;
}
static long opening_rank(const Site *site) {
  return INT_MAX - ((long)site->text.end - site->text.begin.offset);
}

void insert_in_place_of(Arena *arena, Insertions *insertions, Span directive, const char *condition,
                        const char *lines) {
  SourceFile *file = directive.begin.file;
  const char *indent = indent_at(arena, directive.begin);
  PUSH(arena, *insertions,
       (Insertion){
           file,
           {offset_before(directive.begin), indent, format(arena, "#if %s\n%s#else\n", condition, lines)},
           2L * INT_MAX});
  PUSH(arena, *insertions,
       (Insertion){
           file, {offset_after(arena, (Location){file, directive.end}), indent, "#endif\n"}, -2L * INT_MAX});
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

static Strings conditions_of(const Builder *builder, const Site *site) {
  Arena *arena = builder->arena;
  Strings conditions = {0};
  PUSH(arena, conditions, format(arena, "defined(PRAGMACC_HAS_%s)", site->name));
  FOR_EACH(region, builder->sites)
    if (region != site && is_region(region) && span_holds(region->text, site->text.begin))
      PUSH(arena, conditions, format(arena, "defined(PRAGMACC_USES_%s)", region->name));
  words_add(arena, &conditions, site->validity.conditions);
  return conditions;
}

/* The text of an `extend` region means something else, so it is no fallback. */
static const Node *widening_scope(const Site *site) {
  const Replacement *replacement = site->replacement;
  return replacement->construct && !replacement->only_places ? replacement->construct->widening_scope : NULL;
}

/* The text of an OpenMP region or of a kernel's call is chosen by the preprocessor, which cannot see edits.
 */
static bool has_run_time_choice(const Site *site) { return !is_region(site) && !is_kernel(site); }

/* Code that uses a name which has since been changed does not compile, so it never gets to its checks. The
 * compiler's first error then shows `line`, with the advice. */
static const char *advice_on_names(const Builder *builder, const Site *site, const char *line) {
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

static const char *call_site_code(const Builder *builder, const Site *site, const char *text) {
  Arena *arena = builder->arena;
  Text code = {.arena = arena};
  text_add(&code, "%s", layout_statements(site->layout, renamed(builder, site, text)));
  const char *line_break = format(arena, "\n%s%s    ", site->layout.indent, site->layout.step);
  const char *checks = layout_conjunction(arena, site->validity.checks, line_break);
  if (checks[0])
    checks =
        format(arena, widening_scope(site) ? "PRAGMACC_OR_STOP(%s) &&%s" : "%s &&%s", checks, line_break);
  if (widening_scope(site)) checks = format(arena, "PRAGMACC_NEEDS_PATH && %s", checks);
  code = replace_all(code, AS_ANALYSED, format(arena, "%sPRAGMACC_IS_CURRENT(%s)", checks, site->name));
  const char *all = text_string(&code), *quiet = strstr(all, "PRAGMACC_QUIET PRAGMACC_CAPTURE");
  if (!quiet) quiet = strstr(all, "PRAGMACC_QUIET\n");
  if (!quiet || text != site->replacement->edits.items[0].text) return all;
  size_t length = strcspn(quiet, "\n");
  return format(arena, "%.*s%s%s", (int)(quiet - all), all,
                advice_on_names(builder, site, arena_strndup(arena, quiet, length)), quiet + length);
}

/* A batch is explained by its graph, or by its only task. */
static Constructs explained_patterns(Arena *arena, const Construct *construct) {
  Constructs constructs = {0};
  const Batch *batch = construct->batch;
  PUSH(arena, constructs,
       !batch                   ? (Construct *)construct
       : batch->tasks.count > 1 ? batch->graph
                                : batch->tasks.items[0]->construct);
  return constructs;
}

static const char *site_comment(Arena *arena, const Site *site) {
  if (is_region(site))
    return layout_comment(site->layout,
                          "This OpenMP region runs on one thread, and its loops start their own.");
  if (site->replacement->only_places)
    return layout_comment(site->layout, "This keeps resident data where the code below needs them.");
  Text summary = {.arena = arena};
  Explanations explanations = explanations_of(arena, explained_patterns(arena, site->replacement->construct));
  explanations_abridge(explanations);
  explanations_print_text(explanations, &summary);
  const char *after_place = strstr(text_string(&summary), ": ");
  return layout_comment(
      site->layout,
      format(arena, "%s%s", after_place ? after_place + 2 : "",
             is_kernel(site)
                 ? "The .kernels.sh script beside this file builds the object that holds the kernel."
             : widening_scope(site) ? "Generated from the code below, which never runs as it is written."
                                    : ""));
}

static void insert_edit(Builder *builder, const Site *site, Edit edit) {
  Arena *arena = builder->arena;
  const char *is_used = format(arena, "defined(PRAGMACC_USES_%s)", site->name),
             *code = call_site_code(builder, site, edit.text);
  if (edit.end > edit.at.offset)
    insert_in_place_of(arena, &builder->insertions, (Span){edit.at, edit.end}, is_used, code);
  else
    insert(builder, (Location){edit.at.file, offset_after(arena, edit.at)}, site->layout.indent,
           under_conditions(arena, WORDS(is_used), code), closing_rank(site));
}

static void insert_call_site(Builder *builder, const Site *site) {
  Arena *arena = builder->arena;
  Text opening = {.arena = arena};
  text_add(&opening, "#define PRAGMACC_USES_%s\n", site->name);
  bool is_guarded = !has_run_time_choice(site);
  FOR_EACH(edit, site->replacement->edits) {
    bool opens = edit_index == 0 && !is_region(site);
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
                widening_scope(site) ? stop : ""),
         opening_rank(site));
}

/* An enumerator takes each size's value before the user's macros are set aside. */
static const char *site_code(const Builder *builder, const Site *site, const Text *code) {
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

static bool needs_runtime(const Builder *builder) {
  return builder->sites.count > 0 || builder->rewriting->unit->deferrals.is_used;
}

/* Another source of the unit may have declared the same. */
static void add_once(Text *out, const char *name, const char *condition, const char *lines) {
  text_add(out, "%s\n#define PRAGMACC_HAS_%s\n%s#endif\n",
           if_line(out->arena, format(out->arena, "!defined(PRAGMACC_HAS_%s)%s", name, condition)), name,
           lines);
}

static const char *origin_of(const Builder *builder, const Site *site) {
  return site->items && has_run_time_choice(site)
             ? origin_line(&builder->fingerprints, site->name, site->replacement->function->name, site->items,
                           widening_scope(site))
             : "";
}

static const char *site_declarations(const Builder *builder) {
  Arena *arena = builder->arena;
  const Fingerprints *fingerprints = &builder->fingerprints;
  const char *items = builder->deferred_items;
  Text text = {.arena = arena};
  add_once(&text, fingerprints->id, "",
           format(arena, "%s%s", fingerprints->sources,
                  items ? requirement_line(fingerprints, fingerprints->id, items) : ""));
  FOR_EACH(site, builder->sites)
    add_once(&text, site->name, namesake_condition(&site->validity),
             format(arena, "%s%s", origin_of(builder, site),
                    site_code(builder, site, &site->replacement->generated.declarations)));
  return text.data;
}

static void insert_declarations(Builder *builder) {
  Text text = {.arena = builder->arena};
  text_add(&text, "#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n#endif\n");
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
static const char *condition_of_use(const Builder *builder, const Site *site) {
  Strings users = {0};
  if (site->replacement->is_always_used)
    return format(builder->arena, "defined(PRAGMACC_HAS_%s)", site->name);
  FOR_EACH(user, builder->sites)
    if (user == site ? site->replacement->edits.count > 0
                     : CONTAINS(user->replacement->needs, site->replacement))
      PUSH(builder->arena, users, format(builder->arena, "defined(PRAGMACC_USES_%s)", user->name));
  return users.count > 0 ? join(builder->arena, users, " || ") : "0";
}

/* A loop that runs as written does not fetch resident data. */
static const char *without_residence(const Builder *builder, const char *name) {
  return unit_has_remote_target(builder->rewriting->unit)
             ? format(builder->arena, "PRAGMACC_NO_RESIDENCE(pragmacc_as_written_%s)\n", name)
             : "";
}

static const char *header_check(const Builder *builder, const SourceFile *file) {
  Arena *arena = builder->arena;
  const char *path = table_find_pointer(&builder->fingerprints.paths, file), *check = NULL;
  Strings users = {0};
  FOR_EACH(site, builder->sites)
    FOR_EACH(header, site->validity.searched) {
      if (header.file != file || !path) continue;
      check = namesake_check(arena, header, path);
      PUSH(arena, users, format(arena, "defined(PRAGMACC_USES_%s)", site->name));
    }
  return check ? format(arena, "#if %s\n%s#endif\n", join(arena, users, " || \\\n    "), check) : "";
}

/* Another main file of the same unit may hold a site of the same header. */
static void insert_definitions(Builder *builder) {
  Text text = {.arena = builder->arena};
  if (builder->sites.count == 0) return;
  FOR_EACH(file, builder->rewriting->unit->origins.files) text_add(&text, "%s", header_check(builder, file));
  text_add(&text, "#ifdef %s\nPRAGMACC_QUIET\n", builder->rewriting->runtime);
  FOR_EACH(site, builder->sites) {
    if (site->items && !has_run_time_choice(site))
      text_add(&text, "#ifdef PRAGMACC_USES_%s\n%s%s#endif\n", site->name,
               requirement_line(&builder->fingerprints, site->name, site->items),
               is_region(site) ? format(builder->arena, "#undef PRAGMACC_USES_%s\n", site->name) : "");
    if (is_region(site)) continue;
    text_add(&text, "#if %s\n#undef PRAGMACC_USES_%s\n%s", condition_of_use(builder, site), site->name,
             site_code(builder, site, &site->replacement->generated.definitions));
    const char *otherwise = site->replacement->edits.count > 0 ? without_residence(builder, site->name) : "";
    if (otherwise[0]) text_add(&text, "#elif defined(PRAGMACC_HAS_%s)\n%s", site->name, otherwise);
    text_add(&text, "#endif\n");
  }
  if (builder->has_dropped_site)
    text_add(&text, "%s",
             without_residence(builder, format(builder->arena, "beside_%s", builder->sites.items[0]->name)));
  text_add(&text, "PRAGMACC_LOUD\n#endif\n");
  SourceFile *main = builder->rewriting->unit->main;
  insert(builder, (Location){main, main->length}, "", text.data, LONG_MAX);
}

static Layout layout_of(const Builder *builder, const Replacement *replacement) {
  Arena *arena = builder->arena;
  const Node *body = replacement->function->body;
  Location first = body && body->kids.count > 0 && KID(body, 0)->begin.file ? KID(body, 0)->begin
                                                                            : replacement->text.begin;
  Lexer lexer = {arena, replacement->text.begin.file, replacement->text.begin.offset};
  Token code = lexer_next(&lexer);
  for (; token_is(code, "#"); code = lexer_next(&lexer)) lexer_rest_of_line(&lexer);
  const char *step = indent_at(arena, first);
  return (Layout){arena, indent_at(arena, code.at), step[0] ? step : "  ", builder->rewriting->is_copy};
}

/* Several sources may include the site's file. Each holds the definitions for the text that it saw, and its
 * names fit no other, nor the call site of another release. */
static const char *stem_in_included_file(const Builder *builder, const Site *site) {
  Arena *arena = builder->arena;
  Text all = {.arena = arena};
  text_add(&all, "%s", builder->rewriting->runtime);
  text_add(&all, "%s%s", join(arena, site->validity.conditions, ""), join(arena, site->validity.checks, ""));
  FOR_EACH(span, site->validity.text)
    text_append(&all, span.begin.file->text + span.begin.offset, (size_t)(span.end - span.begin.offset));
  FOR_EACH(edit, site->replacement->edits)
    text_add(&all, "%s", layout_statements((Layout){arena, "", ""}, edit.text));
  all = replace_all(all, number_of(arena, site), "");
  return format(arena, "%s_%s", site->replacement->function->name,
                text_checksum(arena, all.data, all.length));
}

/* A group is no promise of the user's, and its loops still run one by one. */
static void warn_unchecked(Diagnostics *diagnostics, const Construct *construct, const Diagnostic *problem) {
  if (construct->widening_scope) {
    report(diagnostics, SEVERITY_ERROR, problem->at, "the 'extend' region '%s' cannot be rewritten: %s",
           construct->name, problem->message);
    return;
  }
  if (construct->group) {
    report(diagnostics, SEVERITY_WARNING, problem->at, "the loops of '%s' are not fused: %s", construct->name,
           problem->message);
    return;
  }
  Diagnostic *warning =
      report(diagnostics, construct->unit->options.strict ? SEVERITY_ERROR : SEVERITY_WARNING, problem->at,
             "'%s' has no effect: %s", construct->directive->title, problem->message);
  diagnostic_note(diagnostics->arena, warning, construct->directive->at, "the pragma is here");
}

/* The other regions of its pipeline decide how far a region is widened. */
static void require_widening_scope(const Builder *builder, Site *site, Subject subject) {
  const Node *scope = widening_scope(site);
  if (!scope || span_holds(site->text, scope->begin)) return;
  subject.statements =
      (Span){above_pragmas(builder->outline, subject.function, scope->begin), scope->end.offset};
  Validity wider = validity_of(builder->outline, subject);
  validity_require(builder->arena, &site->validity, &wider);
}

static Site *site_new(Builder *builder, const Replacement *replacement) {
  Arena *arena = builder->arena;
  Span text = {above_pragmas(builder->outline, replacement->function, replacement->text.begin),
               replacement->text.end};
  Subject subject = {text, replacement->function, .is_copied = builder->rewriting->is_copy};
  if (replacement->construct) subject.pragma = replacement->construct->directive->at;
  Site *site = NEW(arena, Site, replacement, text, .layout = layout_of(builder, replacement));
  if (replacement->edits.count > 0 && !is_kernel(site))
    site->validity = validity_of(builder->outline, subject);
  if (is_kernel(site))
    PUSH(arena, site->validity.surroundings, (Span){subject.pragma, subject.pragma.offset + 1});
  if (replacement->edits.count > 0) require_widening_scope(builder, site, subject);
  FOR_EACH(need, replacement->needs)
    if (!site_of(builder, need) && !site->validity.problem)
      site->validity.problem =
          diagnostic_new(arena, SEVERITY_WARNING, need->text.begin, "this one is kept as written");
  int number = 1;
  FOR_EACH(earlier, builder->sites) number += earlier->replacement->function == replacement->function;
  bool is_in_main = text.begin.file == builder->rewriting->unit->main;
  site->name =
      format(arena, "%s_%d", is_in_main ? replacement->function->name : stem_in_included_file(builder, site),
             number);
  return site;
}

static const Pragma *foreign_pragma_at(const Unit *unit, Location at) {
  FOR_EACH(pragma, unit->pragmas)
    if (pragma->at.file == at.file && pragma->at.offset == at.offset)
      return pragma_is_ours(pragma) ? NULL : pragma;
  internal_error("an edit belongs to no replacement");
}

/* The user's own pragmas stay. An OpenMP region that is taken out is a replacement with no code. */
static Replacements regions_of(const Rewriting *rewriting) {
  Arena *arena = rewriting->unit->arena;
  Replacements regions = {0};
  FOR_EACH(edit, rewriting->edits) {
    const Pragma *pragma = foreign_pragma_at(rewriting->unit, edit.at);
    if (!pragma) continue;
    if (regions.count == 0 || !span_holds(LAST(regions)->text, edit.at))
      PUSH(arena, regions,
           NEW(arena, Replacement, {edit.at, pragma->statement ? pragma->statement->end.offset : edit.end},
               pragma->function));
    PUSH(arena, LAST(regions)->edits, edit);
  }
  return regions;
}

static bool lies_in_any(Replacements regions, const Replacement *replacement) {
  FOR_EACH(region, regions)
    if (span_holds(region->text, replacement->text.begin)) return true;
  return false;
}

/* A loop in a region that stays would be run whole by each thread. */
static void add_sites(Builder *builder, Diagnostics *diagnostics) {
  Replacements all = regions_of(builder->rewriting), staying = {0};
  FOR_EACH(replacement, builder->rewriting->replacements) PUSH(builder->arena, all, replacement);
  FOR_EACH(replacement, all) {
    Site *site = site_new(builder, replacement);
    if (!site->validity.problem && lies_in_any(staying, replacement))
      site->validity.problem =
          diagnostic_new(builder->arena, SEVERITY_WARNING, replacement->text.begin,
                         "a rewritten file cannot check the macros of its OpenMP region");
    if (!site->validity.problem) {
      PUSH(builder->arena, builder->sites, site);
      continue;
    }
    builder->has_dropped_site = true;
    if (is_region(site))
      PUSH(builder->arena, staying, replacement);
    else if (!replacement->only_places)
      warn_unchecked(diagnostics, replacement->construct, site->validity.problem);
  }
}

static void take_fingerprints(Builder *builder, Diagnostics *diagnostics) {
  Watch *watch = watch_new(builder->outline);
  FOR_EACH(site, builder->sites)
    if (site->replacement->edits.count > 0) site->items = watch_validity(watch, &site->validity);
  if (builder->rewriting->unit->deferrals.is_used) builder->deferred_items = watch_deferred(watch);
  builder->fingerprints = fingerprints_of(builder->rewriting, watch, builder->insertions, diagnostics);
}

Insertions insertions_of(const Rewriting *rewriting, Diagnostics *diagnostics, bool *uses_runtime) {
  Builder builder = {rewriting, rewriting->unit->arena, outline_new(rewriting->unit)};
  add_sites(&builder, diagnostics);
  FOR_EACH(site, builder.sites)
    if (site->replacement->edits.count > 0) insert_call_site(&builder, site);
  insert_deferred(rewriting->unit, &builder.insertions);
  if (needs_runtime(&builder)) take_fingerprints(&builder, diagnostics);
  insert_declarations(&builder);
  insert_definitions(&builder);
  *uses_runtime = needs_runtime(&builder);
  return builder.insertions;
}

static int by_offset_and_rank(const void *left, const void *right) {
  const Insertion *a = *(Insertion *const *)left, *b = *(Insertion *const *)right;
  if (a->block.offset != b->block.offset) return a->block.offset - b->block.offset;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  /* Of two sites around the same text, the later holds the earlier. */
  return ((a > b) - (a < b)) * (a->rank < 0 ? 1 : -1);
}

Blocks blocks_of(Arena *arena, Insertions insertions, const SourceFile *file) {
  VEC(Insertion *) own = {0};
  for (int i = 0; i < insertions.count; i++)
    if (insertions.items[i].file == file) PUSH(arena, own, &insertions.items[i]);
  if (own.count > 1) qsort((void *)own.items, (size_t)own.count, sizeof *own.items, by_offset_and_rank);
  Blocks blocks = {0};
  FOR_EACH(insertion, own) PUSH(arena, blocks, insertion->block);
  return blocks;
}
