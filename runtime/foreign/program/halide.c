/* Calls a Halide pipeline. Its metadata say what it takes, and its parallel loops run on the program's
 * threads. */
#include "binding.h"

#include <HalideRuntime.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ARGUMENTS = 128, MOST_AXES = 512 };

/* One for each variant, and then zeros. */
extern const struct pipeline {
  int (*run)(void **arguments);
  const struct halide_filter_metadata_t *(*metadata)(void);
  int *binding; /* for each of its arguments, the C parameter */
} pipelines[];

typedef struct halide_filter_argument_t argument;

/* Halide's user context, its first argument. */
typedef struct {
  sharer *share;
  int has_failed;
  char message[900];
} context;

void halide_error(void *user_context, const char *message) {
  context *call = user_context;
  if (!call)
    fprintf(stderr, "%s\n", message);
  else if (!__atomic_exchange_n(&call->has_failed, 1, __ATOMIC_RELAXED))
    snprintf(call->message, sizeof call->message, "%.*s", (int)strcspn(message, "\n"), message);
}

typedef struct {
  context *call;
  halide_task_t task;
  uint8_t *closure;
  long next, end;
  int status;
} parallel_loop;

static void run_iterations(void *state, int thread, int team) {
  parallel_loop *loop = state;
  (void)thread;
  (void)team;
  for (long i; (i = __atomic_fetch_add(&loop->next, 1, __ATOMIC_RELAXED)) < loop->end;) {
    int status = loop->task(loop->call, (int)i, loop->closure);
    if (status) __atomic_store_n(&loop->status, status, __ATOMIC_RELAXED);
  }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Halide declares it */
int halide_do_par_for(void *user_context, halide_task_t task, int min, int size, uint8_t *closure) {
  parallel_loop loop = {user_context, task, closure, min, (long)min + size, 0};
  loop.call->share(run_iterations, &loop, size);
  return loop.status;
}

static struct halide_type_t halide_type(int type) {
  static const char codes[] = "bhilBHIL??fd";
  const char *at = strchr(codes, type);
  struct halide_type_t result = {halide_type_handle, 64, 1};
  if (!at) return result;
  result.code = at - codes < 4 ? halide_type_int : at - codes < 10 ? halide_type_uint : halide_type_float;
  result.bits = (uint8_t)(type == '?' ? 1 : 8 << (at - codes) % 4);
  return result;
}

static int is_buffer(const argument *wanted) { return wanted->kind != halide_argument_kind_input_scalar; }
static int is_output(const argument *wanted) { return wanted->kind == halide_argument_kind_output_buffer; }

/* By its name, else the first of its kind: at first no extent for a scalar, and a const array for an input.
 */
static int suits(const argument *wanted, const parameter *given, int round) {
  if (is_buffer(wanted) != (given->how != BY_VALUE)) return 0;
  if (round == 0) return strcmp(wanted->name, given->name) == 0;
  if (is_buffer(wanted) && given->is_extent) return 0;
  if (is_output(wanted)) return round == 2 && !given->is_const;
  return round == 2 || (is_buffer(wanted) ? given->is_const : !given->is_extent);
}

static const char *check_pair(const argument *wanted, const parameter *given) {
  static const char *const kinds[] = {"int", "uint", "float", "handle", "bfloat"};
  struct halide_type_t type = halide_type(given->type);
  if (!is_buffer(wanted))
    return (type.code == halide_type_handle && given->type != 'g') ==
                   (wanted->type.code == halide_type_handle)
               ? NULL
               : failure("'%s' is %s, which does not fit the generator's '%s'", given->name,
                         type_name(given->type), wanted->name);
  if (is_output(wanted) && given->is_const)
    return failure("'%s' is an output of the generator, but only an input in C", given->name);
  if (wanted->dimensions != given->rank)
    return failure("the generator's '%s' has %d dimensions, but '%s' has %d; declare it as in "
                   "'float %s[height][width]', or give its section",
                   wanted->name, wanted->dimensions, given->name, given->rank, given->name);
  if (type.code == wanted->type.code && type.bits == wanted->type.bits) return NULL;
  return failure("the generator's '%s' holds %s%d, but '%s' holds %s", wanted->name, kinds[wanted->type.code],
                 wanted->type.bits, given->name, type_name(given->type));
}

static void match(const struct halide_filter_metadata_t *metadata, int *binding, char *is_taken) {
  for (int round = 0; round < 3; round++)
    for (int a = 1; a < metadata->num_arguments; a++) {
      if (round == 0) binding[a] = -1;
      for (int p = 0; binding[a] < 0 && parameters[p].name; p++) {
        if (is_taken[p] || !suits(&metadata->arguments[a], &parameters[p], round)) continue;
        binding[a] = p;
        is_taken[p] = 1;
      }
    }
}

static const char *bind(const struct pipeline *pipeline) {
  const struct halide_filter_metadata_t *metadata = pipeline->metadata();
  char is_taken[MOST_ARGUMENTS] = {0};
  int axes = 0;
  for (int p = 0; parameters[p].name; p++) axes += parameters[p].rank;
  if (metadata->num_arguments > MOST_ARGUMENTS || parameter_count() > MOST_ARGUMENTS || axes > MOST_AXES)
    return "it has too many arguments";
  match(metadata, pipeline->binding, is_taken);
  for (int a = 1; a < metadata->num_arguments; a++) {
    const argument *wanted = &metadata->arguments[a];
    const char *misfit = pipeline->binding[a] < 0
                             ? failure("no parameter fits the generator's '%s'", wanted->name)
                             : check_pair(wanted, &parameters[pipeline->binding[a]]);
    if (misfit) return misfit;
  }
  for (int p = 0; parameters[p].name; p++)
    if (!is_taken[p] && parameters[p].how != BY_VALUE && !parameters[p].is_extent)
      return failure("the generator has no buffer for '%s'", parameters[p].name);
  return NULL;
}

const char *check_kernel(void) {
  const char *misfit = NULL;
  for (const struct pipeline *each = pipelines; each->run && !misfit; each++) misfit = bind(each);
  return misfit;
}

static void bind_all(void) { check_kernel(); }

static void convert(const void *from, int type, struct halide_type_t wanted,
                    struct halide_scalar_value_t *to) {
  long double value = value_at(from, type);
  uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
  if (wanted.code == halide_type_handle)
    memcpy(to, from, sizeof(void *));
  else if (wanted.code == halide_type_float && wanted.bits == 32)
    to->u.f32 = (float)value;
  else if (wanted.code == halide_type_float)
    to->u.f64 = (double)value;
  else
    to->u.u64 = wanted.bits == 1 ? value != 0 : bits; /* the narrower members start at its low byte */
}

/* Halide's first dimension is C's last, and its coordinates are C's subscripts. Returns whether they fit. */
static int describe(halide_buffer_t *buffer, const axis *axes) {
  long size = (buffer->type.bits + 7) / 8;
  for (int d = 0; d < buffer->dimensions; d++) {
    axis own = axes[buffer->dimensions - 1 - d];
    halide_dimension_t dimension = {(int32_t)own.first, (int32_t)own.count, (int32_t)(own.stride / size), 0};
    if (dimension.min != own.first || dimension.extent != own.count || dimension.stride != own.stride / size)
      return 0;
    buffer->dim[d] = dimension;
  }
  return 1;
}

const char *run_kernel(int variant, void *const *data, const axis *axes, const char *types, sharer *share) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const struct halide_filter_metadata_t *metadata = pipelines[variant].metadata();
  halide_buffer_t buffers[MOST_ARGUMENTS];
  halide_dimension_t dimensions[MOST_AXES], *unused = dimensions;
  struct halide_scalar_value_t values[MOST_ARGUMENTS];
  context call = {share, 0, ""}, *user_context = &call;
  void *arguments[MOST_ARGUMENTS] = {(void *)&user_context};
  int has_output = 0;
  pthread_once(&once, bind_all);
  for (int a = 1; a < metadata->num_arguments; a++) {
    const argument *wanted = &metadata->arguments[a];
    int p = pipelines[variant].binding[a];
    arguments[a] = is_buffer(wanted) ? (void *)&buffers[a] : (void *)&values[a];
    if (!is_buffer(wanted)) {
      convert(data[p], types[p], wanted->type, &values[a]);
      continue;
    }
    buffers[a] = (halide_buffer_t){.host = start_of(p, data, axes),
                                   .type = halide_type(types[p]),
                                   .dimensions = wanted->dimensions,
                                   .dim = unused};
    unused += wanted->dimensions;
    has_output |= is_output(wanted) && elements_of(p, axes) > 0;
    if (!describe(&buffers[a], axes_of(p, axes)))
      return failure("the extents of '%s' do not fit Halide's 32 bits", parameters[p].name);
  }
  int status = has_output ? pipelines[variant].run(arguments) : 0;
  if (status == 0) return NULL;
  return call.has_failed ? failure("%s", call.message) : failure("Halide's error %d", status);
}
