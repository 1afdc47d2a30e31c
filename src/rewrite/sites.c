/* Finds the replacements that a rewritten file can check, and names them. */
#include "driver/words.h"
#include "rewrite/rewriter.h"

const Site *site_of(const Sites *sites, const Replacement *replacement) {
  return FIND(site, sites->all, site->replacement == replacement);
}

bool site_is_region(const Site *site) { return !site->replacement->construct; }

bool site_is_kernel(const Site *site) {
  return !site_is_region(site) && site->replacement->construct->kernel;
}

bool site_is_export(const Site *site) {
  return !site_is_region(site) && site->replacement->construct->exported;
}

const char *site_number(Arena *arena, const Site *site) {
  return format(arena, "_%d", site->replacement->generated.count);
}

const Node *site_widening_scope(const Site *site) {
  const Replacement *replacement = site->replacement;
  return replacement->construct && !replacement->only_places ? replacement->construct->widening_scope : NULL;
}

static Layout layout_of(const Sites *sites, const Replacement *replacement) {
  Arena *arena = sites->outline->arena;
  const Node *body = replacement->function->body;
  Location first = body && body->kids.count > 0 && KID(body, 0)->begin.file ? KID(body, 0)->begin
                                                                            : replacement->text.begin;
  Lexer lexer = {arena, replacement->text.begin.file, replacement->text.begin.offset};
  Token code = lexer_next(&lexer);
  for (; token_is(code, "#"); code = lexer_next(&lexer)) lexer_rest_of_line(&lexer);
  const char *step = indent_at(arena, first);
  return (Layout){arena, indent_at(arena, code.at), step[0] ? step : "  ", sites->rewriting->is_copy};
}

/* Several sources may include the site's file. Each holds the definitions for the text that it saw, and its
 * names fit no other, nor the call site of another release. */
static const char *stem_in_included_file(const Sites *sites, const Site *site) {
  Arena *arena = sites->outline->arena;
  Text all = text_from(arena, sites->rewriting->runtime);
  text_add(&all, "%s%s", join(arena, site->validity.conditions, ""), join(arena, site->validity.checks, ""));
  FOR_EACH(span, site->validity.text)
    text_append(&all, span.begin.file->text + span.begin.offset, (size_t)(span.end - span.begin.offset));
  FOR_EACH(edit, site->replacement->edits)
    text_add(&all, "%s", layout_statements((Layout){arena, "", ""}, edit.text));
  all = replace_all(all, site_number(arena, site), "");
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
static void require_widening_scope(const Sites *sites, Site *site, Subject subject) {
  const Node *scope = site_widening_scope(site);
  if (!scope || span_holds(site->text, scope->begin)) return;
  subject.statements =
      (Span){above_pragmas(sites->outline, subject.function, scope->begin), scope->end.offset};
  Validity wider = validity_of(sites->outline, subject);
  validity_require(sites->outline->arena, &site->validity, &wider);
}

static Site *site_new(Sites *sites, const Replacement *replacement) {
  Arena *arena = sites->outline->arena;
  Span text = {above_pragmas(sites->outline, replacement->function, replacement->text.begin),
               replacement->text.end};
  Subject subject = {text, replacement->function, .is_copied = sites->rewriting->is_copy};
  Site *site = NEW(arena, Site, replacement, text, .layout = layout_of(sites, replacement));
  if (site_is_export(site)) {
    const Function *function = replacement->function;
    subject.exported = (Span){function->begin, function->end.offset};
    site->text.begin.offset = site->text.end = offset_after(arena, function->end);
    site->layout.indent = "";
  } else if (replacement->construct) {
    subject.pragma = replacement->construct->directive->at;
  }
  /* A kernel's call is text, which no macro can falsify. */
  if (replacement->edits.count > 0 && !site_is_kernel(site))
    site->validity = validity_of(sites->outline, subject);
  if (site_is_kernel(site))
    PUSH(arena, site->validity.surroundings, (Span){subject.pragma, subject.pragma.offset + 1});
  if (replacement->edits.count > 0) require_widening_scope(sites, site, subject);
  FOR_EACH(need, replacement->needs)
    if (!site_of(sites, need) && !site->validity.problem)
      site->validity.problem =
          diagnostic_new(arena, SEVERITY_WARNING, need->text.begin, "this one is kept as written");
  int number = 1;
  FOR_EACH(earlier, sites->all) number += earlier->replacement->function == replacement->function;
  bool is_in_main = text.begin.file == sites->rewriting->unit->main;
  site->name = format(arena, "%s_%d",
                      is_in_main ? replacement->function->name : stem_in_included_file(sites, site), number);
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
  return ANY(region, regions, span_holds(region->text, replacement->text.begin));
}

/* A loop in a region that stays would be run whole by each thread. */
Sites find_sites(const Rewriting *rewriting, Diagnostics *diagnostics) {
  Arena *arena = rewriting->unit->arena;
  Sites sites = {rewriting, outline_new(rewriting->unit)};
  Replacements all = regions_of(rewriting), staying = {0};
  PUSH_ALL(arena, all, rewriting->replacements);
  FOR_EACH(replacement, all) {
    Site *site = site_new(&sites, replacement);
    if (!site->validity.problem && lies_in_any(staying, replacement))
      site->validity.problem =
          diagnostic_new(arena, SEVERITY_WARNING, replacement->text.begin,
                         "a rewritten file cannot check the macros of its OpenMP region");
    if (!site->validity.problem) {
      PUSH(arena, sites.all, site);
      continue;
    }
    sites.has_dropped = true;
    if (site_is_region(site))
      PUSH(arena, staying, replacement);
    else if (!replacement->only_places)
      warn_unchecked(diagnostics, replacement->construct, site->validity.problem);
  }
  return sites;
}
