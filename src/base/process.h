/* Child processes. */
#pragma once

#include "base/text.h"

/* Runs a command, found on PATH, with no input and its errors discarded. Returns whether it succeeded. */
bool process_capture(Strings command, Text *output);
