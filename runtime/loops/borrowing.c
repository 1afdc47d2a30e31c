/* Memory for one call of a leaf. A thread keeps the last block, since fresh pages cost as much as a panel. */
#include "loops.h"

enum { LINE = 64 };

/* Stands just before the memory. */
typedef struct {
  void *block;
  pragmacc_int bytes;
} loan;

void *pragmacc_borrow(pragmacc_int bytes) {
  PRAGMACC_PARK(ticket, 0);
  loan *spare = pragmacc_kept.spare;
  char *block;
  if (bytes <= 0 || bytes >= PRAGMACC_LARGEST) return 0;
  pragmacc_kept.spare = 0;
  if (spare && spare[-1].bytes >= bytes) return spare;
  if (spare) pragmacc_free_kept(spare[-1].block);
  if (!(block = pragmacc_keep(bytes + 2L * LINE))) return 0;
  spare = (loan *)(block + 2L * LINE - (pragmacc_int)block % LINE);
  spare[-1].block = block;
  spare[-1].bytes = bytes;
  return spare;
}

void pragmacc_give_back(void *memory) {
  loan *own = memory;
  if (own && (pragmacc_kept.spare || own[-1].bytes > PRAGMACC_MOST_BORROWED))
    pragmacc_free_kept(own[-1].block);
  else if (own)
    pragmacc_kept.spare = own;
}
