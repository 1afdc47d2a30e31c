#include "ir/effects.h"

#include "base/text.h"
#include "ir/walk.h"

static const LibraryFunction *library_callee(const Node *node) {
  const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
  return callee ? callee->library : NULL;
}

/* The position of the first argument that has this code in the signature, or 0. */
static int position_of_code(const Node *call, char code) {
  const LibraryFunction *library = library_callee(call);
  const char *found = library ? strchr(library->signature + 1, code) : NULL;
  return found && found - library->signature < call->kids.count ? (int)(found - library->signature) : 0;
}

static bool has_conversion(const char *format, char conversion) {
  for (const char *at = format; (at = strchr(at, '%')); at += *at != '\0') {
    at += 1 + strspn(at + 1, "0123456789$#-+ '.*IhlqLjzZt");
    if (*at == conversion) return true;
  }
  return false;
}

/* A format that is no literal may hold any. */
static bool format_may_have(const Node *call, char conversion) {
  int position = position_of_code(call, CODE_FORMAT);
  const Node *format = position ? node_without_casts(KID(call, position)) : NULL;
  return format && (format->kind != NODE_LITERAL || has_conversion(format->text, conversion));
}

/* erand48 and its kin keep three shorts. */
int generator_state_bytes(const Node *call) {
  return same(node_callee(call)->name, "rand_r") ? sizeof(unsigned) : 3 * sizeof(short);
}

static ArgumentUse library_argument_use(const Node *call, const char *signature, int position) {
  if (position >= (int)strlen(signature)) {
    bool only_prints = position_of_code(call, CODE_FORMAT) && !format_may_have(call, 'n');
    return (ArgumentUse){only_prints ? ARGUMENT_READ : ARGUMENT_WRITTEN};
  }
  switch (signature[position]) {
  case CODE_FORMAT:
  case CODE_READS: return (ArgumentUse){ARGUMENT_READ};
  case CODE_WRITES: return (ArgumentUse){ARGUMENT_WRITTEN};
  case CODE_SETS_ELEMENT: return (ArgumentUse){ARGUMENT_WRITTEN, EXTENT_ELEMENT};
  case CODE_STATE: return (ArgumentUse){ARGUMENT_WRITTEN, EXTENT_STATE};
  case CODE_READS_BYTES: return (ArgumentUse){ARGUMENT_READ, EXTENT_LENGTH};
  case CODE_WRITES_BYTES: return (ArgumentUse){ARGUMENT_WRITTEN, EXTENT_LENGTH};
  default: return (ArgumentUse){ARGUMENT_UNUSED};
  }
}

/* A null pointer or a string literal. */
static bool leads_to_no_data(Node *argument) {
  const Node *bare = node_without_casts(argument);
  return bare->kind == NODE_LITERAL ? bare->text[0] == '"' : bare->kind == NODE_INTEGER && bare->value == 0;
}

ArgumentUse argument_use(const Node *call, int position) {
  Node *argument = KID(call, position);
  const Function *callee = node_callee(call);
  if (argument->type->kind != TYPE_POINTER || leads_to_no_data(argument))
    return (ArgumentUse){ARGUMENT_UNUSED};
  if (callee && callee->library) return library_argument_use(call, callee->library->signature, position);
  Effects effects = callee ? callee->effects : EFFECTS_OF_UNKNOWN;
  if (callee && !callee->body && position <= 64 && (callee->const_parameters >> (position - 1) & 1))
    effects &= ~(Effects)EFFECT_WRITES_ARGUMENTS;
  return (ArgumentUse){effects & EFFECT_WRITES_ARGUMENTS  ? ARGUMENT_WRITTEN
                       : effects & EFFECT_READS_ARGUMENTS ? ARGUMENT_READ
                                                          : ARGUMENT_UNUSED};
}

Node *call_stream(const Node *call) {
  int position = position_of_code(call, CODE_STREAM);
  return position ? KID(call, position) : NULL;
}

/* fmemopen and its kin make streams that read and write the program's own memory. */
static bool may_use_memory_stream(const Node *call) {
  const Node *stream = call_stream(call) ? node_without_casts(call_stream(call)) : NULL;
  return stream && !(stream->var && stream->var->is_file_stream);
}

