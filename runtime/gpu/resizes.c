/* Resizes a resident deferred array on the GPU, so that its elements do not pass through the host. */
#include "gpu.h"

#include <stddef.h>

static void copy_on_device(const pragmacc_layout *old, const pragmacc_layout *next, int dimension,
                           pragmacc_int from, pragmacc_int to) {
  pragmacc_int rows = pragmacc_min(old->extents[dimension], next->extents[dimension]), i;
  pragmacc_int from_pitch = pragmacc_pitch_of(old, dimension), to_pitch = pragmacc_pitch_of(next, dimension);
  int last_changed = pragmacc_last_changed(old, next);
  const char *error = NULL;
  if (last_changed <= dimension)
    error =
        pragmacc_device()->copy(to, 0, from, 0, rows * from_pitch, 1, PRAGMACC_ON_DEVICE, pragmacc_stream());
  else if (last_changed == dimension + 1 && pragmacc_max(from_pitch, to_pitch) < PRAGMACC_WIDEST_PITCH)
    error = pragmacc_device()->copy(to, to_pitch, from, from_pitch, pragmacc_min(from_pitch, to_pitch), rows,
                                    PRAGMACC_ON_DEVICE, pragmacc_stream());
  else
    for (i = 0; i < rows; i++)
      copy_on_device(old, next, dimension + 1, from + i * from_pitch, to + i * to_pitch);
  pragmacc_device_must("cannot resize an array on the GPU", error);
}

/* Returns zeroed memory for the new elements, once all the old ones are on the device; or NULL. */
static void *prepare_device(const pragmacc_layout *old, const pragmacc_layout *next, pragmacc_int *shift) {
  pragmacc_range range = pragmacc_layout_range(old);
  pragmacc_set all = pragmacc_set_of(&range);
  void *memory;
  if (pragmacc_bytes_not_on_host(range) == 0 || next->bytes == 0 ||
      !pragmacc_mirror_all(&range, 1, 0, shift) ||
      !(memory = pragmacc_device_allocate(next->bytes + PRAGMACC_DEVICE_ALIGNMENT)))
    return NULL;
  pragmacc_send_to_gpu(&all);
  pragmacc_device_did(
      "cannot clear memory on the GPU",
      pragmacc_device()->clear(memory, next->bytes + PRAGMACC_DEVICE_ALIGNMENT, pragmacc_stream()));
  if (pragmacc_device_works()) return memory;
  pragmacc_device_free(memory);
  return NULL;
}

static void finish_on_device(const pragmacc_layout *old, const pragmacc_layout *next, void *memory,
                             pragmacc_int old_shift) {
  pragmacc_range range = pragmacc_layout_range(next);
  pragmacc_set all = pragmacc_set_of(&range);
  copy_on_device(old, next, 0, (pragmacc_int)old->base + old_shift,
                 (pragmacc_int)memory + range.low % PRAGMACC_DEVICE_ALIGNMENT);
  pragmacc_drop(pragmacc_layout_range(old));
  pragmacc_adopt_mirror(pragmacc_layout_range(old), range, memory);
  pragmacc_add_set(&pragmacc_gpu_writes()->sure, &all);
  pragmacc_give_to_gpu(&all);
}

int pragmacc_resize_on_device(const pragmacc_layout *old, pragmacc_layout *next, pragmacc_growth *growth) {
  pragmacc_int shift = 0;
  void *memory = prepare_device(old, next, &shift);
  if (memory && (*growth = pragmacc_move_elements(old, next)) == PRAGMACC_GROWN)
    finish_on_device(old, next, memory, shift);
  return memory != NULL;
}
