/* Reading a compiler line's inputs, to find those that are annotated. */
#pragma once

#include "base/text.h"
#include "driver/cc_line.h"
#include "driver/text_scan.h"
#include <sys/types.h>

/* streams.c. Inputs that can be read only once: standard input, other descriptors, and named pipes. */

typedef struct {
  const char *path;
  Text contents;
  pid_t writer; /* that offers them again, or 0 */
} HeldPipe;

typedef struct {
  bool has_stdin; /* it is now a file that can be rewound */
  VEC(HeldPipe *) pipes;
} HeldStreams;

/* Reads a file, or a stream so that it can be read again. Returns false if a stream is lost, and reports
 * that; an input that cannot be read counts as empty, and the compiler will say why. */
bool streams_read(HeldStreams *held, const char *path, Text *contents);
/* NULL unless the path is a named pipe that was read. */
const HeldPipe *streams_pipe(const HeldStreams *held, const char *path);
/* Makes the streams that these arguments name ready for one more reader. */
void streams_rewind(const HeldStreams *held, Strings arguments);
/* Whether the path is a descriptor's, such as /dev/fd/3. */
bool names_descriptor(const char *path);

/* source_scan.c. Whether a source, with the project headers that it reaches, may hold annotations. */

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
