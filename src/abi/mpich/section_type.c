#include "abi/mpich/section_type.h"

#include "base/memory.h"
#include "mpi/datatype/type_calls.h"

#include <stdlib.h>

/* Whether the elements are just those of the first so many runs, and these form a grid. */
static bool fills_rows(const struct abi_section *section, sl_count count,
                       const struct sl_datatype *type)
{
    if (type->true_lb < 0 || type->true_lb + type->true_extent > type->extent ||
        section->run_bytes % type->extent != 0)
        return false;
    sl_count row = section->run_bytes / type->extent;
    for (int i = 0; count > row * section->dimensions[i].extent; i++)
        row *= section->dimensions[i].extent;
    return count % row == 0;
}

static sl_status make_grid(const struct abi_section *section, sl_count count,
                           struct sl_datatype *type, struct sl_datatype **made)
{
    sl_count length = section->run_bytes / type->extent, rows = count / length;
    struct sl_datatype *row = type;
    for (const struct abi_dimension *dimension = section->dimensions;; dimension++) {
        sl_status status = sl_type_create_hvector(SL_MIN(rows, dimension->extent), length,
                                                  dimension->stride_bytes, row, made);
        if (row != type)
            sl_type_free(&row);
        if (status != SL_OK || rows <= dimension->extent)
            return status;
        rows /= dimension->extent;
        row = *made;
        length = 1;
    }
}

/* The blocks of a structure, each of which lies within one run. */
struct pieces {
    const struct abi_section *section;
    sl_count count, room;
    sl_count *lengths, *displacements;
    struct sl_datatype **types;
};

static sl_count displacement_of(const struct abi_section *section, sl_count byte)
{
    sl_count displacement = byte % section->run_bytes, run = byte / section->run_bytes;
    for (const struct abi_dimension *dimension = section->dimensions; run > 0; dimension++) {
        displacement += run % dimension->extent * dimension->stride_bytes;
        run /= dimension->extent;
    }
    return displacement;
}

static void add_piece(struct pieces *pieces, struct sl_block block)
{
    if (pieces->count == pieces->room) {
        size_t room = (size_t)(pieces->room = 2 * pieces->room + 16);
        pieces->lengths = sl_resize(pieces->lengths, room, sizeof *pieces->lengths);
        pieces->displacements =
            sl_resize(pieces->displacements, room, sizeof *pieces->displacements);
        pieces->types = sl_resize(pieces->types, room, sizeof *pieces->types);
    }
    sl_count true_lb = block.type->true_lb;
    pieces->displacements[pieces->count] =
        displacement_of(pieces->section, block.displacement + true_lb) - true_lb;
    pieces->lengths[pieces->count] = block.length;
    pieces->types[pieces->count++] = block.type;
}

/* How many of a block's elements end within the run in which it starts. */
static sl_count within_run(const struct abi_section *section, struct sl_block block)
{
    sl_count start = (block.displacement + block.type->true_lb) % section->run_bytes;
    sl_count spare = section->run_bytes - start - block.type->true_extent;
    if (spare < 0)
        return 0;
    return block.type->extent > 0 ? SL_MIN(block.length, 1 + spare / block.type->extent) : 1;
}

static void cut(struct pieces *pieces, struct sl_block block);

/* For an element that crosses a gap. */
static void cut_element(struct pieces *pieces, const struct sl_datatype *type, sl_count place)
{
    if (type->blocks.count == 0)
        cut(pieces, (struct sl_block){place, type->size, SL_BYTE});
    for (sl_count i = 0; i < type->blocks.count; i++) {
        struct sl_block part = sl_block_at(&type->blocks, i);
        part.displacement += place;
        cut(pieces, part);
    }
}

static void cut(struct pieces *pieces, struct sl_block block)
{
    while (block.length > 0 && block.type->size > 0) {
        sl_count whole = within_run(pieces->section, block);
        if (whole > 0)
            add_piece(pieces, (struct sl_block){block.displacement, whole, block.type});
        else
            cut_element(pieces, block.type, block.displacement);
        block.length -= SL_MAX(whole, 1);
        block.displacement += SL_MAX(whole, 1) * block.type->extent;
    }
}

static sl_status make_pieces(const struct abi_section *section, sl_count count,
                             struct sl_datatype *type, struct sl_datatype **made)
{
    struct pieces pieces = {.section = section};
    cut(&pieces, (struct sl_block){0, count, type});
    sl_status status = sl_type_create_struct(pieces.count, pieces.lengths, pieces.displacements,
                                             pieces.types, made);
    free(pieces.lengths);
    free(pieces.displacements);
    free(pieces.types);
    return status;
}

sl_status abi_section_type(const struct abi_section *section, sl_count count,
                           struct sl_datatype *type, struct sl_datatype **made)
{
    sl_status status = fills_rows(section, count, type) ? make_grid(section, count, type, made)
                                                        : make_pieces(section, count, type, made);
    return status == SL_OK ? sl_type_commit(*made) : status;
}
