/* Calls the element kernel that FFCx has written. The prototype has UFCx's six parameters, or only those that
 * the form uses, in the same order. */
#include "binding.h"

#include <stddef.h>

enum { TENSOR, COEFFICIENTS, CONSTANTS, COORDINATES, FACETS, PERMUTATIONS, ROLES };

/* From compile_form.py: how many elements each role has, and their types. */
extern const long form_sizes[ROLES];
extern const char form_types[ROLES + 1];
void tabulate_form(void *const roles[ROLES]);

static const char *const role_names[] = {"the element tensor",
                                         "the coefficients",
                                         "the constants",
                                         "the coordinates (three for each node)",
                                         "the facet's local number",
                                         "the quadrature permutations"};

static int is_given(int role) { return form_sizes[role] > 0 || parameter_count() == ROLES; }

static const char *check_role(int role, const parameter *given, int type, long elements) {
  if (form_sizes[role] == 0) return NULL;
  if (type != form_types[role])
    return failure("'%s' stands for %s, so it must hold %s, not %s", given->name, role_names[role],
                   type_name(form_types[role]), type_name(type));
  if (role == TENSOR && (given->is_const || given->how == BY_VALUE))
    return failure("'%s' stands for %s, so it must be an array that is not const", given->name,
                   role_names[role]);
  if (elements > 0 && elements < form_sizes[role])
    return failure("'%s' stands for %s, so it must have %ld elements, not %ld", given->name, role_names[role],
                   form_sizes[role], elements);
  return NULL;
}

static const char *wrong_count(void) {
  const char *names[ROLES], *commas[ROLES];
  for (int role = 0; role < ROLES; role++) {
    names[role] = form_sizes[role] ? role_names[role] : "";
    commas[role] = form_sizes[role] && role > 0 ? ", " : "";
  }
  return failure("the prototype has %d parameters, but the form takes %s%s%s%s%s%s%s%s%s%s%s",
                 parameter_count(), names[0], commas[1], names[1], commas[2], names[2], commas[3], names[3],
                 commas[4], names[4], commas[5], names[5]);
}

const char *check_kernel(void) {
  const parameter *given = parameters;
  int wanted = 0;
  for (int role = 0; role < ROLES; role++) wanted += is_given(role);
  if (wanted != parameter_count()) return wrong_count();
  for (int role = 0; role < ROLES; role++) {
    if (!is_given(role)) continue;
    const char *misfit = check_role(role, given, given->type, given->how == BY_VALUE ? 1 : given->elements);
    if (misfit) return misfit;
    given++;
  }
  return NULL;
}

const char *run_kernel(int variant, void *const *data, const axis *axes, const char *types, sharer *share) {
  void *roles[ROLES] = {0};
  int has_all = parameter_count() == ROLES;
  (void)variant;
  (void)share;
  for (int role = 0, p = 0; role < ROLES; role++) {
    if (!has_all && form_sizes[role] == 0) continue;
    const char *misfit =
        check_role(role, &parameters[p], types[p], parameters[p].rank ? elements_of(p, axes) : 0);
    if (misfit) return misfit;
    roles[role] = start_of(p++, data, axes);
  }
  tabulate_form(roles);
  return NULL;
}
