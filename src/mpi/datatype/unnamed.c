/* The predefined types that have no name: Fortran's kinds, and pairs of a value and an index. Each
 * is made when it is first asked for, and lasts for good. */
#include "base/memory.h"
#include "mpi/datatype/make.h"
#include "mpi/datatype/type_calls.h"

#include <float.h>

static struct sl_datatype **unnamed;
static size_t unnamed_count;

/* Its two numbers identify it, together with its combiner. */
static struct sl_datatype *find(enum sl_combiner combiner, sl_count first, sl_count second)
{
    for (size_t i = 0; i < unnamed_count; i++) {
        const struct sl_recipe *recipe = &unnamed[i]->recipe;
        if (recipe->combiner == combiner && recipe->numbers[0] == first &&
            recipe->numbers[1] == second)
            return unnamed[i];
    }
    return NULL;
}

static sl_status find_or_make(enum sl_combiner combiner, sl_count first, sl_count second,
                              const struct sl_blocks *blocks, struct sl_datatype **made)
{
    struct sl_datatype *type = find(combiner, first, second);
    if (!type) {
        sl_status status = sl_datatype_make(combiner, blocks, NULL, &type);
        if (status != SL_OK)
            return status;
        type->committed = true;
        type->recipe.numbers = sl_alloc(2 * sizeof(sl_count));
        type->recipe.numbers[0] = first;
        type->recipe.numbers[1] = second;
        unnamed = sl_resize(unnamed, unnamed_count + 1, sizeof(void *));
        unnamed[unnamed_count++] = type;
    }
    *made = type;
    return SL_OK;
}

static sl_status make_kind(enum sl_combiner combiner, int first, int second,
                           enum sl_predefined_type basic, struct sl_datatype **made)
{
    struct sl_blocks blocks = {.count = 1, .length = 1, .type = &sl_predefined_datatypes[basic]};
    return find_or_make(combiner, first, second, &blocks, made);
}

/* gfortran's kinds, with the decimal precision and range of each. */
static const struct {
    int range;
    enum sl_predefined_type type;
} integer_kinds[] = {{2, SL_TYPE_INTEGER1},
                     {4, SL_TYPE_INTEGER2},
                     {9, SL_TYPE_INTEGER4},
                     {18, SL_TYPE_INTEGER8},
                     {38, SL_TYPE_INTEGER16}};

static const struct {
    int precision, range;
    enum sl_predefined_type real, complex;
} real_kinds[] = {{6, 37, SL_TYPE_REAL4, SL_TYPE_COMPLEX8},
                  {15, 307, SL_TYPE_REAL8, SL_TYPE_COMPLEX16},
                  {LDBL_DIG, 4931, SL_TYPE_LONG_DOUBLE, SL_TYPE_C_LONG_DOUBLE_COMPLEX},
                  {33, 4931, SL_TYPE_REAL16, SL_TYPE_COMPLEX32}};

sl_status sl_type_create_f90_integer(int range, struct sl_datatype **made)
{
    if (range == SL_UNDEFINED)
        return sl_fail(SL_ERR_ARG, "r is MPI_UNDEFINED");
    for (size_t i = 0; i < SL_COUNT_OF(integer_kinds); i++)
        if (range <= integer_kinds[i].range)
            return make_kind(SL_COMBINER_F90_INTEGER, range, 0, integer_kinds[i].type, made);
    return sl_fail(SL_ERR_ARG, "r is %d, and no kind of integer has so wide a range", range);
}

/* SL_UNDEFINED is negative, so it asks for nothing. */
static sl_status make_floating(enum sl_combiner combiner, int precision, int range,
                               struct sl_datatype **made)
{
    if (precision == SL_UNDEFINED && range == SL_UNDEFINED)
        return sl_fail(SL_ERR_ARG, "p and r are both MPI_UNDEFINED");
    for (size_t i = 0; i < SL_COUNT_OF(real_kinds); i++)
        if (precision <= real_kinds[i].precision && range <= real_kinds[i].range)
            return make_kind(combiner, precision, range,
                             combiner == SL_COMBINER_F90_REAL ? real_kinds[i].real
                                                              : real_kinds[i].complex,
                             made);
    return sl_fail(SL_ERR_ARG, "p is %d and r is %d, which is more than any kind of real has",
                   precision, range);
}

sl_status sl_type_create_f90_real(int precision, int range, struct sl_datatype **made)
{
    return make_floating(SL_COMBINER_F90_REAL, precision, range, made);
}

sl_status sl_type_create_f90_complex(int precision, int range, struct sl_datatype **made)
{
    return make_floating(SL_COMBINER_F90_COMPLEX, precision, range, made);
}

sl_status sl_type_match_size(enum sl_type_class class, int bytes, struct sl_datatype **type)
{
    static const struct {
        enum sl_predefined_type first, last;
        const char *noun;
    } sized[] = {
        [SL_TYPECLASS_INTEGER] = {SL_TYPE_INTEGER1, SL_TYPE_INTEGER16, "integer"},
        [SL_TYPECLASS_REAL] = {SL_TYPE_REAL2, SL_TYPE_REAL16, "real"},
        [SL_TYPECLASS_COMPLEX] = {SL_TYPE_COMPLEX4, SL_TYPE_COMPLEX32, "complex"},
    };
    for (unsigned i = sized[class].first; i <= sized[class].last; i++) {
        if (sl_predefined_datatypes[i].size == bytes) {
            *type = &sl_predefined_datatypes[i];
            return SL_OK;
        }
    }
    return sl_fail(SL_ERR_ARG, "size is %d, which no %s type has", bytes, sized[class].noun);
}

struct sl_datatype *sl_named_pair(const struct sl_datatype *value, const struct sl_datatype *index)
{
    for (int i = SL_TYPE_SHORT_INT; i <= SL_TYPE_2DOUBLE_PRECISION; i++) {
        struct sl_datatype *pair = &sl_predefined_datatypes[i];
        if (pair->blocks.types[0] == value && pair->blocks.types[1] == index)
            return pair;
    }
    return NULL;
}

sl_status sl_unnamed_pair(struct sl_datatype *value, struct sl_datatype *index,
                          struct sl_datatype **pair)
{
    struct sl_blocks blocks = {.count = 2,
                               .length = 1,
                               .displacements =
                                   (sl_count[]){0, SL_ROUND_UP(value->size, index->alignment)},
                               .types = (struct sl_datatype *[]){value, index}};
    sl_status status = find_or_make(SL_COMBINER_VALUE_INDEX, value->object.index,
                                    index->object.index, &blocks, pair);
    /* Even where its halves have one type, it is no array of them. */
    if (status == SL_OK)
        (*pair)->basic = SL_TYPE_MIXED;
    return status;
}
