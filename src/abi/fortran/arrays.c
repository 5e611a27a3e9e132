#include "abi/fortran/arrays.h"

#include "abi/fortran/sentinels.h"

/* Joins a dimension to the run, or to the dimension before it, if it goes on where that ends. */
static void add_dimension(struct abi_section *section, struct abi_dimension dimension)
{
    struct abi_dimension *next = &section->dimensions[section->dimension_count];
    if (section->dimension_count == 0 && dimension.stride_bytes == section->run_bytes) {
        section->run_bytes *= dimension.extent;
        return;
    }
    section->run_count *= dimension.extent;
    if (section->dimension_count > 0 &&
        dimension.stride_bytes == next[-1].extent * next[-1].stride_bytes) {
        next[-1].extent *= dimension.extent;
    } else {
        *next = dimension;
        section->dimension_count++;
    }
}

/* Only if there are gaps is `section` complete. */
static bool has_gaps(const struct fortran_array *array, struct abi_section *section)
{
    /* Ranks that do not use a buffer often leave it unallocated, and its bounds are then junk. */
    if (!array->first || array->rank == 0 || array->element_bytes == 0)
        return false;
    section->base = array->first;
    section->element_bytes = section->run_bytes = (sl_count)array->element_bytes;
    section->run_count = 1;
    section->dimension_count = 0;
    /* The result of an intrinsic function may have no span. */
    sl_count unit = SL_MAX(array->span_bytes, section->element_bytes);
    for (int i = 0; i < array->rank; i++) {
        const struct fortran_bounds *bounds = &array->bounds[i];
        sl_count extent = bounds->upper - bounds->lower + 1;
        if (extent <= 0) /* Empty, or of assumed size. */
            return false;
        if (extent > 1)
            add_dimension(section, (struct abi_dimension){extent, bounds->stride * unit});
    }
    return section->dimension_count > 0;
}

void *fortran_first(const struct fortran_array *array)
{
    return fortran_buffer(array->first);
}

void *fortran_whole(struct abi_held *held, const char *name, const struct fortran_array *array)
{
    struct abi_section section;
    if (has_gaps(array, &section))
        sluice_fortran_bridge.refuse_gaps(held, name);
    return fortran_first(array);
}

void *fortran_contiguous(struct abi_held *held, const struct fortran_array *array, enum abi_use use)
{
    struct abi_section section;
    if (has_gaps(array, &section))
        return sluice_fortran_bridge.copy(held, &section, use);
    return fortran_first(array);
}

struct abi_message fortran_message(struct abi_held *held, const char *name,
                                   const struct fortran_array *array, MPI_Count count,
                                   MPI_Datatype type)
{
    struct abi_message message = {fortran_first(array), count, type};
    struct abi_section section;
    if (has_gaps(array, &section))
        sluice_fortran_bridge.fit(held, name, &section, &message);
    return message;
}
