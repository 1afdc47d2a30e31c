/* Private arrays of loops that wait in a queue. Each box has its own copies on the stack, except that with
 * the last iteration, which works on the originals and so leaves them as the serial loop does. */
#include "tiling.h"

enum { SCRATCH_ALIGNMENT = 64 };

/* To the queue, the original is the one element that the last iteration writes of an array of such. */
void pragmacc_describe_scratch(const pragmacc_launch *launch, pragmacc_int trips) {
  const pragmacc_private_row *row;
  PRAGMACC_EACH(row, launch->loop->pcc_privates) {
    pragmacc_array whole, near;
    pragmacc_describe(&near, &launch->loop->pcc_arrays.items[row->array], launch->values);
    pragmacc_measure(&near);
    if ((row->flags & PRAGMACC_DISCARD) || near.low >= near.high) continue;
    whole = (pragmacc_array){.base = near.low, .size = near.high - near.low, .rank = 1};
    whole.dimensions[0].stride = whole.size;
    near = whole;
    near.dimensions[0].low = near.dimensions[0].high = 1 - trips;
    near.dimensions[0].step = 1;
    pragmacc_add_access(launch->group, &whole, &near,
                        PRAGMACC_WRITTEN | (row->flags & PRAGMACC_NUMBERS ? PRAGMACC_FLOATS : 0), 0);
  }
}

pragmacc_int pragmacc_scratch_bytes(const pragmacc_launch *launch) {
  pragmacc_int bytes = 0;
  int i;
  for (i = 0; i < launch->private_count; i++)
    bytes += pragmacc_original_of(&launch->privates[i]).bytes + SCRATCH_ALIGNMENT;
  return bytes;
}

void pragmacc_note_scratch(const pragmacc_launch *launch, pragmacc_scratch *scratch) {
  int i;
  for (i = 0; i < launch->private_count; i++) {
    pragmacc_window original = pragmacc_original_of(&launch->privates[i]);
    scratch[i] =
        (pragmacc_scratch){original.low, original.bytes, launch->privates[i].flags & PRAGMACC_DISCARD};
  }
}

void pragmacc_open_scratch(const pragmacc_scratch *scratch, int count, int is_last, pragmacc_int room,
                           pragmacc_window *windows) {
  int i;
  for (i = 0; i < count; room += scratch[i++].bytes + SCRATCH_ALIGNMENT) {
    pragmacc_int shift = (room - scratch[i].low + SCRATCH_ALIGNMENT) & -(pragmacc_int)SCRATCH_ALIGNMENT;
    windows[i] = (pragmacc_window){is_last && !scratch[i].is_discarded ? 0 : shift, 0, scratch[i].low,
                                   scratch[i].bytes};
  }
}
