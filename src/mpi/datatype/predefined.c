/* The predefined datatypes, laid out by the compiler so that start-up has nothing to do.
 *
 * Fortran's types have gfortran's default sizes. */
#include "mpi/datatype/datatype.h"

#include <stdalign.h>

/* clang-format off */
#define PREDEFINED(id, its_name, its_size, its_extent, its_alignment, its_list)                  \
    .object = SL_PREDEFINED_OBJECT(SL_TYPE_##id), .name = (its_name), .basic = SL_TYPE_##id,     \
    .committed = true, .size = (its_size), .extent = (its_extent), .alignment = (its_alignment), \
    .layout.one = {.count = 1, .body_bytes = (its_size), .list = (its_list)},                    \
    .layout.many = {.count = 1, .body_bytes = (its_size), .list = (its_list),                    \
                    .stride = (its_extent)}

/* What external32 cuts off a type: half of a long or a wchar_t. */
#define SHRINKAGE(id)                                                            \
    (SL_TYPE_##id == SL_TYPE_LONG || SL_TYPE_##id == SL_TYPE_UNSIGNED_LONG ? 4 : \
     SL_TYPE_##id == SL_TYPE_WCHAR ? 2 : 0)

#define BASIC_AS(id, name, bytes, alignment)                                \
    [SL_TYPE_##id] = {PREDEFINED(id, name, bytes, bytes, alignment, NULL),  \
                      .external_size = (bytes) - SHRINKAGE(id),             \
                      .true_extent = (bytes), .dense = true, .basic_count = 1}

#define BASIC(id, c_type) BASIC_AS(id, "MPI_" #id, sizeof(c_type), alignof(c_type))
#define SIZED(id, bytes) BASIC_AS(id, "MPI_" #id, bytes, bytes)
#define SIZED_COMPLEX(id, bytes) BASIC_AS(id, "MPI_" #id, bytes, (bytes) / 2)

#define MARKER(id, bound) \
    [SL_TYPE_##id] = {PREDEFINED(id, "MPI_" #id, 0, 0, 1, NULL), .dense = true, .bound = true}

/* A value and an index, each at the start of one half of the extent. */
#define PAIR_AS(id, value_id, index_id, bytes, index_bytes, half, list)                          \
    [SL_TYPE_##id] = {PREDEFINED(id, "MPI_" #id, bytes, 2 * (half), half, list),                 \
                      .true_extent = (half) + (index_bytes), .dense = (bytes) == 2 * (half),     \
                      .external_size = (bytes) - SHRINKAGE(value_id),                            \
                      .basic_count = 2, .blocks = {.count = 2, .length = 1, .stride = (half),    \
                          .types = (struct sl_datatype *const[]){                                \
                              &sl_predefined_datatypes[SL_TYPE_##value_id],                      \
                              &sl_predefined_datatypes[SL_TYPE_##index_id]}}}

#define PAIR(id, value_id, value, index_id, index) \
    PAIR_AS(id, value_id, index_id, sizeof(value) + sizeof(index), sizeof(index), \
            sizeof(value), NULL)
/* clang-format on */

/* The one pair whose value is shorter than its index, and so has a gap inside it. */
enum { SHORT_INT_SIZE = sizeof(short) + sizeof(int) };
static const struct sl_loop_list short_int_runs = {
    .count = 2,
    .offsets = (sl_count[]){0, sizeof(int)},
    .starts = (sl_count[]){0, sizeof(short), SHORT_INT_SIZE},
};

struct sl_datatype sl_predefined_datatypes[SL_PREDEFINED_TYPES] = {
    SIZED(BYTE, 1),
    SIZED(PACKED, 1),
    BASIC(AINT, intptr_t),
    BASIC(COUNT, int64_t),
    BASIC(OFFSET, int64_t),

    BASIC(CHAR, char),
    BASIC(SIGNED_CHAR, signed char),
    BASIC(UNSIGNED_CHAR, unsigned char),
    BASIC(WCHAR, wchar_t),
    BASIC(SHORT, short),
    BASIC(UNSIGNED_SHORT, unsigned short),
    BASIC(INT, int),
    BASIC(UNSIGNED, unsigned),
    BASIC(LONG, long),
    BASIC(UNSIGNED_LONG, unsigned long),
    BASIC(LONG_LONG_INT, long long),
    BASIC(UNSIGNED_LONG_LONG, unsigned long long),
    BASIC(INT8_T, int8_t),
    BASIC(INT16_T, int16_t),
    BASIC(INT32_T, int32_t),
    BASIC(INT64_T, int64_t),
    BASIC(UINT8_T, uint8_t),
    BASIC(UINT16_T, uint16_t),
    BASIC(UINT32_T, uint32_t),
    BASIC(UINT64_T, uint64_t),
    BASIC(FLOAT, float),
    BASIC(DOUBLE, double),
    BASIC(LONG_DOUBLE, long double),
    BASIC(C_BOOL, bool),
    BASIC(C_COMPLEX, float _Complex),
    BASIC(C_DOUBLE_COMPLEX, double _Complex),
    BASIC(C_LONG_DOUBLE_COMPLEX, long double _Complex),

    BASIC(CXX_BOOL, bool),
    BASIC(CXX_FLOAT_COMPLEX, float _Complex),
    BASIC(CXX_DOUBLE_COMPLEX, double _Complex),
    BASIC(CXX_LONG_DOUBLE_COMPLEX, long double _Complex),

    SIZED(CHARACTER, 1),
    SIZED(LOGICAL, 4),
    SIZED(INTEGER, 4),
    SIZED(REAL, 4),
    SIZED(DOUBLE_PRECISION, 8),
    SIZED_COMPLEX(COMPLEX, 8),
    SIZED_COMPLEX(DOUBLE_COMPLEX, 16),
    SIZED(LOGICAL1, 1),
    SIZED(LOGICAL2, 2),
    SIZED(LOGICAL4, 4),
    SIZED(LOGICAL8, 8),
    SIZED(LOGICAL16, 16),
    SIZED(INTEGER1, 1),
    SIZED(INTEGER2, 2),
    SIZED(INTEGER4, 4),
    SIZED(INTEGER8, 8),
    SIZED(INTEGER16, 16),
    SIZED(REAL2, 2),
    SIZED(REAL4, 4),
    SIZED(REAL8, 8),
    SIZED(REAL16, 16),
    SIZED_COMPLEX(COMPLEX4, 4),
    SIZED_COMPLEX(COMPLEX8, 8),
    SIZED_COMPLEX(COMPLEX16, 16),
    SIZED_COMPLEX(COMPLEX32, 32),

    PAIR(2INT, INT, int, INT, int),
    PAIR(LONG_INT, LONG, long, INT, int),
    PAIR(FLOAT_INT, FLOAT, float, INT, int),
    PAIR(DOUBLE_INT, DOUBLE, double, INT, int),
    PAIR(LONG_DOUBLE_INT, LONG_DOUBLE, long double, INT, int),
    PAIR(2INTEGER, INTEGER, int32_t, INTEGER, int32_t),
    PAIR(2REAL, REAL, float, REAL, float),
    PAIR(2DOUBLE_PRECISION, DOUBLE_PRECISION, double, DOUBLE_PRECISION, double),
    PAIR_AS(SHORT_INT, SHORT, INT, SHORT_INT_SIZE, sizeof(int), sizeof(int), &short_int_runs),

    BASIC_AS(C_FLOAT16, "MPIX_C_FLOAT16", 2, 2),
    BASIC_AS(BFLOAT16, "MPIX_BFLOAT16", 2, 2),
    MARKER(LB, sticky_lb),
    MARKER(UB, sticky_ub),
};
