#include "front/database.h"

#include "base/files.h"
#include "front/context.h"

#include <clang-c/CXCompilationDatabase.h>

static CompileCommand convert_command(Front *front, CXCompileCommand entry) {
  CompileCommand command = {take_string(front, clang_CompileCommand_getDirectory(entry)),
                            take_string(front, clang_CompileCommand_getFilename(entry))};
  if (command.source[0] != '/')
    command.source = format(front->arena, "%s/%s", command.folder, command.source);
  for (unsigned i = 0; i < clang_CompileCommand_getNumArgs(entry); i++) {
    const char *word = take_string(front, clang_CompileCommand_getArg(entry, i));
    /* libclang adds these, as it guesses them from the compiler's name. */
    bool is_guess =
        i > 0 && i <= 2 && (starts_with(word, "--driver-mode=") || starts_with(word, "--target="));
    if (!is_guess) PUSH(front->arena, command.words, word);
  }
  return command;
}

bool database_read(Arena *arena, const char *folder, CompileCommands *commands) {
  if (!file_is_regular(format(arena, "%s/compile_commands.json", folder))) return false;
  CXCompilationDatabase_Error error;
  CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, &error);
  if (!database) return false;
  CXCompileCommands all = clang_CompilationDatabase_getAllCompileCommands(database);
  for (unsigned i = 0; i < clang_CompileCommands_getSize(all); i++)
    PUSH(arena, *commands,
         convert_command(&(Front){.arena = arena}, clang_CompileCommands_getCommand(all, i)));
  clang_CompileCommands_dispose(all);
  clang_CompilationDatabase_dispose(database);
  return true;
}
