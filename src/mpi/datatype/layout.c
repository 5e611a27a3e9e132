/* Builds a type's layout from the layouts of the types in its blocks.
 *
 * Nothing here recurses or counts elements: a block adds at most SL_SHORT_LIST members to a list,
 * and anything longer is shared. A loop whose count is 1 has no stride to speak of. */
#include "mpi/datatype/datatype.h"

#include <stdlib.h>

/* Runs of one length are copied without a branch, so a long list of them is worth keeping even
 * where merging would make it this many times shorter. */
enum { EVEN_RUN_ADVANTAGE = 4 };

/* A list is built twice: first with no arrays, to learn how large they must be. */
struct builder {
    struct sl_loop_list *list;
    bool merges;
    sl_count count, bytes;
    sl_count origin; /* The offset of the first member. */
    struct sl_loop last;
    bool has_loops;
    bool uneven; /* The members before the last are not all runs of `run_bytes`. */
    sl_count run_bytes;
};

static bool is_run(const struct sl_loop *loop)
{
    return loop->count == 1 && !loop->list;
}

static struct sl_loop run(sl_count offset, sl_count bytes)
{
    return (struct sl_loop){.offset = offset, .count = 1, .body_bytes = bytes};
}

/* The loop of one block, which must hold data. */
static struct sl_loop block_loop(struct sl_block block)
{
    const struct sl_layout *layout = &block.type->layout;
    struct sl_loop loop = layout->one;
    if (block.type->dense) {
        loop.body_bytes *= block.length;
    } else if (block.length > 1) {
        loop = layout->many;
        loop.count *= block.length;
    }
    loop.offset += block.displacement;
    return loop;
}

/* Writes down the last member, to which nothing more can be merged. */
static void close_member(struct builder *builder)
{
    struct sl_loop member = builder->last;
    struct sl_loop_list *list = builder->list;
    if (builder->count == 0) {
        builder->origin = member.offset;
        builder->run_bytes = member.body_bytes;
    }
    builder->has_loops |= !is_run(&member);
    builder->uneven |= !is_run(&member) || member.body_bytes != builder->run_bytes;
    builder->bytes += member.count * member.body_bytes;
    if (list) {
        list->offsets[builder->count] = member.offset - builder->origin;
        list->starts[builder->count + 1] = builder->bytes;
        member.offset = 0;
        if (list->loops)
            list->loops[builder->count] = member;
    }
    builder->count++;
}

static void add_member(struct builder *builder, struct sl_loop member)
{
    struct sl_loop *last = &builder->last;
    if (builder->merges && is_run(last) && is_run(&member) &&
        last->offset + last->body_bytes == member.offset) {
        last->body_bytes += member.body_bytes;
        return;
    }
    if (last->count > 0)
        close_member(builder);
    *last = member;
}

/* Adds a loop as its runs if they are few, and otherwise whole. */
static void add_loop(struct builder *builder, struct sl_loop loop)
{
    const struct sl_loop_list *list = loop.list;
    sl_count runs = list ? list->count : 1;
    if ((list && list->loops) || loop.count * runs > SL_SHORT_LIST) {
        add_member(builder, loop);
        return;
    }
    for (sl_count i = 0; i < loop.count; i++) {
        sl_count offset = loop.offset + i * loop.stride;
        for (sl_count r = 0; r < runs; r++)
            add_member(builder,
                       list ? run(offset + list->offsets[r], list->starts[r + 1] - list->starts[r])
                            : run(offset, loop.body_bytes));
    }
}

/* What a list is built of: a type's blocks, or if there are none, one loop. */
struct source {
    const struct sl_blocks *blocks;
    struct sl_loop loop;
};

static struct builder add_all(const struct source *source, bool merges, struct sl_loop_list *list)
{
    struct builder builder = {.list = list, .merges = merges};
    if (!source->blocks)
        add_loop(&builder, source->loop);
    for (sl_count i = 0; source->blocks && i < source->blocks->count; i++) {
        struct sl_block block = sl_block_at(source->blocks, i);
        if (block.length > 0 && block.type->size > 0)
            add_loop(&builder, block_loop(block));
    }
    close_member(&builder);
    return builder;
}

