/* Between the runtime, which knows no MPI, and the one file that is compiled against the user's. */
#ifndef PRAGMACC_NETWORK_H
#define PRAGMACC_NETWORK_H

enum { PRAGMACC_EVENT_TAG = 1, PRAGMACC_DATA_TAG };
enum { PRAGMACC_HOST_NAME = 128 };

/* An address that means the same in each rank's copy of the program. */
typedef struct {
  long module, offset;
} pragmacc_name;

/* Brings all data to the host and ends the other ranks. Returns 0 if a loop is under way: on this thread, or
 * on another for longer than a moment unless `is_patient`. */
typedef int pragmacc_stopper(int is_patient);

/* Folds the record of some ranks into that of the ranks after them. */
typedef void pragmacc_record_merger(const void *lower, void *upper);

typedef struct pragmacc_network {
  /* Returns the number of ranks, or 0 if no launcher has started the program. */
  int (*start)(int *rank, pragmacc_stopper *stop);
  void (*finish)(void);
  void (*host_name)(char *name);

  /* A layout stands for `count` ranges of memory, each a first address and an end. Two layouts match if they
   * have as many bytes. */
  struct pragmacc_layout_of_message *(*describe)(const long *ranges, long count);
  void (*forget)(struct pragmacc_layout_of_message *layout);
  /* These two start a transfer, and the third waits for all. */
  void (*post)(const struct pragmacc_layout_of_message *layout, int sends, int peer);
  void (*post_event)(void *event, long bytes, int sends, int peer);
  void (*wait)(void);
  /* Waits for the next event from the peer, and returns its bytes. */
  long (*probe)(int peer);

  /* The collectives. `trade` sends each rank so many words, and returns what it gets, for the caller to free.
   */
  void (*all_gather)(const void *own, long bytes, void *all);
  long *(*trade)(const long *sent, const int *sent_words, int *received_words);
  void (*reduce)(const void *own, void *result, long bytes, pragmacc_record_merger *merge);

  /* Returns 0 for an address in a library that was loaded after the start. */
  int (*name_of)(long address, pragmacc_name *name);
  long (*address_of)(pragmacc_name name);
} pragmacc_network;

#endif
