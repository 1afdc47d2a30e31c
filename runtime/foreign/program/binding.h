/* What the binding of every language shares. It is compiled for each kernel, apart from the user's code. */
#ifndef PRAGMACC_BINDING_H
#define PRAGMACC_BINDING_H

typedef enum { BY_VALUE, BOXED, ARRAY, TEXT } passing;

/* Types are coded as in Python's struct module; F and D are complex, P is a handle and v is void. */
typedef struct {
  const char *name; /* NULL for the result, which ends the list */
  int how, type, rank, is_const;
  int is_extent; /* of one of the arrays */
  long elements; /* 0 unless they are a constant */
} parameter;

extern const parameter parameters[];

typedef struct {
  long first, count, stride; /* the stride is in bytes */
} axis;

/* Runs `work` on up to `most` of the program's threads. */
typedef void sharer(void (*work)(void *state, int thread, int team), void *state, long most);

/* `data` and `types` have an entry for each parameter and the result, and `axes` one for each dimension of
 * each array. Types may differ from those in `parameters`, in a build with other macros. Returns NULL, or
 * what went wrong. */
const char *run_kernel(int variant, void *const *data, const axis *axes, const char *types, sharer *share);

/* Run when the kernel is built. Returns NULL, or why the prototype does not fit. */
const char *check_kernel(void);

/* binding.c. The text lasts until the thread's next failure. */
const char *failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *type_name(int type);
int parameter_count(void);
const axis *axes_of(int index, const axis *axes);
/* The first element of a section, and how many it has. */
void *start_of(int index, void *const *data, const axis *axes);
long elements_of(int index, const axis *axes);
/* Any arithmetic value; long double holds every integer exactly. */
long double value_at(const void *address, int type);

#endif
