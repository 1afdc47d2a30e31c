#include "base/files.h"
#include "base/process.h"
#include "driver/cc_line.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "front/front.h"

#include <errno.h>
#include <unistd.h>

bool read_build_commands(Arena *arena, const char *build_folder, CompileCommands *commands) {
  if (database_read(arena, build_folder, commands)) return true;
  CLI_ERROR("cannot read '%s/compile_commands.json'", build_folder);
  return false;
}

CompileCommands commands_for_source(Arena *arena, CompileCommands commands, const char *build_folder,
                                    const char *source) {
  CompileCommands own = {0};
  FOR_EACH(command, commands)
    if (same_file(command.source, source)) PUSH(arena, own, command);
  if (own.count == 0) CLI_ERROR("'%s/compile_commands.json' has no command for '%s'", build_folder, source);
  return own;
}

bool enter_build_folder(CompileCommand command) {
  if (chdir(command.folder) == 0) return true;
  CLI_ERROR("cannot enter '%s', where '%s' is compiled: %s", command.folder, command.source, strerror(errno));
  return false;
}

Strings parsing_command(Arena *arena, Strings words, Strings flags) {
  if (words.count > 0 && same(path_base(words.items[0]), "pragmacc")) words = words_after(words, 1);
  int launcher_count = launcher_word_count(arena, words);
  RealCompiler compiler;
  Strings all = {0}, command = {0};
  real_compiler_forget();
  if (!real_compiler_find(arena, "pragmacc", words_slice(words, 0, launcher_count), &compiler))
    return command;
  words_add(arena, &all, compiler.flags);
  words_add(arena, &all, words_expand_response_files(arena, words_after(words, launcher_count)));
  words_add(arena, &all, flags);
  CcLine line = cc_line_parse(arena, all, false);
  line = without_precompiled_headers(arena, &line, compiler.command);
  words_add(arena, &command, compiler.command);
  words_add(arena, &command, cc_line_parse_flags(arena, &line));
  return command;
}

bool source_compiles(Arena *arena, const char *source, Strings command) {
  Strings line = {0};
  words_add(arena, &line, WORDS("/bin/sh", "-c", "exec \"$@\" 2>&1", "sh"));
  words_add(arena, &line, command);
  words_add(arena, &line, WORDS("-fsyntax-only", "-w", ANALYSING_FLAG, "-x", "c", source));
  Text messages = {.arena = arena};
  if (process_capture(line, &messages)) return true;
  fputs(text_string(&messages), stderr);
  CLI_ERROR("'%s' does not compile; give its -I and -D flags after '--', or use -p", source);
  return false;
}
