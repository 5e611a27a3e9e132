/* The vocabulary of src/mpi/, which never sees an mpi.h.
 *
 * MPI_Xxx_yyy is implemented once, by sl_xxx_yyy, with the standard's parameters in the
 * standard's order: objects for handles, sl_count for every count, displacement and address,
 * and the constants below. The binding has checked what api/ says of each parameter, and owns
 * the engine for the length of the call. Outputs are written only on success. */
#ifndef SL_MPI_TYPES_H
#define SL_MPI_TYPES_H
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef int64_t sl_count;

struct sl_comm;
struct sl_datatype;
struct sl_errhandler;
struct sl_group;
struct sl_info;
struct sl_message;
struct sl_op;
struct sl_request;

/* Numbered as in the standard ABI. */
enum {
    SL_ANY_SOURCE = -1,
    SL_ANY_TAG = -2,
    SL_PROC_NULL = -3,
    SL_ROOT = -4,
    SL_UNDEFINED = -32766,
    SL_TAG_UB = INT32_MAX
};

#define SL_IN_PLACE ((void *)-1)
#define SL_BUFFER_AUTOMATIC ((void *)-2)

enum sl_thread_level {
    SL_THREAD_SINGLE,
    SL_THREAD_FUNNELED,
    SL_THREAD_SERIALIZED,
    SL_THREAD_MULTIPLE
};
/* The objects that have error handlers or attributes. */
enum sl_object_kind {
    SL_COMM_OBJECT,
    SL_FILE_OBJECT,
    SL_SESSION_OBJECT,
    SL_TYPE_OBJECT,
    SL_WIN_OBJECT
};

static inline const char *sl_object_kind_plural(enum sl_object_kind kind)
{
    static const char *const plurals[] = {"communicators", "files", "sessions", "datatypes",
                                          "windows"};
    return plurals[kind];
}

enum sl_comparison { SL_IDENT, SL_CONGRUENT, SL_SIMILAR, SL_UNEQUAL };

/* What MPI_Status tells. A function that takes a pointer to one takes NULL for "ignore". */
struct sl_outcome {
    sl_count bytes;
    int source;
    int tag;
    sl_status error;
    bool cancelled;
};

#endif
