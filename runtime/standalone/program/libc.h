/* What the runtime uses of the C library and of OpenMP, for the header that rewritten files include. That
 * header comes before the user's feature macros and must leave names such as `time` to the user, so it
 * includes no system header. amalgamate.py replaces every name here; the labels keep the library's
 * symbols. */

typedef __SIZE_TYPE__ size_t;
#define NULL ((void *)0)

/* <errno.h> */
extern int *errno_location(void) __asm__("__errno_location");
#define errno (*errno_location())
#define EINVAL 22
#define EDOM 33
#define ERANGE 34

/* <link.h> */
typedef struct {
  unsigned p_type, p_flags;
  unsigned long p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} Elf64_Phdr;
struct dl_phdr_info {
  unsigned long dlpi_addr;
  const char *dlpi_name;
  const Elf64_Phdr *dlpi_phdr;
  unsigned short dlpi_phnum;
};
extern int dl_iterate_phdr(int (*)(struct dl_phdr_info *, size_t, void *), void *) __asm__("dl_iterate_phdr");
#define PT_TLS 7

/* <signal.h> */
enum {
  SIGILL = 4,
  SIGTRAP = 5,
  SIGABRT = 6,
  SIGBUS = 7,
  SIGFPE = 8,
  SIGSEGV = 11,
  SIGSYS = 31,
  SIG_SETMASK = 2
};
enum { SA_SIGINFO = 4, SA_ONSTACK = 0x08000000, SA_NODEFER = 0x40000000 };
typedef struct {
  int si_signo, si_errno, si_code;
} siginfo_t;
struct sigaction {
  void (*sa_sigaction)(int, siginfo_t *, void *);
  unsigned long sa_mask[16];
  int sa_flags;
  void (*sa_restorer)(void);
};
extern int sigaction(int, const struct sigaction *, struct sigaction *) __asm__("sigaction");
extern int raise(int) __asm__("raise");

/* <setjmp.h> */
typedef long jmp_buf[64];
extern int _setjmp(jmp_buf) __asm__("_setjmp") __attribute__((__returns_twice__));
extern void _longjmp(jmp_buf, int) __asm__("_longjmp") __attribute__((__noreturn__));

/* <math.h> */
#define signbit(value) __builtin_signbitl(value)

/* <stdio.h> */
typedef struct _IO_FILE FILE;
extern FILE *stderr __asm__("stderr");
extern FILE *fopen(const char *, const char *) __asm__("fopen");
extern int fclose(FILE *) __asm__("fclose");
extern int ferror(FILE *) __asm__("ferror");
extern size_t fread(void *, size_t, size_t, FILE *) __asm__("fread");
extern int fseek(FILE *, long, int) __asm__("fseek");
#define SEEK_END 2
extern char *fgets(char *, int, FILE *) __asm__("fgets");
extern int fprintf(FILE *, const char *, ...) __asm__("fprintf");
extern int fputs(const char *, FILE *) __asm__("fputs");
extern int snprintf(char *, size_t, const char *, ...) __asm__("snprintf");

/* <stdlib.h> */
extern void *calloc(size_t, size_t) __asm__("calloc");
extern void *malloc(size_t) __asm__("malloc");
extern void *realloc(void *, size_t) __asm__("realloc");
extern int posix_memalign(void **, size_t, size_t) __asm__("posix_memalign");
extern size_t malloc_usable_size(void *) __asm__("malloc_usable_size");
extern void free(void *) __asm__("free");
extern void abort(void) __asm__("abort") __attribute__((__noreturn__));
extern int atexit(void (*)(void)) __asm__("atexit");
extern void exit(int) __asm__("exit") __attribute__((__noreturn__));
extern char *getenv(const char *) __asm__("getenv");
extern int setenv(const char *, const char *, int) __asm__("setenv");
extern long strtol(const char *, char **, int) __asm__("strtol");
extern unsigned long strtoul(const char *, char **, int) __asm__("strtoul");
extern void qsort(void *, size_t, size_t, int (*)(const void *, const void *)) __asm__("qsort");
#define labs __builtin_labs

/* <string.h> */
extern char *strchr(const char *, int) __asm__("strchr");
extern int strcmp(const char *, const char *) __asm__("strcmp");
extern char *strerror(int) __asm__("strerror");
extern size_t strlen(const char *) __asm__("strlen");
extern char *strstr(const char *, const char *) __asm__("strstr");
extern char *strpbrk(const char *, const char *) __asm__("strpbrk");
extern void *memmem(const void *, size_t, const void *, size_t) __asm__("memmem");
#define memcmp __builtin_memcmp
#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset

/* <time.h> */
struct timespec {
  long tv_sec, tv_nsec;
};
extern int clock_gettime(int, struct timespec *) __asm__("clock_gettime");
extern int nanosleep(const struct timespec *, struct timespec *) __asm__("nanosleep");
#define CLOCK_MONOTONIC 1

