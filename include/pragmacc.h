/* pragmacc.h: all that an annotated file needs under a plain C compiler. It is self-contained: copy it into
 * your project. */
#ifndef PRAGMACC_H
#define PRAGMACC_H

/* pragmacc removes its own pragmas, so under it the warning stays on for misspelt ones. */
#if !defined(__PRAGMACC__) && defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#endif

#endif
