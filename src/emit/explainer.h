/* What the files that print the mapping tree share. */
#pragma once

#include "emit/emit.h"

void explain_item(Text *out, const char *label, const char *text);
void explain_group(const Pattern *pattern, Text *out);
