/* Data representations: how values are written in a file. Each lasts as long as the process. */
#ifndef SL_MPI_IO_DATAREP_H
#define SL_MPI_IO_DATAREP_H
#include "mpi/datatype/datatype.h"
#include "mpi/io/disk.h"

enum { SL_DATAREP_NAME_BYTES = 128 };

/* The basic elements from `first` on of the data at `buffer`, and where they are in the file's
 * form. */
struct sl_elements {
    void *buffer;
    struct sl_datatype *type;
    sl_count first, count;
    void *file_form;
};

/* A user's function, and the ABI's way to call it. Without `invoke`, nothing is converted. */
struct sl_converter {
    sl_status (*invoke)(void (*function)(void), struct sl_elements elements, void *state);
    void (*function)(void);
};

struct sl_sizer {
    sl_status (*invoke)(void (*function)(void), struct sl_datatype *basic, sl_count *bytes,
                        void *state);
    void (*function)(void);
};

struct sl_datarep {
    char name[SL_DATAREP_NAME_BYTES];
    struct sl_converter converters[2]; /* By enum sl_way. */
    struct sl_sizer sizer;             /* Without `invoke`, sizes are those in memory. */
    void *state;
    const struct sl_datarep *next;
};

extern const struct sl_datarep sl_native_datarep;

sl_status sl_datarep_find(const char *name, const struct sl_datarep **datarep);

/* Gives a reference to the type as it would lie in a file. */
sl_status sl_datarep_scale(const struct sl_datarep *datarep, struct sl_datatype *type,
                           struct sl_datatype **scaled);

static inline bool sl_datarep_calls_program(const struct sl_datarep *datarep, enum sl_way way)
{
    return datarep->converters[way].function;
}

sl_status sl_register_datarep(const char *name, struct sl_converter reader,
                              struct sl_converter writer, struct sl_sizer sizer, void *state);

#endif