static struct builder plan_list(const struct source *source)
{
    struct builder merged = add_all(source, true, NULL);
    if (!merged.uneven || merged.has_loops || merged.count <= SL_SHORT_LIST)
        return merged;
    struct builder apart = add_all(source, false, NULL);
    return !apart.uneven && apart.count <= EVEN_RUN_ADVANTAGE * merged.count ? apart : merged;
}

/* Makes a loop that runs once over the planned list. */
static bool build_list(struct sl_layout *layout, const struct source *source,
                       const struct builder *plan, struct sl_loop *loop)
{
    size_t count = (size_t)plan->count;
    struct sl_loop_list *list = malloc(sizeof *list + (2 * count + 1) * sizeof(sl_count) +
                                       (plan->has_loops ? count * sizeof(struct sl_loop) : 0));
    if (!list)
        return false;
    sl_count *numbers = (sl_count *)(list + 1);
    *list = (struct sl_loop_list){
        .count = plan->count,
        .offsets = numbers,
        .starts = numbers + count,
        .loops = plan->has_loops ? (struct sl_loop *)(numbers + 2 * count + 1) : NULL,
        .run_bytes = plan->uneven ? 0 : plan->run_bytes,
        .next_owned = layout->owned};
    layout->owned = list;
    list->starts[0] = 0;
    add_all(source, plan->merges, list);
    *loop = (struct sl_loop){
        .offset = plan->origin, .count = 1, .body_bytes = plan->bytes, .list = list};
    return true;
}

/* Gives a loop the stride with which n times its count repeats it n times, `stride` apart. */
static bool make_repeatable(struct sl_layout *layout, struct sl_loop *loop, sl_count stride)
{
    if (loop->count > 1) {
        if ((__int128)loop->count * loop->stride == stride)
            return true;
        struct source source = {.loop = *loop};
        struct builder plan = plan_list(&source);
        if (!build_list(layout, &source, &plan, loop))
            return false;
    }
    loop->stride = stride;
    return true;
}

static bool lay_out_strided(struct sl_layout *layout, const struct sl_blocks *blocks)
{
    struct sl_loop *loop = &layout->one;
    *loop = block_loop(sl_block_at(blocks, 0));
    if (blocks->count == 1)
        return true;
    sl_count stride = sl_block_at(blocks, 1).displacement;
    if (is_run(loop) && stride == loop->body_bytes) {
        loop->body_bytes *= blocks->count;
        return true;
    }
    if (!make_repeatable(layout, loop, stride))
        return false;
    loop->count *= blocks->count;
    return true;
}

static bool is_evenly_spaced(const struct sl_loop_list *list)
{
    for (sl_count i = 2; i < list->count; i++)
        if (list->offsets[i] - list->offsets[i - 1] != list->offsets[1])
            return false;
    return true;
}

static bool lay_out_listed(struct sl_layout *layout, const struct sl_blocks *blocks)
{
    struct source source = {.blocks = blocks};
    struct builder plan = plan_list(&source);
    if (plan.count == 1) {
        layout->one = plan.last;
        return true;
    }
    if (!build_list(layout, &source, &plan, &layout->one))
        return false;

    /* Programs often spell a vector out as an indexed type. */
    const struct sl_loop_list *list = layout->one.list;
    if (list->run_bytes > 0 && is_evenly_spaced(list)) {
        layout->one = (struct sl_loop){.offset = plan.origin,
                                       .count = list->count,
                                       .stride = list->offsets[1],
                                       .body_bytes = list->run_bytes};
        sl_layout_free(layout);
    }
    return true;
}

bool sl_layout_build(struct sl_datatype *type)
{
    struct sl_layout *layout = &type->layout;
    const struct sl_blocks *blocks = &type->blocks;
    if (type->size == 0) {
        type->dense = true;
        return true;
    }
    if (!(blocks->displacements ? lay_out_listed(layout, blocks) : lay_out_strided(layout, blocks)))
        return false;
    type->dense = is_run(&layout->one) && type->extent == type->size;
    layout->many = layout->one;
    return make_repeatable(layout, &layout->many, type->extent);
}

void sl_layout_free(struct sl_layout *layout)
{
    while (layout->owned) {
        struct sl_loop_list *list = layout->owned;
        layout->owned = list->next_owned;
        free(list);
    }
}
