/* Datatypes: what communication needs to know of one. */
#ifndef SL_MPI_DATATYPE_H
#define SL_MPI_DATATYPE_H
#include "base/table.h"
#include "mpi/types.h"

struct sl_datatype {
    struct sl_object object;
    sl_count size; /* Bytes of data in one element. */
    sl_count true_lb;
    bool committed;
    bool dense; /* Any number of elements lie in order, with no gap, from true_lb on. */
    sl_count lb, extent, true_extent;
};

extern struct sl_table sl_datatypes;

void sl_datatype_destroy(struct sl_datatype *type);

static inline void sl_datatype_retain(struct sl_datatype *type)
{
    sl_object_retain(&type->object);
}

static inline void sl_datatype_release(struct sl_datatype *type)
{
    if (sl_object_release(&type->object))
        sl_datatype_destroy(type);
}

/* An address within a user's buffer, which may be MPI_BOTTOM: C allows no arithmetic on NULL. */
static inline char *sl_displace(const void *buffer, sl_count bytes)
{
    return (char *)((uintptr_t)buffer + (uintptr_t)bytes);
}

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
