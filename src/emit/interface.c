/* The runtime's files that go with generated code, as text. The stamp makes the build, and any cache of
 * it, notice when they change. */
#include "embedded_stamp.h"
#include "emit/emit.h"

#include <string.h>

#define EMBED(name, file)                                                                                    \
  __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" RUNTIME_FOLDER "/" file                             \
          "\"\n.byte 0\n.popsection");                                                                       \
  extern const char name[] /* NOLINT(bugprone-macro-parentheses) */

EMBED(interface_text, "pragmacc_rt.h");
EMBED(deferred_text, "deferred.h");
EMBED(kernels_text, "cuda/kernels.h");
EMBED(skeletons_text, "cuda/skeletons.cuh");
EMBED(network_text, "mpi/network.h");
EMBED(binding_text, "mpi/binding.c");

const char *runtime_interface(void) { return interface_text; }
const char *deferred_interface(void) { return deferred_text; }

const char *cuda_header(Arena *arena) {
  return format(arena, "/* " CUDA_HEADER ": written by pragmacc; do not edit. */\n#pragma once\n\n%s\n%s",
                kernels_text, skeletons_text);
}

const char *mpi_binding(Arena *arena) {
  static const char include[] = "#include \"network.h\"\n";
  const char *at = strstr(binding_text, include);
  return format(arena, "/* " MPI_FILE ": written by pragmacc; do not edit. */\n%.*s%s%s",
                (int)(at - binding_text), binding_text, network_text, at + strlen(include));
}

const char *cuda_file(Arena *arena, const char *name, const Text *kernels) {
  return format(arena,
                "/* %s: written by pragmacc; do not edit. Compile it with nvcc -std=c++17 --fmad=false. */\n"
                "#include \"" CUDA_HEADER "\"\n%s",
                name, text_string(kernels));
}
