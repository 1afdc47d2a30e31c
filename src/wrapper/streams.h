/* Inputs that can be read only once: standard input, other descriptors, and named pipes. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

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
