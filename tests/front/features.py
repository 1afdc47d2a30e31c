"""Small loops that each use one feature of C, and what must become of them.

In the texts `@` stands for a suffix that makes names unique, and `ATTR(x)` for an attribute in some spelling.
Each loop sets `out[i]` for 1 <= i < N.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    name: str
    body: str
    before: str = ""  # at file scope, above the function
    setup: str = ""  # in the function, above the loop
    after: str = ""  # at file scope, below the function
    kept: str = ""  # a word of the warning; empty if the loop must be fast
    only: str = ""  # the one compiler that has the feature
    fast_under_clang: bool = False


def kept(name: str, word: str, body: str, before: str = "", **more: str) -> Feature:
    return Feature(
        name, body, before, more.get("setup", ""), more.get("after", ""), word, more.get("only", "")
    )


def kept_by_gcc(name: str, word: str, body: str, before: str, setup: str = "") -> Feature:
    return Feature(name, body, before, setup, kept=word, fast_under_clang=True)


ORDER = "scalar_storage_order"
BIG = f'ATTR({ORDER}("big-endian"))'
SHIFT = "a@[i] = b@[i - 1] + 1, out[i] = a@[i];"
WIDE = "static struct { unsigned long w : 40; long s : 40; unsigned u : 3; } e@ = {0xffffffff00, -5, 1};"

ATTRIBUTES = [
    kept(
        "order",
        ORDER,
        "out[i] = i * h@.x;",
        f"struct {BIG} s@ {{ int x; }}; struct s@ h@ = {{3}};",
        only="gcc",
    ),
    kept(
        "order-after-the-members",
        ORDER,
        "out[i] = i * p->x;",
        f'typedef struct {{ int x; }} __attribute__(({ORDER}("big-endian"))) t@; typedef t@ u@; '
        f"u@ h@ = {{3}};",
        setup="const __typeof__(h@) *p = &h@;",
        only="gcc",
    ),
    kept(
        "order-of-a-member",
        ORDER,
        "out[i] = i * o@.in.x;",
        f"struct {BIG} s@ {{ int x; }}; struct {{ int n; struct s@ in; }} o@ = {{1, {{3}}}};",
        only="gcc",
    ),
    kept(
        "order-through-a-cast",
        ORDER,
        "out[i] = i * ((t@ *)p)->x;",
        f"typedef struct {BIG} {{ int x; }} t@; int raw@ = 0x03000000;",
        setup="void *p = &raw@;",
        only="gcc",
    ),
    kept(
        "order-through-an-inferred-type",
        ORDER,
        "out[i] = i * p->x;",
        f"struct {BIG} {{ int x; }} h@ = {{3}};",
        setup="__auto_type p = &h@;",
        only="gcc",
    ),
    kept(
        "order-of-a-local",
        ORDER,
        "out[i] = i * h.x;",
        setup=f"struct {BIG} {{ int x; }} h = {{3}};",
        only="gcc",
    ),
    kept(
        "order-in-a-callee",
        ORDER,
        "out[i] = i * get@();",
        f"struct {BIG} s@ {{ int x; }} h@ = {{3}}; static int get@(void) {{ return h@.x; }}",
        only="gcc",
    ),
    kept(
        "order-by-pragma",
        ORDER,
        "out[i] = i * h@.x;",
        f"#pragma {ORDER} big-endian\nstruct s@ {{ int x; "
        f"}};\n#pragma {ORDER} default\nstruct s@ h@ = {{3}};",
        only="gcc",
    ),
    kept(
        "copied-layout",
        "copy",
        "out[i] = i + sizeof(struct t@);",
        "struct __attribute__((packed)) s@ { char c; int x; };"
        "struct __attribute__((copy((struct s@ *)0))) t@ { char c; int x; };",
        only="gcc",
    ),
    kept(
        "layout-in-an-extent",
        "ms_struct",
        "out[i] = i + sizeof a@;",
        "struct ATTR(ms_struct) s@ { char c : 1; int x : 1; }; enum { K@ = sizeof(struct s@), L@ }; "
        "char a@[L@];",
    ),
    kept(
        "layout-in-a-case",
        "ms_struct",
        "switch (i) { case sizeof(struct s@): out[i] = 1; }",
        "struct ATTR(ms_struct) s@ { char c : 1; int x : 1; };",
    ),
    kept("alias", "alias", SHIFT, 'long a@[N]; ATTR(alias("a@")) extern long b@[N];'),
    kept(
        "alias-after-the-loop",
        "alias",
        SHIFT,
        "long a@[N]; extern long b@[N];",
        after='ATTR(alias("a@")) extern long b@[N];',
        only="gcc",
    ),
    kept("weakref", "weakref", SHIFT, 'long a@[N]; ATTR(weakref("a@")) static long b@[N];', only="gcc"),
    kept("weak-pragma", "b_", SHIFT, "long a@[N]; extern long b@[N];\n#pragma weak b@ = a@", only="gcc"),
    kept("label", "assembler name", SHIFT, 'long a@[N]; extern long (b@)[N] __asm__("a" "@");'),
    kept("two-labels", "assembler name", SHIFT, 'long a@[N] __asm__("c@"); extern long b@[N] __asm__("c@");'),
    kept(
        "renamed", "assembler name", SHIFT, "#pragma redefine_extname b@ a@\nlong a@[N]; extern long b@[N];"
    ),
    kept("assembly", "asm", SHIFT, 'long a@[N]; extern long b@[N]; __asm__(".globl b@\\n.set b@, a@");'),
    kept("weak-variable", "weak", "out[i] = &w@ ? w@ : i;", "ATTR(weak) extern int w@;"),
    kept(
        "weak-after-the-body",
        "weak",
        "out[i] = f@(i);",
        "int f@(int x) { return x + 1; }",
        after="#pragma weak f@",
    ),
    kept(
        "may-alias",
        "may_alias",
        "f@[i] = i, out[i] = p[i];",
        "typedef int __attribute__((may_alias)) any@; static float f@[N];",
        setup="any@ *p = (any@ *)f@;",
    ),
    kept(
        "lowered-alignment",
        "alignment",
        "p[i] = i, out[i] = p[i];",
        "typedef long __attribute__((aligned(1))) loose@; static char raw@[8 * N + 1];",
        setup="loose@ *p = (loose@ *)(raw@ + 1);",
    ),
    kept(
        "cleanup",
        "cleanup",
        "{ ATTR(cleanup(done@)) int k = i; }",
        "static void done@(int *k) { out[*k] = *k; }",
    ),
    kept(
        "options-on-a-prototype",
        "optimize",
        "out[i] = f@(INT_MAX - i % 2);",
        'ATTR(optimize("wrapv")) static int f@(int); static int f@(int x) { return x + 1 > x; }',
        only="gcc",
    ),
    kept(
        "options-by-pragma",
        "optimize",
        "out[i] = f@(INT_MAX - i % 2);",
        '#pragma GCC push_options\n#pragma GCC optimize("wrapv")\nstatic int f@(int x) { return x + '
        "1 > x; }\n"
        "#pragma GCC pop_options",
        only="gcc",
    ),
    kept(
        "options-by-pragma-on-a-prototype",
        "optimize",
        "out[i] = f@(INT_MAX - i % 2);",
        '#pragma GCC push_options\n#pragma GCC optimize("wrapv")\nstatic int f@(int);\n'
        "#pragma GCC pop_options\nstatic int f@(int x) { return x + 1 > x; }",
        only="gcc",
    ),
    kept("in-a-cast", "may_alias", "out[i] = *(int __attribute__((may_alias)) *)&f@;", "float f@ = 2;"),
    kept("unknown-on-a-variable", "future", "out[i] = i + v@;", "ATTR(future) int v@ = 2;"),
    kept("unknown-on-a-member", "future", "out[i] = i + v@.x;", "struct { ATTR(future) int x; } v@ = {2};"),
    kept("unknown-on-an-enum", "future", "out[i] = i + K@;", "enum ATTR(future) { J@, K@ };"),
    kept("unknown-on-a-label", "future", "{ again@: __attribute__((future)); out[i] = i; }", only="gcc"),
    kept(
        "unknown-on-a-parameter",
        "future",
        "out[i] = f@(i);",
        "static int f@(ATTR(future) int x) { return x + 1; }",
    ),
    kept(
        "unknown-in-an-old-definition",
        "future",
        "out[i] = f@(i);",
        "static int f@(x) int x; { ATTR(future) int y = x; return y; }",
        only="gcc",
    ),
    kept("address-space", "address_space", "out[i] = i + (p != 0);", setup="int __seg_gs *p = 0;"),
    Feature(
        "ordinary",
        "out[i] = f@(i) + a@[i] + s@.x;",
        'ATTR(aligned(64)) ATTR(unused) ATTR(visibility("hidden")) ATTR(section(".data.own")) long a@[N];'
        "struct ATTR(packed) p@ { char c; ATTR(deprecated) int y; int x; } s@ = {1, 2, 3};"
        "ATTR(always_inline) ATTR(hot) ATTR(warn_unused_result) static inline int f@(ATTR(unused) int x)"
        "{ switch (x % 3) { case 0: x++; ATTR(fallthrough); default: return x; } }",
    ),
    Feature("mode", "out[i] = (byte@)(i * 7);", "typedef int __attribute__((mode(QI))) byte@;"),
    Feature(
        "only-name-in-use", "a@[i] = i, out[i] = a@[i];", 'long a@[N]; ATTR(alias("a@")) extern long b@[N];'
    ),
    Feature("lone-label", "a@[i] = i, out[i] = a@[i];", 'long a@[N] __asm__("block@_");'),
    Feature(
        "beside-an-unknown-type",
        "out[i] = i * g@.n;",
        "struct ATTR(future) s@ { int x; }; struct { struct s@ *other; int n; } g@ = {0, 3};",
    ),
    Feature(
        "cleanup-outside",
        "out[i] = i + k;",
        "static void done@(int *k) { out[0] = *k; }",
        "ATTR(cleanup(done@)) int k = 4;",
    ),
    Feature(
        "pack",
        "out[i] = i * s@.x + sizeof s@;",
        "#pragma pack(push, 2)\nstruct p@ { char c; long x; } s@ = {1, 3};\n#pragma pack(pop)",
    ),
    Feature(
        "harmless-options",
        "out[i] = f@(i);",
        '#pragma GCC push_options\n#pragma GCC optimize("O3,unroll-loops")\n'
        "static int f@(int x) { return x + 1; }\n#pragma GCC pop_options",
    ),
    Feature(
        "aligned-local",
        "{ ATTR(aligned(256)) char t[3] = {1}; out[i] = t[0] + (unsigned long)t % 256; }",
    ),
    Feature(
        "assumed-alignment",
        "((long *)__builtin_assume_aligned(a@, 64))[i] = i, out[i] = a@[i];",
        "ATTR(aligned(64)) long a@[N];",
    ),
]

TYPES = [
    kept_by_gcc("wide-sum", "bit-field 'w'", "out[i] = (e@.w + i) / 3;", WIDE),
    kept_by_gcc("wide-shift", "bit-field 'w'", "out[i] = e@.w << i % 9;", WIDE),
    kept_by_gcc("wide-complement", "bit-field 'w'", "out[i] = ~e@.w + (unsigned long)i;", WIDE),
    kept_by_gcc("wide-comparison", "bit-field 'w'", "out[i] = e@.w == -256 + i % 2;", WIDE),
    kept_by_gcc("wide-choice", "bit-field 'w'", "out[i] = i % 2 ? e@.w : -1;", WIDE),
    kept_by_gcc(
        "wide-quotient", "bit-field 'w'", "{ __typeof__(e@) c = e@; c.w /= -i; out[i] = c.w; }", WIDE
    ),
    kept_by_gcc("wide-type", "'w'", "{ __typeof__(e@.w + 0) c = e@.w; c += i; out[i] = c; }", WIDE),
    kept_by_gcc("narrow-step", "bit-field 'u'", "{ __typeof__(e@) c = e@; out[i] = c.u++ - i; }", WIDE),
    kept_by_gcc("narrow-block", "bit-field 'u'", "out[i] = ({ e@.u; }) - i;", WIDE),
    kept_by_gcc("narrow-generic", "bit-field", "out[i] = _Generic(e@.u, unsigned: 1, default: 2L);", WIDE),
    kept_by_gcc(
        "aligned-bit-field",
        "aligned",
        "out[i] = i + sizeof(struct s@);",
        "struct s@ { char c; __attribute__((aligned(2))) int x : 20; char d; };",
    ),
    kept_by_gcc(
        "aligned-enum", "aligned", "out[i] = i + __alignof__(enum e@);", "enum ATTR(aligned(8)) e@ { K@ };"
    ),
    kept_by_gcc(
        "packed-in-advance",
        "packed",
        "out[i] = i + sizeof(struct s@);",
        "struct __attribute__((packed)) s@; struct s@ { char c; int x; };",
    ),
    kept_by_gcc(
        "odd-atomic",
        "layout",
        "out[i] = i + sizeof(struct s@);",
        "struct s@ { _Atomic struct { char c[3]; } a; char d; };",
    ),
    kept(
        "packed-local",
        "layout",
        "out[i] = i + s.x;",
        setup="struct ATTR(packed) { long x; char c; } s = {2};",
    ),
    kept(
        "wide-case",
        "constant",
        "switch ((__int128)(i % 3) << 70) { case (__int128)1 << 70: out[i] = 1; }",
    ),
    kept("complex-integer", "_Complex", "out[i] = __real__(z@ * i);", "_Complex int z@ = 3;"),
    kept("atomic", "_Atomic", "out[i] = i + v@;", "_Atomic int v@ = 3;"),
    kept(
        "bit-precise",
        "_BitInt",
        "out[i] = v@ * (unsigned _BitInt(9))i;",
        "unsigned _BitInt(9) v@ = 77;",
        only="clang",
    ),
    Feature(
        "wide-copy", "{ __typeof__(e@) c = e@; c.w += i; out[i] = (unsigned long)c.w + c.s * 0.5; }", WIDE
    ),
    Feature("wide-with-full-type", "out[i] = e@.w + (unsigned long)i + e@.s * (long)i;", WIDE),
    Feature("narrow", "out[i] = (e@.u - i) / 2 + (e@.u << 3) + -e@.u;", WIDE),
    Feature(
        "enum-field",
        "out[i] = (s@.k - i) / 2 + (v@ - i) / 2 + sizeof v@;",
        "enum e@ { J@, K@ = 3 } v@ = K@; struct { enum e@ k : 2; } s@ = {K@};",
    ),
    Feature("int128", "out[i] = ((__int128)i << 70) / v@ >> 20;", "__int128 v@ = 12345;"),
    Feature(
        "packed-array",
        "s@.v[i] = i * 3, out[i] = s@.v[i];",
        "struct ATTR(packed) p@ { char c; long v[N]; } s@;",
    ),
    Feature("quadruple", "out[i] = (q@ + i) / 3 * 1000;", "__float128 q@ = 0.1;"),
    Feature("character", "out[i] = c@ + (char)(i * 5) + '\\377' + sizeof(L'a');", "char c@ = (char)200;"),
    Feature("question-marks", 'out[i] = "a?\\?=b"[i % 5];'),
    Feature("atomic-flag", "out[i] = i;", "#include <stdatomic.h>\natomic_flag f@ = ATOMIC_FLAG_INIT;"),
]

# These make every such test in their file undecidable.
FLOAT_N = [
    Feature(
        "float-n",
        "{ _Float64 *p = &d@[i]; *p = f@[i] + i / 3.0f; out[i] = *p * 1000; }",
        "_Float32 f@[N]; _Float64 d@[N];",
        only="gcc",
    ),
    Feature(
        "float-n-pointer",
        "p[i] = i / 7.0 + q[i], out[i] = p[i] * 1000;",
        "_Float64 d@[N]; _Float32 f@[N];",
        "_Float64 *p = d@; _Float32 *q = f@;",
        only="gcc",
    ),
    kept(
        "float-n-generic",
        "_Float32",
        "out[i] = _Generic(f@, float: 1, default: 2L);",
        "_Float32 f@;",
        only="gcc",
    ),
]

# gcc 12 has these in its draft of C23.
DRAFT_C23 = [
    Feature("separators", "out[i] = i * 1'000 + 0b1'01 + 1'0.2'5L * i + u8'a';"),
    Feature(
        "empty-braces",
        "{ int k = {}, t[2] = {}; struct s@ s = {}; out[i] = i + k + t[1] + s.x; }",
        "struct s@ { int x; };",
        only="clang",
    ),
    Feature("label-first", "{ goto on@; on@: int k = i; out[i] = k; }"),
    Feature("elifdef", "out[i] = i + K@;", "#ifdef NONE\n#elifdef N\n#define K@ 2\n#endif"),
    Feature(
        "standard-attributes",
        "{ [[maybe_unused]] int k = f@(i); out[i] = k; }",
        "[[nodiscard]] static int f@(int x) { return x; }",
    ),
]

C23 = [
    Feature("auto", "{ auto x = k * i; out[i] = x * 2; }", setup="auto k = 3.5;"),
    Feature("truth", "{ bool odd = i % 2, no = false; out[i] = odd + true + no + sizeof(true); }"),
    Feature(
        "nullptr",
        "{ long *p = nullptr; if (i % 2) p = &v@; out[i] = p != nullptr ? *p : 1; }",
        "long v@ = 5;",
    ),
    Feature(
        "constexpr",
        "{ constexpr int m = 2; long t[m] = {i, n}; out[i] = t[0] * t[1] * k@; }",
        "constexpr double k@ = 1.5;",
        "constexpr int n = 4;",
    ),
    Feature(
        "typeof", "{ typeof_unqual(c@) x = i; typeof(x) y = x / 2; out[i] = y * 2; }", "const float c@ = 1;"
    ),
    Feature(
        "fixed-enum", "out[i] = (enum e@)(i * 3) + K@ + sizeof(K@);", "enum e@ : unsigned char { K@ = 200 };"
    ),
    Feature("no-parameters", "out[i] = f@() + i;", "static int f@() { return 4; }"),
    Feature("keywords", "{ static_assert(true); alignas(8) int k = alignof(long); out[i] = k + i; }"),
    Feature(
        "embed", "out[i] = t@[i % sizeof t@];", 'static const unsigned char t@[] = {\n#embed "data.bin"\n};'
    ),
    Feature(
        "checked-arithmetic",
        "{ int sum; bool over = ckd_add(&sum, INT_MAX - 9, i); out[i] = over ? -1 : sum; }",
        "#include <stdckdint.h>",
    ),
    Feature(
        "unreachable",
        "{ int k; switch (i % 2) { case 0: k = 4; break; case 1: k = i; break; "
        "default: unreachable(); } out[i] = k; }",
        "#include <stddef.h>",
    ),
]
