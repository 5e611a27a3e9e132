#include "mpi/op/identity.h"

#include "mpi/datatype/datatype.h"
#include "mpi/op/kernels.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are spelled low byte first");

enum value { ONE, GREATEST, LEAST };
enum { SIGN_BIT = 0x80, REAL_SIGN_BIT = 0x8000 };

/* Complex numbers and pairs are made of these. */
static const struct format {
    enum { SIGNED, UNSIGNED, IEEE, LONG_DOUBLE } kind;
    uint8_t bytes;
    uint16_t one, infinity; /* The top 16 bits in an IEEE format, whose other bits are zero. */
} formats[] = {
    [SL_INT8] = {.kind = SIGNED, .bytes = 1},
    [SL_INT16] = {.kind = SIGNED, .bytes = 2},
    [SL_INT32] = {.kind = SIGNED, .bytes = 4},
    [SL_INT64] = {.kind = SIGNED, .bytes = 8},
    [SL_INT128] = {.kind = SIGNED, .bytes = 16},
    [SL_UINT8] = {.kind = UNSIGNED, .bytes = 1},
    [SL_UINT16] = {.kind = UNSIGNED, .bytes = 2},
    [SL_UINT32] = {.kind = UNSIGNED, .bytes = 4},
    [SL_UINT64] = {.kind = UNSIGNED, .bytes = 8},
    [SL_BFLOAT16] = {IEEE, 2, 0x3f80, 0x7f80},
    [SL_FLOAT16] = {IEEE, 2, 0x3c00, 0x7c00},
    [SL_FLOAT] = {IEEE, 4, 0x3f80, 0x7f80},
    [SL_DOUBLE] = {IEEE, 8, 0x3ff0, 0x7ff0},
    [SL_FLOAT128] = {IEEE, 16, 0x3fff, 0x7fff},
    [SL_LONG_DOUBLE] = {.kind = LONG_DOUBLE, .bytes = sizeof(long double)},
};

/* The memory is zeroed. */
static void write_value(enum sl_number number, enum value value, unsigned char *to)
{
    static const long double long_doubles[] = {
        [ONE] = 1, [GREATEST] = INFINITY, [LEAST] = -INFINITY};
    const struct format *format = &formats[number];
    if (format->kind == LONG_DOUBLE) {
        memcpy(to, &long_doubles[value], format->bytes);
    } else if (format->kind == IEEE) {
        uint16_t top = value == ONE ? format->one : format->infinity;
        top |= value == LEAST ? REAL_SIGN_BIT : 0;
        memcpy(to + format->bytes - sizeof top, &top, sizeof top);
    } else if (value == ONE) {
        to[0] = 1;
    } else {
        memset(to, value == GREATEST ? UINT8_MAX : 0, format->bytes);
        to[format->bytes - 1] ^= format->kind == SIGNED ? SIGN_BIT : 0;
    }
}

static enum sl_number real_part_of(enum sl_number number)
{
    switch (number) {
    case SL_FLOAT16_COMPLEX:
        return SL_FLOAT16;
    case SL_FLOAT_COMPLEX:
        return SL_FLOAT;
    case SL_DOUBLE_COMPLEX:
        return SL_DOUBLE;
    case SL_LONG_DOUBLE_COMPLEX:
        return SL_LONG_DOUBLE;
    case SL_FLOAT128_COMPLEX:
        return SL_FLOAT128;
    default:
        return number;
    }
}

static void write_pair(const struct sl_datatype *pair, enum value value, unsigned char *to)
{
    const struct sl_datatype *first = pair->blocks.types[0], *index = pair->blocks.types[1];
    write_value(sl_number_of(first), value, to);
    write_value(sl_number_of(index), GREATEST, to + first->size);
}

static void write_identity(enum sl_predefined_op op, const struct sl_datatype *basic,
                           unsigned char *to)
{
    memset(to, op == SL_OP_BAND ? UINT8_MAX : 0, (size_t)basic->size);
    if (op == SL_OP_PROD || op == SL_OP_LAND)
        write_value(real_part_of(sl_number_of(basic)), ONE, to);
    else if (op == SL_OP_MIN || op == SL_OP_MAX)
        write_value(sl_number_of(basic), op == SL_OP_MIN ? GREATEST : LEAST, to);
    else if (op == SL_OP_MINLOC || op == SL_OP_MAXLOC)
        write_pair(basic, op == SL_OP_MINLOC ? GREATEST : LEAST, to);
}

void sl_op_identity(const struct sl_op *op, const struct sl_datatype *type, void *packed)
{
    /* The one mixed type that can be reduced is a pair from MPI_Type_get_value_index. */
    const struct sl_datatype *basic =
        type->basic == SL_TYPE_MIXED ? type : &sl_predefined_datatypes[type->basic];
    for (sl_count at = 0; at < type->size; at += basic->size)
        write_identity(op->object.index, basic, (unsigned char *)packed + at);
}
