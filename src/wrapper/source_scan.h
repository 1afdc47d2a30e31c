/* Whether a source, with the project headers that it reaches, may hold annotations. */
#pragma once

#include "base/text.h"
#include "driver/cc_line.h"
#include "driver/text_scan.h"

typedef struct {
  bool may_be_annotated;
  bool needs_header;         /* pragmacc.h */
  bool is_rewritten;         /* it includes the runtime that `pragmacc rewrite` wrote */
  Annotations annotations;   /* that it may have */
  const char *unread_header; /* one that is a pipe, or NULL */
  const char *place;         /* "file:line:column" of an annotation, if one was seen for certain */
} SourceSigns;

/* `contents` is changed. */
SourceSigns source_scan(const CcLine *line, const char *path, Text *contents);
