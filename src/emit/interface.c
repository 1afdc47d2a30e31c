/* The runtime's files that go with generated code, as text. The stamp makes the build, and any cache of
 * it, notice when they change. */
#include "embedded_stamp.h"
#include "emit/emit.h"
#include "emit/foreign.h"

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
EMBED(launcher_text, "mpi/launcher.h");
EMBED(binding_text, "mpi/binding.c");
EMBED(start_text, "mpi/start.c");
EMBED(endings_text, "mpi/endings.c");

EMBED(glue_build_sh, "kernels/build.sh");
EMBED(glue_glue_h, "kernels/glue.h");
EMBED(glue_glue_c, "kernels/glue.c");
EMBED(glue_check_c, "kernels/check.c");
EMBED(glue_halide_c, "kernels/halide.c");
EMBED(glue_python_c, "kernels/python.c");
EMBED(glue_embed_py, "kernels/embed.py");
EMBED(glue_caller_py, "kernels/caller.py");
EMBED(glue_ufl_c, "kernels/ufl.c");
EMBED(glue_compile_form_py, "kernels/compile_form.py");

const GlueFile glue_files[] = {{"build.sh", glue_build_sh},
                               {"glue.h", glue_glue_h},
                               {"glue.c", glue_glue_c},
                               {"check.c", glue_check_c},
                               {"halide.c", glue_halide_c},
                               {"python.c", glue_python_c},
                               {"embed.py", glue_embed_py},
                               {"caller.py", glue_caller_py},
                               {"ufl.c", glue_ufl_c},
                               {"compile_form.py", glue_compile_form_py},
                               {0}};

const char *runtime_interface(void) { return interface_text; }
const char *deferred_interface(void) { return deferred_text; }

const char *cuda_header(Arena *arena) {
  return format(arena, "/* " CUDA_HEADER ": written by pragmacc; do not edit. */\n#pragma once\n\n%s\n%s",
                kernels_text, skeletons_text);
}

/* The parts are one file, so each loses its include of another. */
const char *mpi_binding(Arena *arena) {
  const char *const parts[] = {network_text, launcher_text, binding_text, start_text, endings_text};
  Text text = {.arena = arena};
  text_add(&text, "/* " MPI_FILE ": written by pragmacc; do not edit. */\n"
                  "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n");
  for (int i = 0; i < COUNT_OF(parts); i++) {
    const char *include = strstr(parts[i], "#include \"");
    text_add(&text, "\n%.*s%s", include ? (int)(include - parts[i]) : 0, parts[i],
             include ? strchr(include, '\n') + 1 : parts[i]);
  }
  return text_string(&text);
}

const char *cuda_file(Arena *arena, const char *name, const Text *kernels) {
  return format(arena,
                "/* %s: written by pragmacc; do not edit. Compile it with nvcc -std=c++17 --fmad=false. */\n"
                "#include \"" CUDA_HEADER "\"\n%s",
                name, text_string(kernels));
}
