/* `pragmacc port` */
#pragma once

#include "base/vec.h"

#define PORT_USAGE "pragmacc port --build CMD --run CMD [--apply] [--report FILE.html]"

/* The words after the verb. Returns the exit status. */
int port_run(Arena *arena, Strings words);
