/* Between the runtime, which knows no MPI, and the one file that is compiled against the user's. */
#ifndef PRAGMACC_NETWORK_H
#define PRAGMACC_NETWORK_H

enum { PRAGMACC_COMMANDS_TAG = 1, PRAGMACC_DATA_TAG, PRAGMACC_RESULTS_TAG };

/* An address that means the same in each rank's copy of the program. */
typedef struct {
  long module, offset;
} pragmacc_name;

/* Starts to send or receive `count` ranges, each a first address and an end, moved by `shift`. */
typedef void pragmacc_transfer(int peer, int tag, const long *ranges, long count, long shift);

/* Brings all data to the host and ends the other ranks. Returns 0 if a loop is under way: on this thread, or
 * on another for longer than a moment unless `is_patient`. */
typedef int pragmacc_stopper(int is_patient);

typedef struct pragmacc_network {
  /* Returns the number of ranks, or 0 if no launcher has started the program. */
  int (*start)(int *rank, pragmacc_stopper *stop);
  pragmacc_transfer *send, *receive;
  void (*wait)(void);
  /* Waits for the next commands from rank 0, and returns their bytes. */
  long (*probe)(void);
  void (*finish)(void);
  /* Returns 0 for an address in a library that was loaded after the start. */
  int (*name_of)(long address, pragmacc_name *name);
  long (*address_of)(pragmacc_name name);
} pragmacc_network;

#endif
