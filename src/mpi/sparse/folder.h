/* Combining packed values as a stage's fold says, for any type and operation. */
#ifndef SL_MPI_SPARSE_FOLDER_H
#define SL_MPI_SPARSE_FOLDER_H
#include "mpi/op/op.h"
#include "mpi/sparse/plan.h"

struct sl_folder {
    struct sl_datatype *type;
    struct sl_op *op;
    size_t value_bytes;
    size_t chunk_count; /* Values that are handled at a time, so that they stay in the cache. */
    char *chunk;        /* Room for so many, packed. */
    /* Unless `type` lays values out as they are packed: room for two chunks in its layout. */
    char *spread;
    sl_count left_offset, right_offset;
};

/* It keeps the type and the operation alive. */
struct sl_folder sl_folder_new(struct sl_datatype *type, struct sl_op *op);
void sl_folder_free(struct sl_folder *folder);

/* Writes the totals into the stage's array, from the values that have arrived there. */
void sl_fold_stage(const struct sl_folder *folder, const struct sl_stage *stage, char *values);

#endif
