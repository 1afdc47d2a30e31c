/* pragmacc-engine, which the driver starts for each file that may hold annotations. */
#include "driver/engine_line.h"
#include "driver/messages.h"
#include "driver/words.h"
#include "rewrite/rewrite.h"
#include "suggest/suggest.h"

#include <pthread.h>
#include <stdio.h>

enum { STATUS_BAD_LINE = 2 };

/* The passes recurse over the user's expressions, and generated C nests deeply. */
static const size_t largest_stack = (size_t)512 << 20, smallest_stack = (size_t)16 << 20;

typedef struct {
  Arena *arena;
  Request request;
  bool explains;
  int (*run)(Arena *arena, Strings words); /* a verb that parses its own words, or NULL */
  Strings words;                           /* after the verb */
  int status;
} EngineCall;

static void *make_call(void *argument) {
  EngineCall *call = argument;
  call->status = call->run
                     ? call->run(call->arena, call->words)
                     : (int)(call->explains ? engine_explain : engine_translate)(call->arena, &call->request);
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

static void call_on_large_stack(EngineCall *call) {
  for (size_t bytes = largest_stack; bytes >= smallest_stack; bytes /= 2)
    if (call_on_stack_of(bytes, call)) return;
  make_call(call);
}

static bool parse_call(Strings words, EngineCall *call) {
  const char *verb = words.count ? words.items[0] : "";
  call->explains = same(verb, "explain");
  call->run = same(verb, "rewrite") ? rewrite_run : same(verb, "suggest") ? suggest_run : NULL;
  call->words = words_after(words, 1);
  if (call->run) return true;
  if (word_in(verb, "translate explain")) {
    if (!engine_line_parse(call->arena, call->words, &call->request)) return false;
    if (!call->request.compiler.count) PUSH(call->arena, call->request.compiler, "cc");
    if (call->explains || call->request.out_dir) return true;
  }
  CLI_ERROR("pragmacc-engine is a part of pragmacc; see 'pragmacc help'");
  return false;
}

static int run(Strings words, EngineCall *call) {
  if (!parse_call(words, call)) return STATUS_BAD_LINE;
  call_on_large_stack(call);
  if (!call->explains) return call->status;
  if (fflush(stdout) == 0 && !ferror(stdout)) return call->status == ENGINE_REFUSED;
  CLI_ERROR("cannot write to standard output");
  return 1;
}

int main(int argc, char **argv) {
  EngineCall call = {.arena = arena_new()};
  int status = run(words_after((Strings){(const char **)argv, argc}, 1), &call);
  arena_free(call.arena);
  return status;
}
