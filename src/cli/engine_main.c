/* pragmacc-engine, which the driver starts for each file that may hold annotations. */
#include "driver/driver.h"
#include "driver/words.h"
#include "port/port.h"
#include "rewrite/rewrite.h"
#include "suggest/suggest.h"

#include <pthread.h>
#include <signal.h>

enum { STATUS_BAD_LINE = 2 };

/* The passes recurse over the user's expressions, and generated C nests deeply. */
static const size_t largest_stack = (size_t)512 << 20, smallest_stack = (size_t)16 << 20;

static int refuse_line(void) {
  CLI_ERROR("pragmacc-engine is a part of pragmacc; see 'pragmacc help'");
  return STATUS_BAD_LINE;
}

static int run_verb(Arena *arena, const char *verb, Strings words) {
  if (same(verb, "rewrite")) return rewrite_run(arena, words);
  if (same(verb, "port")) return port_run(arena, words);
  if (same(verb, "suggest")) return suggest_run(arena, words);
  if (!word_in(verb, "translate explain")) return refuse_line();
  Request request = {0};
  if (!engine_line_parse(arena, words, &request)) return STATUS_BAD_LINE;
  if (!request.compiler.count) PUSH(arena, request.compiler, "cc");
  if (same(verb, "translate"))
    return request.out_dir ? (int)engine_translate(arena, &request) : refuse_line();
  EngineStatus status = engine_explain(arena, &request);
  if (fflush(stdout) == 0 && !ferror(stdout)) return status == ENGINE_REFUSED;
  CLI_ERROR("cannot write to standard output");
  return 1;
}

typedef struct {
  Strings words; /* from the verb on */
  sigset_t mask; /* of the program as it started */
  int status;
} EngineCall;

static void *make_call(void *argument) {
  EngineCall *call = argument;
  pthread_sigmask(SIG_SETMASK, &call->mask, NULL);
  Arena *arena = arena_new();
  call->status = run_verb(arena, call->words.count ? call->words.items[0] : "", words_after(call->words, 1));
  arena_free(arena);
  return NULL;
}

static bool call_on_stack_of(size_t bytes, EngineCall *call) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t thread;
  bool started = pthread_attr_setstacksize(&attributes, bytes) == 0 &&
                 pthread_create(&thread, &attributes, make_call, call) == 0;
  pthread_attr_destroy(&attributes);
  if (started) pthread_join(thread, NULL);
  return started;
}

int main(int argc, char **argv) {
  EngineCall call = {words_after((Strings){(const char **)argv, argc}, 1)};
  /* Signals are for the thread that does the work. */
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &call.mask);
  for (size_t bytes = largest_stack; bytes >= smallest_stack; bytes /= 2)
    if (call_on_stack_of(bytes, &call)) return call.status;
  make_call(&call);
  return call.status;
}
