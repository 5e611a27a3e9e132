/* Integers are worked on in 128 bits, and reals in quadruple precision and then rounded. The random
 * reals are short enough for their sums and products to be exact there. */
#include "mpi/op/reference.h"

#include "mpi/op/kernels.h"
#include "support/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;
#if LDBL_MANT_DIG == 113
typedef long double quad;
#else
typedef __float128 quad;
#endif

/* The standard's groups of types. */
enum group { NONE, SIGNED, UNSIGNED, FORTRAN_INTEGER, LOGICAL, BYTE, REAL, COMPLEX, PAIR };

#define T(id) SL_TYPE_##id
#define AMONG(type, ...) \
    among(type, (const int[]){__VA_ARGS__}, SL_COUNT_OF(((const int[]){__VA_ARGS__})))

static bool among(int value, const int *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] == value)
            return true;
    return false;
}

static const char *name_of(enum sl_predefined_type type)
{
    return sl_predefined_datatypes[type].name;
}

static bool is_half(enum sl_predefined_type type)
{
    return AMONG(type, T(REAL2), T(C_FLOAT16), T(COMPLEX4));
}

static enum group group_of(enum sl_predefined_type type)
{
    const char *name = name_of(type);
    if (AMONG(type, T(PACKED), T(WCHAR), T(CHARACTER), T(LB), T(UB)))
        return NONE;
    if (is_half(type) && !SL_HAVE_FLOAT16)
        return NONE;
    if (sl_predefined_datatypes[type].basic_count == 2)
        return PAIR;
    if (strstr(name, "COMPLEX"))
        return COMPLEX;
    if (strstr(name, "FLOAT") || strstr(name, "DOUBLE") || strstr(name, "REAL"))
        return REAL;
    if (strstr(name, "LOGICAL") || strstr(name, "BOOL"))
        return LOGICAL;
    if (strstr(name, "INTEGER"))
        return FORTRAN_INTEGER;
    if (strstr(name, "_UNSIGNED") || strstr(name, "_UINT") || (type == T(CHAR) && (char)-1 > 0))
        return UNSIGNED;
    return type == T(BYTE) ? BYTE : SIGNED;
}

bool reference_allows(enum sl_predefined_op op, enum sl_predefined_type type)
{
    enum group group = group_of(type);
    if (AMONG(op, SL_OP_SUM, SL_OP_PROD))
        return AMONG(group, SIGNED, UNSIGNED, FORTRAN_INTEGER, REAL, COMPLEX);
    if (AMONG(op, SL_OP_MIN, SL_OP_MAX))
        return AMONG(group, SIGNED, UNSIGNED, FORTRAN_INTEGER, REAL);
    if (AMONG(op, SL_OP_LAND, SL_OP_LOR, SL_OP_LXOR))
        return AMONG(group, SIGNED, UNSIGNED, LOGICAL);
    if (AMONG(op, SL_OP_BAND, SL_OP_BOR, SL_OP_BXOR))
        return AMONG(group, SIGNED, UNSIGNED, FORTRAN_INTEGER, BYTE);
    return AMONG(op, SL_OP_MINLOC, SL_OP_MAXLOC) && group == PAIR;
}

/* How one number is stored. Integers are little-endian. */
struct format {
    enum { INTEGER, NATURAL, BRAIN, HALF, SINGLE, DOUBLE, EXTENDED, QUAD } kind;
    size_t bytes;
};

/* Of the type's one number, or of each part if it is complex. */
static struct format format_of(enum sl_predefined_type type)
{
    enum group group = group_of(type);
    size_t bytes = (size_t)sl_predefined_datatypes[type].size / (group == COMPLEX ? 2 : 1);
    if (group != REAL && group != COMPLEX)
        return (struct format){group == UNSIGNED ? NATURAL : INTEGER, bytes};
    if (bytes == 2)
        return (struct format){is_half(type) ? HALF : BRAIN, bytes};
    if (bytes == 16)
        return (struct format){strstr(name_of(type), "LONG") ? EXTENDED : QUAD, bytes};
    return (struct format){bytes == 4 ? SINGLE : DOUBLE, bytes};
}

static wide load_integer(struct format format, const char *place)
{
    wide value = format.kind == INTEGER && (signed char)place[format.bytes - 1] < 0 ? -1 : 0;
    memcpy(&value, place, format.bytes);
    return value;
}

#if SL_HAVE_FLOAT16
typedef _Float16 half;
#else
typedef float half; /* Never used, as no operation takes the type. */
#endif

union real {
    half half;
    float single;
    double double_;
    long double extended;
    quad quad;
    char bytes[16];
};

static quad load(struct format format, const char *place)
{
    union real real = {.bytes = {0}};
    memcpy(real.bytes + (format.kind == BRAIN ? 2 : 0), place, format.bytes);
    switch (format.kind) {
    case HALF:
        return real.half;
    case BRAIN:
    case SINGLE:
        return real.single;
    case DOUBLE:
        return real.double_;
    case EXTENDED:
        return real.extended;
    case QUAD:
        return real.quad;
    default:
        return (quad)(int64_t)load_integer(format, place);
    }
}

