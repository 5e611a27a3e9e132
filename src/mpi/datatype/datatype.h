/* Datatypes: what communication needs to know of one. type_calls.h has the MPI calls.
 *
 * Only `committed`, the reference counts, the attributes, the given name and the digest change
 * once a type is made. */
#ifndef SL_MPI_DATATYPE_H
#define SL_MPI_DATATYPE_H
#include "base/table.h"
#include "mpi/attribute/attribute.h"
#include "mpi/attribute/name.h"
#include "mpi/datatype/layout.h"
#include "mpi/datatype/predefined.h"
#include "mpi/types.h"

/* Types nest at most this deep, which bounds the stack of everything that walks one. */
enum { SL_TYPE_DEPTH_LIMIT = 1024 };

/* The `basic` of a type that is not made of a single predefined type. */
enum { SL_TYPE_MIXED = SL_PREDEFINED_TYPES };

/* What a type was made of, as its constructor was told: `count` blocks, each some elements of an
 * older type. Where an array is NULL, the member before it serves for every block. */
struct sl_blocks {
    sl_count count;
    sl_count length;
    const sl_count *lengths;
    sl_count stride;
    const sl_count *displacements;
    struct sl_datatype *type;
    struct sl_datatype *const *types;
    bool in_extents; /* The stride and displacements count extents of `type`, not bytes. */
};

/* The constructors. Those up to SL_COMBINER_VALUE_INDEX give predefined types. */
enum sl_combiner {
    SL_COMBINER_NAMED,
    SL_COMBINER_F90_INTEGER,
    SL_COMBINER_F90_REAL,
    SL_COMBINER_F90_COMPLEX,
    SL_COMBINER_VALUE_INDEX,
    SL_COMBINER_DUP,
    SL_COMBINER_CONTIGUOUS,
    SL_COMBINER_VECTOR,
    SL_COMBINER_HVECTOR,
    SL_COMBINER_INDEXED,
    SL_COMBINER_HINDEXED,
    SL_COMBINER_INDEXED_BLOCK,
    SL_COMBINER_HINDEXED_BLOCK,
    SL_COMBINER_STRUCT,
    SL_COMBINER_SUBARRAY,
    SL_COMBINER_DARRAY,
    SL_COMBINER_RESIZED
};

/* What the blocks do not tell of how a type was made. recipe.h reads it. */
struct sl_recipe {
    enum sl_combiner combiner;
    bool is_large;               /* The program called the constructor's large-count form. */
    sl_count *numbers;           /* Owned: the arguments, for an array or a predefined type. */
    struct sl_datatype *element; /* Of an array. The blocks keep it alive. */
};

struct sl_datatype {
    struct sl_object object;
    sl_count size; /* Bytes of data in one element. */
    sl_count true_lb;
    bool committed;
    bool dense;    /* Any number of elements lie in order, with no gap, from true_lb on. */
    uint8_t basic; /* The predefined type that all its data has, or SL_TYPE_MIXED. */
    uint8_t alignment;
    bool sticky_lb, sticky_ub; /* Set by resizing or by a marker, not by where the data lies. */
    uint16_t depth;
    sl_count lb, extent, true_extent;
    sl_count basic_count;   /* Basic elements in one element; a pair has two. */
    sl_count external_size; /* Its size in external32, which is never more. */
    const char *name;       /* For messages: "MPI_INT", "a vector type". */
    struct sl_layout layout;
    struct sl_blocks blocks; /* Owns its arrays, and a reference to each type. */
    struct sl_attributes attributes;
    struct sl_name given_name;
    uint32_t handle_count; /* The program's. The attributes go when it frees the last. */
    struct sl_recipe recipe;
    uint64_t digest; /* Of its basic types, for SLUICE_CHECK, or 0 until that is needed. */
};

extern struct sl_datatype sl_predefined_datatypes[SL_PREDEFINED_TYPES];
extern struct sl_table sl_datatypes;

#define SL_BYTE (&sl_predefined_datatypes[SL_TYPE_BYTE])

/* `length` elements of `type`, from `displacement` bytes on. */
struct sl_block {
    sl_count displacement, length;
    struct sl_datatype *type;
};

/* One block of a type that has been made, so that nothing here overflows. */
static inline struct sl_block sl_block_at(const struct sl_blocks *blocks, sl_count index)
{
    struct sl_block block = {.length = blocks->lengths ? blocks->lengths[index] : blocks->length,
                             .type = blocks->types ? blocks->types[index] : blocks->type};
    /* Only the places of blocks that hold data matter, and only those are known to fit. */
    if (block.length > 0 && block.type->size > 0) {
        sl_count place =
            blocks->displacements ? blocks->displacements[index] : index * blocks->stride;
        block.displacement = blocks->in_extents ? place * block.type->extent : place;
    }
    return block;
}

/* The older types that some blocks name: one for each block, or one for all. */
static inline struct sl_datatype *const *sl_older_types(const struct sl_blocks *blocks,
                                                        sl_count *count)
{
    *count = blocks->type ? 1 : blocks->count;
    return blocks->type ? &blocks->type : blocks->types;
}

/* In the standard's sense, which takes in some types that have no name and are made on demand. */
static inline bool sl_datatype_is_predefined(const struct sl_datatype *type)
{
    return type->recipe.combiner <= SL_COMBINER_VALUE_INDEX;
}

void sl_datatype_destroy(struct sl_datatype *type);

static inline void sl_datatype_retain(struct sl_datatype *type)
{
    sl_object_retain(&type->object);
}

/* Returns the type, as one more handle for the program to free, unless it is predefined. */
static inline struct sl_datatype *sl_datatype_hand_out(struct sl_datatype *type)
{
    if (!sl_datatype_is_predefined(type)) {
        sl_datatype_retain(type);
        type->handle_count++;
    }
    return type;
}

static inline void sl_datatype_release(struct sl_datatype *type)
{
    if (sl_object_release(&type->object))
        sl_datatype_destroy(type);
}

static inline const char *sl_element_name(const struct sl_datatype *type)
{
    return type->basic == SL_TYPE_MIXED ? "several predefined types"
                                        : sl_predefined_datatypes[type->basic].name;
}

/* An address within a user's buffer, which may be MPI_BOTTOM: C allows no arithmetic on NULL. */
static inline char *sl_displace(const void *buffer, sl_count bytes)
{
    return (char *)((uintptr_t)buffer + (uintptr_t)bytes);
}

/* The memory that `count` elements touch: `bytes` of it, from `lowest` bytes past the buffer's
 * address. A span too long to count is given as INT64_MAX bytes, which no allocation grants. */
void sl_datatype_span(const struct sl_datatype *type, sl_count count, sl_count *lowest,
                      sl_count *bytes);

/* Copies bytes [offset, offset + bytes) of the packed form of the elements at `buffer`. These keep
 * no state, so a transfer may stop and resume at any byte. The type is committed. */
void sl_datatype_pack(const struct sl_datatype *type, const void *buffer, sl_count offset,
                      void *packed, sl_count bytes);
void sl_datatype_unpack(const struct sl_datatype *type, void *buffer, sl_count offset,
                        const void *packed, sl_count bytes);

/* Copies the first `bytes` of data from one layout into another. */
void sl_datatype_copy(const struct sl_datatype *from_type, const void *from,
                      const struct sl_datatype *to_type, void *to, sl_count bytes);

#endif
