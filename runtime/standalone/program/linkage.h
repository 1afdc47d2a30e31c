/* What amalgamate.py puts on the runtime's functions and variables in a rewritten file's header. */

/* Each file compiles the functions that it needs, and all that have this version share the variables. Those
 * built without OpenMP keep to themselves. */
#ifdef _OPENMP
#define PRAGMACC_SHARED(name) pragmacc##name##_ @VERSION @_threads
#else
#define PRAGMACC_SHARED(name) pragmacc##name##_ @VERSION @
#endif

/* Guards read memory that a loop only might, and threads meet in ways that sanitizers cannot see. Inline
 * functions have it too: gcc 12 crashes on a watched one inside an unwatched one. */
#define PRAGMACC_UNWATCHED __attribute__((__no_sanitize__("address", "thread", "undefined")))
/* Starts most functions. Unless it optimises, gcc compiles even the static ones that nothing calls. */
#ifdef __OPTIMIZE__
#define PCC__ PRAGMACC_UNWATCHED static
#else
#define PCC__ PRAGMACC_UNWATCHED __inline__ static
#endif
