/* Text for formats that take nothing but UTF-8. */
#pragma once

#include "base/arena.h"

/* A byte that is no part of a well-formed sequence is read as Latin-1. */
const char *as_utf8(Arena *arena, const char *bytes);
