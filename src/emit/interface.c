/* The runtime's files that go with generated code, as text. The stamp makes the build, and any cache of
 * it, notice when they change. */
#include "embedded_stamp.h"
#include "emit/emit.h"
#include "emit/foreign.h"

#define EMBED_PATH(name, path)                                                                               \
  __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                   \
  extern const char name[] /* NOLINT(bugprone-macro-parentheses) */

#define EMBED(name, file) EMBED_PATH(name, RUNTIME_FOLDER "/" file)

EMBED_PATH(interface_text, INTERFACE_HEADER);
EMBED(kernels_text, "gpu/program/kernels.h");
EMBED(leaves_text, "gpu/program/leaves.cuh");
EMBED(skeletons_text, "gpu/program/skeletons.cuh");
EMBED(driver_text, "gpu/program/driver.cuh");
EMBED(network_text, "mpi/program/network.h");
EMBED(launcher_text, "mpi/program/launcher.h");
EMBED(binding_text, "mpi/program/binding.c");
EMBED(start_text, "mpi/program/start.c");
EMBED(endings_text, "mpi/program/endings.c");

EMBED(binding_build_sh, "foreign/program/build.sh");
EMBED(binding_binding_h, "foreign/program/binding.h");
EMBED(binding_binding_c, "foreign/program/binding.c");
EMBED(binding_check_c, "foreign/program/check.c");
EMBED(binding_halide_c, "foreign/program/halide.c");
EMBED(binding_python_c, "foreign/program/python.c");
EMBED(binding_embed_py, "foreign/program/embed.py");
EMBED(binding_caller_py, "foreign/program/caller.py");
EMBED(binding_ufl_c, "foreign/program/ufl.c");
EMBED(binding_compile_form_py, "foreign/program/compile_form.py");

const BindingFile binding_files[] = {{"build.sh", binding_build_sh},
                                     {"binding.h", binding_binding_h},
                                     {"binding.c", binding_binding_c},
                                     {"check.c", binding_check_c},
                                     {"halide.c", binding_halide_c},
                                     {"python.c", binding_python_c},
                                     {"embed.py", binding_embed_py},
                                     {"caller.py", binding_caller_py},
                                     {"ufl.c", binding_ufl_c},
                                     {"compile_form.py", binding_compile_form_py},
                                     {0}};

const char *runtime_interface(void) { return interface_text; }

const char *cuda_header(Arena *arena) {
  return format(arena,
                "/* " CUDA_HEADER ": written by pragmacc; do not edit. */\n#pragma once\n\n%s\n%s\n%s\n%s",
                kernels_text, leaves_text, skeletons_text, driver_text);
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
