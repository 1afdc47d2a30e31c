#include "wrapper/plain_meaning.h"

#include "base/process.h"
#include "driver/engine_line.h"
#include "driver/words.h"
#include "front/front.h"

Annotations active_annotations(const Job *job, const JobSource *source) {
  Arena *arena = job->arena;
  const CcArgument *input = source->argument;
  if (input->input == INPUT_PREPROCESSED || source->unread_header) return source->annotations;
  Strings words = cc_line_parse_flags(arena, &job->textual_line);
  words_add(arena, &words, header_search_flags(arena));
  words_add(arena, &words, WORDS("-E", "-w", ANALYSING_FLAG, "-x", input->input == INPUT_C ? "c" : "c++"));
  words_add(arena, &words, job_source_flags(job, source));
  PUSH(arena, words, source->copy ? source->copy : input->value);
  Text output = {.arena = arena};
  return process_capture(job_command(job, words), &output) ? preprocessed_annotations(&output)
                                                           : source->annotations;
}
