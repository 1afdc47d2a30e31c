/* Describes a loop's guards. Arrays that must all be apart share one line. */
#include "explain/explainer.h"

static void explain_guard(Explanation *out, const char *text) {
  if (ANY(fact, out->facts, same(fact->label, "guard") && same(fact->text, text))) return;
  explain_item(out, "guard", "%s", text);
}

/* A member that points to an array has the name of its elements. */
static const char *operand_title(Arena *arena, const Array *array) {
  bool is_pointer = array->gave_root && !array->gave_rows && array->dimensions.count == 0;
  return is_pointer ? format(arena, "the pointer %s", array->name) : array_title(arena, array);
}

typedef struct {
  const char *written, *other;
} NamedPair;

typedef VEC(NamedPair) NamedPairs;

/* The name itself, and all that it is paired with. */
static Strings partners(Arena *arena, NamedPairs pairs, const char *name) {
  Strings names = {0};
  PUSH(arena, names, name);
  FOR_EACH(pair, pairs)
    if (same(pair.written, name) || same(pair.other, name))
      strings_push_unique(arena, &names, same(pair.written, name) ? pair.other : pair.written);
  return names;
}

static bool are_same_set(Strings a, Strings b) {
  return ALL(name, a, strings_contain(b, name)) && a.count == b.count;
}

/* `a, b and c` */
static const char *listed(Arena *arena, Strings names) {
  Strings most = {names.items, names.count - 1};
  return most.count ? format(arena, "%s and %s", join(arena, most, ", "), LAST(names)) : LAST(names);
}

static const char *separation(Arena *arena, Strings mutual, Strings others, bool may_coincide) {
  if (others.count == 0)
    return format(arena, "%s are %sapart", listed(arena, mutual), may_coincide ? "the same or " : "");
  const char *apart = may_coincide ? "the same as or apart from" : "apart from";
  if (mutual.count == 1) return format(arena, "%s is %s %s", mutual.items[0], apart, listed(arena, others));
  return format(arena, "%s are %s each other and %s%s", listed(arena, mutual), apart,
                may_coincide ? "" : "from ", listed(arena, others));
}

/* Arrays that have the same partners, themselves included, are all apart from each other. */
static void explain_pairs(NamedPairs pairs, bool may_coincide, Explanation *out) {
  Arena *arena = out->arena;
  while (pairs.count > 0) {
    Strings all = partners(arena, pairs, pairs.items[0].written), mutual = {0}, others = {0};
    FOR_EACH(name, all)
      PUSH(arena, *(are_same_set(all, partners(arena, pairs, name)) ? &mutual : &others), name);
    explain_guard(out, separation(arena, mutual, others, may_coincide));
    NamedPairs rest = {0};
    FOR_EACH(pair, pairs)
      if (!strings_contain(mutual, pair.written) && !strings_contain(mutual, pair.other))
        PUSH(arena, rest, pair);
    pairs = rest;
  }
}

/* One name may stand for several arrays, such as the members of a struct that is copied whole. */
static void explain_overlaps(const Guards *guards, bool may_coincide, Explanation *out) {
  NamedPairs pairs = {0};
  FOR_EACH(overlap, guards->overlaps) {
    NamedPair pair = {operand_title(out->arena, overlap.written), operand_title(out->arena, overlap.other)};
    if (same(pair.written, pair.other))
      explain_guard(out, format(out->arena, "the different uses of %s do not overlap", pair.written));
    else if (overlap.may_coincide == may_coincide)
      PUSH(out->arena, pairs, pair);
  }
  explain_pairs(pairs, may_coincide, out);
}

static const char *undo_text(Arena *arena, UndoneArray undone, const char *occasion) {
  const char *name = undone.array->name;
  if (undone.undo == UNDO_IMPOSSIBLE)
    return format(arena, "stores to %s could not be taken back, so the original loop always runs", name);
  return undone.undo == UNDO_SPANS ? format(arena, "%s is put back if %s", name, occasion)
                                   : format(arena, "stores to %s are dropped if %s", name, occasion);
}

void explain_guards(const Launch *launch, Explanation *out) {
  const Guards *guards = &launch->nest->guards;
  Arena *arena = out->arena;
  FOR_EACH(reason, guards->conditions) explain_guard(out, reason);
  if (guards->ranges.count > 0) explain_guard(out, "computed indices do not wrap around");
  FOR_EACH(array, guards->inspected) {
    static const char *const findings[] = {[INSPECT_EXTENT] = "the extent of",
                                           [INSPECT_DISJOINT] = "that no two iterations meet in",
                                           [INSPECT_SCRATCH] = "that each iteration writes what it reads of"};
    explain_guard(out, format(arena, "an inspector finds %s %s", findings[array->inspection], array->name));
  }
  FOR_EACH(array, guards->watched)
    explain_guard(out, format(arena, "each read of %s is checked against what the loop writes", array->name));
  if (launch->lookahead)
    explain_guard(out, format(arena, "a look at the data, in %s, finds no error path taken",
                              launch->nest->outlives_stops ? "order" : "parallel"));
  const char *occasion = guards->may_lose_update ? "an update outside a reduced section hits another array"
                         : guards->watched.count > 0 ? "the kernel stops"
                                                     : "an error path is taken";
  FOR_EACH(undone, launch->undos) explain_guard(out, undo_text(arena, undone, occasion));
  FOR_EACH(array, guards->arrays) {
    if (array->inspection && !array->is_bounded) continue;
    if (array->needs_element_each)
      explain_guard(out, format(arena, "%s has an element for each iteration", array->name));
    if (array->is_probed)
      explain_guard(out, format(arena, "%s can be read beyond where the result is settled", array->name));
    if (array->is_written && array->level > 0)
      explain_guard(out, format(arena, "the rows of %s are distinct", array->name));
    if (array->is_written && array->dimensions.count > array->level + 1)
      explain_guard(out, format(arena, "subscripts of %s stay within their pitch", array->name));
  }
  explain_overlaps(guards, false, out);
  explain_overlaps(guards, true, out);
}