/* Users mark functions const that only look at what they are given, and at what that leads to. */
static bool passes_pointers_in_memory(const Node *call) {
  for (int i = 1; i < call->kids.count; i++) {
    const Type *type = KID(call, i)->type;
    if (type->kind == TYPE_POINTER && leads_to_no_data(KID(call, i))) continue;
    if (type->kind == TYPE_POINTER) type = type_fixed_element(type->base);
    if (type_holds_pointer(type) || type->kind == TYPE_VOID || (type->kind == TYPE_RECORD && type->size <= 0))
      return true;
  }
  return false;
}

/* It gets pointers into the arrays that the call has for arguments. */
static Effects comparator_effects(const Node *call) {
  int position = position_of_code(call, CODE_COMPARATOR);
  Node *comparator = position ? node_without_casts(KID(call, position)) : NULL;
  if (!comparator) return 0;
  if (comparator->kind == NODE_ADDRESS) comparator = KID(comparator, 0);
  if (comparator->kind != NODE_FUNCTION) return EFFECTS_OF_UNKNOWN;
  Effects effects = comparator->function->effects;
  return effects & EFFECT_WRITES_ARGUMENTS ? effects | EFFECTS_ON_MEMORY : effects;
}

Effects call_effects(const Node *call) {
  const Function *callee = node_callee(call);
  if (!callee) return EFFECTS_OF_UNKNOWN;
  Effects effects = (callee->effects | comparator_effects(call)) & ~EFFECTS_ON_ARGUMENTS;
  for (int i = 1; i < call->kids.count; i++) {
    ArgumentAccess access = argument_use(call, i).access;
    if (access != ARGUMENT_UNUSED)
      effects |= access == ARGUMENT_READ ? EFFECT_READS_ARGUMENTS : EFFECTS_ON_ARGUMENTS;
  }
  if (may_use_memory_stream(call)) effects |= EFFECTS_ON_MEMORY;
  if (format_may_have(call, 'm')) effects |= EFFECT_USES_ERRNO;
  if ((effects & EFFECT_UNSEEN) && passes_pointers_in_memory(call)) effects |= EFFECT_READS_MEMORY;
  return effects;
}

bool call_keeps_to(const Node *node, Effects allowed) {
  return node->kind == NODE_CALL && !(call_effects(node) & ~allowed);
}

bool is_library_math(const Function *function) {
  return function && function->library && !(function->effects & ~EFFECTS_OF_MATH);
}

static bool has_signature(const Node *node, const char *signature) {
  return library_callee(node) && same(library_callee(node)->signature, signature) &&
         node->kids.count == (int)strlen(signature);
}

bool call_copies_bytes(const Node *node) { return has_signature(node, SIGNATURE_OF_COPY); }

bool call_fills_bytes(const Node *node) { return has_signature(node, SIGNATURE_OF_FILL); }

bool has_known_extents(const Node *call) {
  if (call_copies_bytes(call) || call_fills_bytes(call)) return true;
  const LibraryFunction *library = library_callee(call);
  return library && strchr(library->signature, CODE_SETS_ELEMENT) &&
         call_keeps_to(call, EFFECTS_OF_MATH | EFFECTS_ON_ARGUMENTS);
}

bool call_allocates(const Node *node) {
  return library_callee(node) && word_in(node_callee(node)->name, "malloc calloc aligned_alloc");
}

bool call_frees(const Node *node) {
  return library_callee(node) && same(node_callee(node)->name, "free") && node->kids.count == 2;
}

bool call_is_reentrant(const Node *call) {
  const LibraryFunction *library = library_callee(call);
  if (!library || call->kids.count < (int)strlen(library->signature)) return false;
  return call_allocates(call) || call_frees(call) ||
         (call_keeps_to(call, EFFECT_SETS_ERRNO | EFFECTS_ON_ARGUMENTS) &&
          (!call_keeps_to(call, EFFECTS_OF_PURE) || position_of_code(call, CODE_COMPARATOR)));
}

bool has_known_body(const Function *function) {
  return function && function->body && !function->problem && !function->is_weak;
}

const char *effects_text(Arena *arena, Effects effects) {
  static const char *const names[] = {"reads arguments",
                                      "writes arguments",
                                      "reads memory",
                                      "writes memory",
                                      "input or output",
                                      "hidden state",
                                      "reads a clock",
                                      "allocates",
                                      "ends the program",
                                      "sets errno",
                                      "sets signgam",
                                      "uses errno",
                                      "uses fenv",
                                      "uses its thread",
                                      "uses its caller's frame",
                                      "launches",
                                      "unseen"};
  Strings found = {0};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (effects >> i & 1) PUSH(arena, found, names[i]);
  return found.count > 0 ? join(arena, found, ", ") : "none";
}
