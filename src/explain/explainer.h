/* What the files that describe the mapping tree share. */
#pragma once

#include "explain/explanation.h"

#define DEFERRED_TITLE "deferred array"

/* A line that all three formats show. */
Fact *explain_item(Explanation *out, const char *label, const char *text);
void fact_text(Arena *arena, Fact *fact, const char *key, const char *text);
void fact_number(Arena *arena, Fact *fact, const char *key, int number);
void fact_flag(Arena *arena, Fact *fact, const char *key, bool flag);
void fact_list(Arena *arena, Fact *fact, const char *key, Strings list);

void explain_data(const Construct *construct, Explanation *out);
void explain_guards(const Guards *guards, Explanation *out);
void explain_group(const Construct *construct, Explanation *out);
