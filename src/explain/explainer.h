/* What the files that describe the mapping tree share. */
#pragma once

#include "explain/explanation.h"

/* A line that all three formats show. */
Fact *explain_item(Explanation *out, const char *label, const char *format, ...) PRINTF_LIKE(3);

void explain_data(const Construct *construct, Explanation *out);
void explain_guards(const Launch *launch, Explanation *out);
void explain_group(const Construct *construct, Explanation *out);
