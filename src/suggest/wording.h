/* Advice as the lines that the user reads. */
#pragma once

#include "suggest/advice.h"

/* From the folder that `suggest` was started in, if the file lies below that. */
const char *place_text(Arena *arena, const char *home, Location at);
const char *advice_report(Arena *arena, const char *home, const Advice *advice);
