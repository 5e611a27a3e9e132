/* A type's blocks are its constructor's arguments, so only the few constructors that work their
 * blocks out have kept anything more. */
#include "mpi/datatype/recipe.h"

static void add(struct sl_description *description, enum sl_argument_kind kind, sl_count count,
                const sl_count *values)
{
    description->arguments[description->argument_count++] =
        (struct sl_argument){kind, count, values};
}

/* Adds the next of the numbers that a recipe has kept. */
static void take(struct sl_description *description, enum sl_argument_kind kind, sl_count count,
                 const sl_count **numbers)
{
    add(description, kind, count, *numbers);
    *numbers += count;
}

static void describe_subarray(struct sl_description *description, const sl_count *numbers)
{
    sl_count dimensions = numbers[0];
    take(description, SL_AN_INT, 1, &numbers);
    take(description, SL_A_COUNT, 3 * dimensions, &numbers);
    take(description, SL_AN_ORDER, 1, &numbers);
}

static void describe_darray(struct sl_description *description, const sl_count *numbers)
{
    sl_count dimensions = numbers[2];
    take(description, SL_AN_INT, 3, &numbers);
    take(description, SL_A_COUNT, dimensions, &numbers);
    take(description, SL_A_DISTRIBUTION, dimensions, &numbers);
    take(description, SL_A_DISTRIBUTION_ARGUMENT, dimensions, &numbers);
    take(description, SL_AN_INT, dimensions, &numbers);
    take(description, SL_AN_ORDER, 1, &numbers);
}

static void describe_blocks(struct sl_description *description, const struct sl_blocks *blocks,
                            enum sl_combiner combiner)
{
    add(description, SL_A_COUNT, 1, &blocks->count);
    if (combiner == SL_COMBINER_CONTIGUOUS)
        return;
    if (combiner == SL_COMBINER_INDEXED || combiner == SL_COMBINER_HINDEXED ||
        combiner == SL_COMBINER_STRUCT)
        add(description, SL_A_COUNT, blocks->count, blocks->lengths);
    else
        add(description, SL_A_COUNT, 1, &blocks->length);

    enum sl_argument_kind place = blocks->in_extents ? SL_A_COUNT : SL_A_BYTE_OFFSET;
    if (combiner == SL_COMBINER_VECTOR || combiner == SL_COMBINER_HVECTOR)
        add(description, place, 1, &blocks->stride);
    else
        add(description, place, blocks->count, blocks->displacements);
}

struct sl_description sl_datatype_describe(const struct sl_datatype *type)
{
    const struct sl_recipe *recipe = &type->recipe;
    struct sl_description description = {0};
    description.types = sl_older_types(&type->blocks, &description.type_count);
    if (recipe->element) {
        description.types = &recipe->element;
        description.type_count = 1;
    }
    switch (recipe->combiner) {
    case SL_COMBINER_DUP:
    case SL_COMBINER_VALUE_INDEX:
        break;
    case SL_COMBINER_NAMED:
        description.type_count = 0;
        break;
    case SL_COMBINER_F90_INTEGER:
    case SL_COMBINER_F90_REAL:
    case SL_COMBINER_F90_COMPLEX:
        add(&description, SL_AN_INT, recipe->combiner == SL_COMBINER_F90_INTEGER ? 1 : 2,
            recipe->numbers);
        description.type_count = 0;
        break;
    case SL_COMBINER_RESIZED:
        add(&description, SL_A_BYTE_OFFSET, 1, &type->lb);
        add(&description, SL_A_BYTE_OFFSET, 1, &type->extent);
        break;
    case SL_COMBINER_SUBARRAY:
        describe_subarray(&description, recipe->numbers);
        break;
    case SL_COMBINER_DARRAY:
        describe_darray(&description, recipe->numbers);
        break;
    default:
        describe_blocks(&description, &type->blocks, recipe->combiner);
    }
    return description;
}
