/* The runtime's header, as text. Including it too makes the build notice when it changes. */
#include "emit/emit.h"

#include "runtime/pragmacc_rt.h"

#include "runtime/deferred.h"

__asm__(".pushsection .rodata\n"
        "interface_text:\n"
        ".incbin \"" RUNTIME_HEADER "\"\n"
        ".byte 0\n"
        "deferred_text:\n"
        ".incbin \"" DEFERRED_HEADER "\"\n"
        ".byte 0\n"
        ".popsection");

extern const char interface_text[], deferred_text[];

const char *runtime_interface(void) { return interface_text; }
const char *deferred_interface(void) { return deferred_text; }
