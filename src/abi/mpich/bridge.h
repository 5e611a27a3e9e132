/* What libmpifort needs of libmpi beyond the C API. The two are built together, so this is private
 * and may change. Each of these functions takes the engine itself. */
#ifndef SL_ABI_MPICH_BRIDGE_H
#define SL_ABI_MPICH_BRIDGE_H
#include "mpi/types.h"

#include <mpi.h>

enum { ABI_MOST_DIMENSIONS = 15 };

/* An array section: runs of adjacent bytes, on a grid whose first dimension varies fastest. MPI
 * treats it as the buffer that the runs would make if they were joined. */
struct abi_section {
    char *base;
    sl_count element_bytes, run_bytes, run_count;
    int dimension_count;
    struct abi_dimension {
        sl_count extent, stride_bytes;
    } dimensions[ABI_MOST_DIMENSIONS];
};

struct abi_message {
    void *address;
    MPI_Count count;
    MPI_Datatype type;
};

enum abi_use { ABI_READ, ABI_WRITTEN };

/* What was made for the sections of one call, and the first failure in that. It starts zeroed. */
struct abi_held {
    struct abi_hold *first;
    sl_status failure;
};

struct abi_bridge {
    /* As sl_alloc. */
    void *(*allocate)(size_t bytes);

    /* The functions of this new keyval are Fortran's. `is_narrow` if they take INTEGERs. */
    void (*adopt_keyval)(int keyval, bool is_narrow);

    /* An attribute that exists is, from now on, an integer whose address C gets. */
    void (*mark_integer)(enum sl_object_kind kind, int handle, int keyval);

    /* The attribute as Fortran sees it, or 0 if there is none. The keyval is not predefined. */
    MPI_Aint (*get_integer)(enum sl_object_kind kind, int handle, int keyval);

    /* Changes the count and type to reach the same data in the section. It leaves bad ones as they
     * are, for the call to refuse. */
    void (*fit)(struct abi_held *held, const char *name, const struct abi_section *section,
                struct abi_message *message);

    /* A copy of the section without its gaps. */
    void *(*copy)(struct abi_held *held, const struct abi_section *section, enum abi_use use);

    /* Fails, because this argument may have no gaps. */
    void (*refuse_gaps)(struct abi_held *held, const char *name);

    /* Ends a call that returned `error`, or raises held->failure on the object, and gives what the
     * program gets. Copies are written back now, or if there is a request, when it completes. */
    int (*let_go)(struct abi_held *held, int error, const char *call, enum sl_object_kind kind,
                  int handle, const MPI_Request *request);
};

SL_EXPORT extern const struct abi_bridge sluice_fortran_bridge;

#endif