static void store(struct format format, char *place, quad value)
{
    union real real;
    int exponent;
    switch (format.kind) {
    case HALF:
        real.half = (half)value;
        break;
    case BRAIN:
        value = nearbyint(256 * frexp((double)value, &exponent));
        real.single = ldexpf((float)value, exponent - 8);
        memmove(real.bytes, real.bytes + 2, 2);
        break;
    case SINGLE:
        real.single = (float)value;
        break;
    case DOUBLE:
        real.double_ = (double)value;
        break;
    case EXTENDED:
        real.extended = (long double)value;
        format.bytes = LDBL_MANT_DIG == 64 ? 10 : format.bytes;
        break;
    case QUAD:
        real.quad = value;
        break;
    default:
        memcpy(real.bytes, &(int64_t){(int64_t)value}, sizeof(int64_t));
    }
    memcpy(place, real.bytes, format.bytes);
}

static quad rounded(struct format format, quad value)
{
    char place[16] = {0};
    store(format, place, value);
    return load(format, place);
}

struct pair_format {
    struct format value, index;
    sl_count to_index;
};

static struct pair_format pair_format_of(enum sl_predefined_type type)
{
    const struct sl_blocks *blocks = &sl_predefined_datatypes[type].blocks;
    return (struct pair_format){format_of(blocks->types[0]->basic),
                                format_of(blocks->types[1]->basic),
                                sl_block_at(blocks, 1).displacement};
}

static quad random_real(uint64_t *seed)
{
    return random_below(seed, 4) == 0 ? random_below(seed, 3) - 1
                                      : (quad)(int64_t)(random_next(seed) >> 14) / 0x1p45 - 16;
}

void random_element(uint64_t *seed, enum sl_predefined_type type, char *element)
{
    enum group group = group_of(type);
    if (group == PAIR) {
        struct pair_format pair = pair_format_of(type);
        store(pair.value, element, random_below(seed, 5) - 2);
        store(pair.index, element + pair.to_index, random_below(seed, 5) - 2);
        return;
    }
    struct format format = format_of(type);
    if (group == REAL || group == COMPLEX) {
        for (size_t part = 0; part < (group == COMPLEX ? 2 : 1); part++)
            store(format, element + part * format.bytes, random_real(seed));
        return;
    }
    unsigned_wide top = (unsigned_wide)1 << (8 * format.bytes - 1), any = random_next(seed);
    any = any << 64 | random_next(seed);
    unsigned_wide choices[] = {0, 0, 1, ~(unsigned_wide)0, top, top - 1, any, any};
    memcpy(element, &choices[random_below(seed, SL_COUNT_OF(choices))], format.bytes);
}

static wide combine_integers(enum sl_predefined_op op, wide a, wide b)
{
    const wide results[] = {
        [SL_OP_SUM] = (wide)((unsigned_wide)a + (unsigned_wide)b),
        [SL_OP_PROD] = (wide)((unsigned_wide)a * (unsigned_wide)b),
        [SL_OP_MIN] = SL_MIN(a, b),
        [SL_OP_MAX] = SL_MAX(a, b),
        [SL_OP_LAND] = a && b,
        [SL_OP_LOR] = a || b,
        [SL_OP_LXOR] = !a != !b,
        [SL_OP_BAND] = a & b,
        [SL_OP_BOR] = a | b,
        [SL_OP_BXOR] = a ^ b,
    };
    return results[op];
}

static quad combine_reals(enum sl_predefined_op op, quad a, quad b)
{
    if (op == SL_OP_SUM || op == SL_OP_PROD)
        return op == SL_OP_SUM ? a + b : a * b;
    return op == SL_OP_MIN ? SL_MIN(a, b) : SL_MAX(a, b);
}

static void combine_complex(enum sl_predefined_op op, struct format format, const char *left,
                            const char *right, char *out)
{
    quad a = load(format, left), b = load(format, left + format.bytes);
    quad c = load(format, right), d = load(format, right + format.bytes);
    /* C works out an expression of halves in single precision. */
    struct format work = format.kind == HALF ? (struct format){SINGLE, 4} : format;
    quad real = op == SL_OP_SUM ? a + c : rounded(work, a * c) - rounded(work, b * d);
    quad imaginary = op == SL_OP_SUM ? b + d : rounded(work, a * d) + rounded(work, b * c);
    store(format, out, rounded(work, real));
    store(format, out + format.bytes, rounded(work, imaginary));
}

static void combine_pairs(enum sl_predefined_op op, struct pair_format pair, const char *left,
                          const char *right, char *out)
{
    quad a = load(pair.value, left), i = load(pair.index, left + pair.to_index);
    quad b = load(pair.value, right), j = load(pair.index, right + pair.to_index);
    quad best = op == SL_OP_MINLOC ? SL_MIN(a, b) : SL_MAX(a, b);
    store(pair.value, out, best);
    store(pair.index, out + pair.to_index, a == b ? SL_MIN(i, j) : a == best ? i : j);
}

void reference_apply(enum sl_predefined_op op, enum sl_predefined_type type, const char *left,
                     const char *right, char *out)
{
    enum group group = group_of(type);
    struct format format = format_of(type);
    if (group == PAIR) {
        combine_pairs(op, pair_format_of(type), left, right, out);
    } else if (group == COMPLEX) {
        combine_complex(op, format, left, right, out);
    } else if (group == REAL) {
        store(format, out, combine_reals(op, load(format, left), load(format, right)));
    } else {
        wide result = combine_integers(op, load_integer(format, left), load_integer(format, right));
        memcpy(out, &result, format.bytes);
    }
}
