/* The program's data as the bytes that the file holds, a stretch at a time and in order.
 *
 * Data that has no gaps and needs no conversion is used where it is. Other data passes through
 * memory that is as long as the longest stretch. A stretch may end within an element. */
#ifndef SL_MPI_IO_STAGE_H
#define SL_MPI_IO_STAGE_H
#include "mpi/io/datarep.h"

/* What a call reads into or writes from. */
struct sl_file_data {
    enum sl_way way;
    void *buffer;
    sl_count count;
    struct sl_datatype *type;
};

struct sl_file_stage {
    struct sl_file_data data;
    const struct sl_datarep *datarep;
    struct sl_datatype *scaled; /* The data's type as it is in the file. */
    /* These count bytes of the file's form: all, those passed, and those converted. */
    sl_count bytes, done, converted;
    char *room; /* Begins with the bytes between `done` and `converted`, whichever is less. */
    sl_count room_bytes;
};

/* Only these two need the engine. A stage that fails to open is empty, and is closed too. */
sl_status sl_stage_open(struct sl_file_stage *stage, struct sl_file_data data,
                        const struct sl_datarep *datarep);
void sl_stage_close(struct sl_file_stage *stage);

/* The bytes still to come, but no more than `room_bytes` if they need room. */
sl_count sl_stage_reach(const struct sl_file_stage *stage, sl_count room_bytes);

/* Gives the next `bytes` to be written, or the place for the next to be read. */
sl_status sl_stage_begin(struct sl_file_stage *stage, sl_count bytes, char **stretch);

/* The first `bytes` of the stretch have been moved. If that is not all, no stretch follows. */
sl_status sl_stage_end(struct sl_file_stage *stage, sl_count bytes);

/* What has been moved, in bytes of the program's data. */
sl_count sl_stage_moved(const struct sl_file_stage *stage);

#endif
