/* Lists of the handles that are live, and of work that waits. */
#include <stdlib.h>
#include <string.h>

#include "standin.h"

void *standin_zeroed(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) standin_fault("the host has no memory left");
  return memory;
}

void *standin_new_handle(Handle **list, size_t bytes) {
  Handle *handle = standin_zeroed(bytes);
  *handle = (Handle){*list, standin_device};
  return *list = handle;
}

bool standin_is_live(const Handle *list, const void *handle) {
  while (list && list != handle) list = list->next;
  return list != NULL;
}

bool standin_unlink(Handle **list, const void *handle) {
  while (*list && *list != handle) list = &(*list)->next;
  if (!*list) return false;
  *list = (*list)->next;
  return true;
}

void standin_append_work(WorkList *list, Job *job, const void *data, size_t bytes) {
  Work *work = standin_zeroed(sizeof *work + bytes);
  *work = (Work){.job = job, .device = standin_device, .bytes = bytes};
  memcpy(work->data, data, bytes);
  *(list->first ? &list->last->next : &list->first) = work;
  list->last = work;
}

void standin_run_first(WorkList *list) {
  Work *work = list->first;
  int hosts_device = standin_device;
  list->first = work->next;
  standin_device = work->device;
  work->job(work->data);
  standin_device = hosts_device;
  free(work);
}
