/* Graphs, made by capturing one stream. Each keeps its own copy of the work, with the kernels' arguments. */
#include <stdlib.h>

#include "standin.h"

typedef struct CUgraph_st {
  Handle handle;
  WorkList work;
} Graph;

static Handle *graphs, *executables;
static PER_HOST_THREAD Graph *capturing;

void standin_forbid_in_capture(const char *action) {
  if (capturing) standin_fault("the host %s while it captures a graph", action);
}

static cudaError_t begin_capture(cudaStream_t stream) {
  WorkList **capture = standin_capture_of(stream);
  if (!capture || *capture || capturing) return cudaErrorStreamCaptureUnsupported;
  capturing = standin_new_handle(&graphs, sizeof *capturing);
  *capture = &capturing->work;
  return cudaSuccess;
}

/* The capture ends even if the call fails. */
static void end_capture(cudaStream_t stream, cudaGraph_t *graph) {
  WorkList **capture = standin_capture_of(stream);
  if (!capture || !capturing || *capture != &capturing->work)
    standin_fault("no capture has begun in that stream");
  *graph = capturing;
  *capture = NULL;
  capturing = NULL;
}

static cudaError_t instantiate(cudaGraphExec_t *executable, cudaGraph_t graph) {
  if (!standin_is_live(graphs, graph)) return cudaErrorInvalidValue;
  Graph *copy = standin_new_handle(&executables, sizeof *copy);
  for (const Work *each = graph->work.first; each; each = each->next)
    standin_append_work(&copy->work, each->job, each->data, each->bytes);
  *executable = (cudaGraphExec_t)copy;
  return cudaSuccess;
}

static cudaError_t launch(const Graph *graph, cudaStream_t stream) {
  if (!standin_is_live(executables, graph) || !standin_is_stream(stream)) return cudaErrorInvalidValue;
  int nodes = 0;
  for (const Work *each = graph->work.first; each; each = each->next, nodes++)
    standin_enqueue(stream, each->job, each->data, each->bytes);
  standin_detail("nodes=%d", nodes);
  return cudaSuccess;
}

static cudaError_t destroy(Handle **list, Graph *graph) {
  if (!standin_unlink(list, graph)) return cudaErrorInvalidValue;
  for (Work *each = graph->work.first, *next; each; each = next) {
    next = each->next;
    free(each);
  }
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  (void)mode;
  API_CALL(__func__, begin_capture(stream));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  cudaError_t early = standin_enter(__func__);
  end_capture(stream, graph);
  return standin_leave(__func__, early);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  API_CALL(__func__, flags ? cudaErrorInvalidValue : instantiate(executable, graph));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  API_CALL(__func__, launch((Graph *)executable, stream));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { API_CALL(__func__, destroy(&graphs, graph)); }

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  API_CALL(__func__, destroy(&executables, (Graph *)executable));
}
