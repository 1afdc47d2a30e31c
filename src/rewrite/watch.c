#include "base/files.h"
#include "rewrite/rewriter.h"

typedef struct {
  Watch *watch;
  Arena *arena;
  Strings declared, names;
} Choice;

void add_entries(Arena *arena, Entries *entries, pragmacc_file file) {
  int first = entries->count;
  for (long left = pragmacc_list_entries(&file, NULL); left > 0; left--) PUSH(arena, *entries, {0});
  if (entries->count > first) pragmacc_list_entries(&file, entries->items + first);
}

static const char *mentions_of(const Unit *unit) {
  Strings names = {0};
  if (unit->deferrals.is_used) PUSH(unit->arena, names, "__dace_defer");
  FOR_EACH(array, unit->deferrals.arrays)
    if (array->kind == DEFERRED_AT_FILE_SCOPE) strings_push_unique(unit->arena, &names, array->name);
  return join(unit->arena, names, " ");
}

static bool share_a_folder(Arena *arena, const char *one, const char *other) {
  one = path_resolved(arena, one);
  other = path_resolved(arena, other);
  const char *slash = one && other ? strchr(one + 1, '/') : NULL;
  return !slash || strncmp(one, other, (size_t)(slash + 1 - one)) == 0;
}

static void add_file(Watch *watch, SourceFile *file) {
  const Unit *unit = watch->outline->unit;
  WatchedFile *added = NEW(unit->arena, WatchedFile, file, .is_watched = file == unit->main,
                           .is_far = !share_a_folder(unit->arena, unit->main->path, file->path));
  add_entries(unit->arena, &added->entries,
              (pragmacc_file){file->text, file->length, false, watch->mentions});
  PUSH(unit->arena, watch->files, added);
}

Watch *watch_new(Outline *outline) {
  const Unit *unit = outline->unit;
  Watch *watch = NEW(unit->arena, Watch, outline, mentions_of(unit));
  add_file(watch, unit->main);
  FOR_EACH(file, unit->origins.files)
    if (file != unit->main) add_file(watch, (SourceFile *)file);
  return watch;
}

static WatchedFile *watched_file(const Watch *watch, const SourceFile *file) {
  return FIND(each, watch->files, each->file == file);
}

static Span span_of(const WatchedFile *in, pragmacc_item_entry entry) {
  return (Span){{in->file, (int)(entry.begin - in->file->text)}, (int)(entry.end - in->file->text)};
}

static const char *name_of(Arena *arena, pragmacc_item_entry entry) {
  return arena_strndup(arena, entry.name, (size_t)entry.name_length);
}

static void add_name(Choice *choice, const char *name) {
  if (name[0]) strings_push_unique(choice->arena, &choice->names, name);
}

/* Another #include line may bring other declarations. */
static void watch_file(Choice *choice, WatchedFile *file) {
  const Include *include = outline_include(choice->watch->outline, file->file);
  WatchedFile *includer = include ? watched_file(choice->watch, include->at.file) : NULL;
  file->is_watched = true;
  if (!includer) return;
  FOR_EACH(entry, includer->entries)
    if (entry.is_directive && span_holds(span_of(includer, entry), include->at))
      add_name(choice, name_of(choice->arena, entry));
  watch_file(choice, includer);
}

/* A library's prototypes count as the system's do; else the code would need that library at the same path. */
static bool counts(const WatchedFile *file, pragmacc_item_entry entry) {
  return !file->is_far || entry.is_definition;
}

static void watch_includes_in(Choice *choice, Span span) {
  FOR_EACH(include, choice->watch->outline->unit->includes) {
    WatchedFile *file = span_holds(span, include.at) ? watched_file(choice->watch, include.included) : NULL;
    if (!file || (file->is_whole && file->is_watched)) continue;
    file->is_whole = true;
    watch_file(choice, file);
    watch_includes_in(choice, (Span){{file->file, 0}, file->file->length});
  }
}

/* An item takes the names that it is known to declare, or else any that it may. */
static void name_items_of(Choice *choice, Span span) {
  WatchedFile *file = watched_file(choice->watch, span.begin.file);
  const pragmacc_item_entry *last = NULL;
  bool is_named = false;
  if (!file) return;
  FOR_EACH(entry, file->entries) {
    if (entry.is_directive || !spans_overlap(span_of(file, entry), span) || !counts(file, entry)) continue;
    const char *name = name_of(choice->arena, entry);
    bool is_mention = word_in(name, choice->watch->mentions);
    if (strings_contain(choice->declared, name)) add_name(choice, name);
    is_named |= !name[0] || strings_contain(choice->names, name);
    file->is_whole |= last && last->begin != entry.begin;
    if (!last || !is_mention) last = &file->entries.items[entry_index];
  }
  if (!last) return;
  if (!is_named) add_name(choice, name_of(choice->arena, *last));
  watch_file(choice, file);
  watch_includes_in(choice, span);
}

/* A prototype elsewhere may hold an attribute. */
static const char *watch_named_items(Choice *choice) {
  const char *names = join(choice->arena, choice->names, " ");
  FOR_EACH(file, choice->watch->files)
    FOR_EACH(entry, file->entries) {
      if (entry.name_length == 0 || !counts(file, entry) || !pragmacc_entry_bears_on(&entry, names)) continue;
      watch_file(choice, file);
      if (!entry.is_directive) watch_includes_in(choice, span_of(file, entry));
    }
  PUSH(choice->arena, choice->watch->lists, join(choice->arena, choice->names, " "));
  return LAST(choice->watch->lists);
}

const char *watch_validity(Watch *watch, const Validity *validity) {
  Choice choice = {watch, watch->outline->arena, validity->declared};
  FOR_EACH(span, validity->text)
    if (!validity_decides(validity, span)) name_items_of(&choice, span);
  FOR_EACH(span, validity->surroundings) name_items_of(&choice, span);
  FOR_EACH(name, validity->unchecked) add_name(&choice, name);
  return watch_named_items(&choice);
}

const char *watch_deferred(Watch *watch) {
  const Deferrals *deferrals = &watch->outline->unit->deferrals;
  Choice choice = {watch, watch->outline->arena};
  add_name(&choice, "__dace_defer");
  FOR_EACH(array, deferrals->arrays) {
    if (array->kind == DEFERRED_AT_FILE_SCOPE) add_name(&choice, array->name);
    name_items_of(&choice, array->text);
  }
  FOR_EACH(fit, deferrals->fits) name_items_of(&choice, fit.block);
  return watch_named_items(&choice);
}
