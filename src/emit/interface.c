/* The runtime's header, as text. Including it too makes the build notice when it changes. */
#include "emit/emit.h"

#include "runtime/pragmacc_rt.h"

__asm__(".pushsection .rodata\n"
        "interface_text:\n"
        ".incbin \"" RUNTIME_HEADER "\"\n"
        ".byte 0\n"
        ".popsection");

extern const char interface_text[];

const char *runtime_interface(void) { return interface_text; }
