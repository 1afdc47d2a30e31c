/* A build's -I flags choose among headers of one name, such as arch/x86/flux.h and arch/arm/flux.h, and
 * generated code cannot tell which it got. */
#pragma once

#include "cli/rewrite/watch.h"

/* The path of a header that other -I flags could find in this one's place, and that declares a watched name
 * in another way; or NULL. Such paths are tried as differ in one folder that does not hold the source. */
const char *rival_header(const Watch *watch, const WatchedFile *header);
