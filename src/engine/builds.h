/* How the verbs that take several sources learn the command for each. Each function reports its errors. */
#pragma once

#include "front/database.h"

/* From its compile_commands.json. */
bool read_build_commands(Arena *arena, const char *build_folder, CompileCommands *commands);
CompileCommands commands_for_source(Arena *arena, CompileCommands commands, const char *build_folder,
                                    const char *source);
bool enter_build_folder(CompileCommand command);

/* The real compiler, with those of the words and the flags that bear on parsing. `words` may start with the
 * compiler's name. Empty on an error. */
Strings parsing_command(Arena *arena, Strings words, Strings flags);
/* Shows the compiler's messages if it does not. */
bool source_compiles(Arena *arena, const char *source, Strings command);