/* <unistd.h>, <sched.h>, <sys/syscall.h> */
extern int faccessat(int, const char *, int, int) __asm__("faccessat");
#define AT_FDCWD (-100)
#define F_OK 0
extern long readlinkat(int, const char *, char *, size_t) __asm__("readlinkat");
extern void _exit(int) __asm__("_exit") __attribute__((__noreturn__));
extern char *getcwd(char *, size_t) __asm__("getcwd");
extern int getpid(void) __asm__("getpid");
extern int sched_yield(void) __asm__("sched_yield");
extern long syscall(long, ...) __asm__("syscall");
extern long sysconf(int) __asm__("sysconf");
#define _SC_PAGESIZE 30
#define _SC_NPROCESSORS_ONLN 84
#define _SC_PHYS_PAGES 85
#ifdef __x86_64__
#define SYS_rt_sigprocmask 14
#define SYS_msync 26
#define SYS_gettid 186
#define SYS_futex 202
#else
#define SYS_rt_sigprocmask 135
#define SYS_msync 227
#define SYS_gettid 178
#define SYS_futex 98
#endif

/* <sys/mman.h> */
extern void *mmap(void *, size_t, int, int, int, long) __asm__("mmap");
extern int munmap(void *, size_t) __asm__("munmap");
extern int madvise(void *, size_t, int) __asm__("madvise");
enum { MADV_DONTNEED = 4, MADV_NOHUGEPAGE = 15 };
extern int mprotect(void *, size_t, int) __asm__("mprotect");
enum { PROT_NONE = 0, PROT_READ = 1, PROT_WRITE = 2 };
enum { MAP_PRIVATE = 2, MAP_ANONYMOUS = 0x20, MAP_NORESERVE = 0x4000, MAP_STACK = 0x20000 };
#define MAP_FAILED ((void *)-1)

/* <sys/resource.h> */
struct rlimit {
  unsigned long rlim_cur, rlim_max;
};
extern int getrlimit(int, struct rlimit *) __asm__("getrlimit");
enum { RLIMIT_DATA = 2, RLIMIT_STACK = 3, RLIMIT_AS = 9 };

/* <pthread.h>. The objects are at least as large as glibc's and musl's, whose initialisers are all zeros. */
typedef struct {
  long opaque[8];
} pthread_mutex_t, pthread_attr_t;
typedef int pthread_once_t;
typedef unsigned pthread_key_t;
typedef unsigned long pthread_t;
#define PTHREAD_MUTEX_INITIALIZER {{0}}
#define PTHREAD_ONCE_INIT 0
extern int pthread_atfork(void (*)(void), void (*)(void), void (*)(void)) __asm__("pthread_atfork");
extern int pthread_attr_destroy(pthread_attr_t *) __asm__("pthread_attr_destroy");
extern int pthread_attr_getstacksize(const pthread_attr_t *, size_t *) __asm__("pthread_attr_getstacksize");
extern int pthread_attr_init(pthread_attr_t *) __asm__("pthread_attr_init");
extern int pthread_attr_setstacksize(pthread_attr_t *, size_t) __asm__("pthread_attr_setstacksize");
extern int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *),
                          void *) __asm__("pthread_create");
extern int pthread_join(pthread_t, void **) __asm__("pthread_join");
extern int pthread_key_create(pthread_key_t *, void (*)(void *)) __asm__("pthread_key_create");
extern int pthread_key_delete(pthread_key_t) __asm__("pthread_key_delete");
extern void *pthread_getspecific(pthread_key_t) __asm__("pthread_getspecific");
extern int pthread_setspecific(pthread_key_t, const void *) __asm__("pthread_setspecific");
extern int pthread_setaffinity_np(pthread_t, size_t, const void *) __asm__("pthread_setaffinity_np");
extern int pthread_getattr_np(unsigned long, pthread_attr_t *) __asm__("pthread_getattr_np");
extern int pthread_mutex_lock(pthread_mutex_t *) __asm__("pthread_mutex_lock");
extern int pthread_mutex_trylock(pthread_mutex_t *) __asm__("pthread_mutex_trylock");
extern int pthread_mutex_unlock(pthread_mutex_t *) __asm__("pthread_mutex_unlock");
extern int pthread_once(pthread_once_t *, void (*)(void)) __asm__("pthread_once");
extern unsigned long pthread_self(void) __asm__("pthread_self");

/* <omp.h>. Without OpenMP a team is one thread. */
#ifdef _OPENMP
extern int omp_get_max_threads(void) __asm__("omp_get_max_threads");
extern int omp_get_num_threads(void) __asm__("omp_get_num_threads");
extern int omp_get_num_procs(void) __asm__("omp_get_num_procs");
extern int omp_get_thread_num(void) __asm__("omp_get_thread_num");
extern int omp_in_parallel(void) __asm__("omp_in_parallel");
extern int omp_get_thread_limit(void) __asm__("omp_get_thread_limit");
extern int omp_get_proc_bind(void) __asm__("omp_get_proc_bind");
extern int omp_get_num_places(void) __asm__("omp_get_num_places");
extern int omp_get_place_num(void) __asm__("omp_get_place_num");
extern int omp_get_place_num_procs(int) __asm__("omp_get_place_num_procs");
extern void omp_get_place_proc_ids(int, int *) __asm__("omp_get_place_proc_ids");
#else
#define omp_get_max_threads() 1
#define omp_get_num_threads() 1
#define omp_get_num_procs() 1
#define omp_get_thread_num() 0
#define omp_in_parallel() 0
#define omp_get_thread_limit() 1
#define omp_get_proc_bind() 0
#define omp_get_num_places() 0
#define omp_get_place_num() 0
#define omp_get_place_num_procs(place) 0
#define omp_get_place_proc_ids(place, ids) ((void)(place))
#endif
