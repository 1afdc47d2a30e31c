/* The attributes that are known. Any other keeps the code that depends on what it is attached to. */
#include "front/marks.h"

static const struct {
  AttributeKind kind;
  const char *names;
} known[] = {
    /* Promises, and hints to the optimiser. Code that ignores them computes the same. */
    {ATTRIBUTE_HARMLESS,
     "nothrow leaf nonnull const pure malloc access alloc_size alloc_align always_inline artificial assume "
     "assume_aligned align_value callback code_align cold convergent expected_throw flatten gnu_inline hot "
     "likely unlikely minsize min_vector_width no_icf noclone noduplicate noescape noinline noipa nomerge "
     "nonnull_if_nonzero noreturn _Noreturn not_tail_called reproducible returns_nonnull simd "
     "strict_flex_array uninitialized unsequenced"},
    /* Messages and checkers. */
    {ATTRIBUTE_HARMLESS,
     "format format_arg warn_unused_result deprecated annotate analyzer_noreturn availability btf_decl_tag "
     "btf_type_tag counted_by designated_init diagnose_as_builtin diagnose_if enum_extensibility error "
     "fallthrough fd_arg fd_arg_read fd_arg_write flag_enum maybe_unused nodebug nodiscard noderef nonstring "
     "null_terminated_string_arg ownership_holds ownership_returns ownership_takes sentinel suppress "
     "tainted_args unavailable unused warn_if_not_aligned warn_unused warning argument_with_type_tag "
     "pointer_with_type_tag type_tag_for_datatype capability lockable guarded_by pt_guarded_by "
     "acquire_capability release_capability requires_capability locks_excluded no_thread_safety_analysis"},
    /* Linking, start-up and hardening. */
    {ATTRIBUTE_HARMLESS,
     "visibility constructor destructor cdecl cf_check externally_visible force_align_arg_pointer "
     "function_return indirect_branch no_instrument_function no_profile_instrument_function no_reorder "
     "no_split_stack no_stack_limit no_stack_protector nocf_check nocommon noplt patchable_function_entry "
     "retain stack_protect symver sysv_abi tls_model used zero_call_used_regs"},
    /* libclang shows their effect. */
    {ATTRIBUTE_HARMLESS, "mode vector_size ext_vector_type neon_vector_type neon_polyvector_type cleanup "
                         "overloadable enable_if pass_object_size pass_dynamic_object_size"},
    {ATTRIBUTE_LAYOUT, "aligned packed"},
    {ATTRIBUTE_OPTIONS,
     "target target_clones target_version cpu_specific optimize optnone no_builtin no_sanitize "
     "no_sanitize_address no_address_safety_analysis no_sanitize_thread no_sanitize_memory "
     "no_sanitize_undefined no_sanitize_coverage disable_sanitizer_instrumentation"},
    {ATTRIBUTE_ACCESS, "may_alias transparent_union"},
    {ATTRIBUTE_WEAK, "weak weak_import"},
    {ATTRIBUTE_ALIAS, "alias weakref ifunc"},
    {ATTRIBUTE_PLACEMENT, "section common"},
};

const char *attribute_name(Arena *arena, const char *spelling) {
  size_t length = strlen(spelling);
  return length > 4 && starts_with(spelling, "__") && ends_with(spelling, "__")
             ? arena_strndup(arena, spelling + 2, length - 4)
             : spelling;
}

AttributeKind attribute_kind(const char *name) {
  for (int i = 0; i < COUNT_OF(known); i++)
    if (word_in(name, known[i].names)) return known[i].kind;
  return ATTRIBUTE_UNKNOWN;
}
