/* Generalized requests, whose procedures are Fortran's. */
#include "abi/fortran/callbacks.h"
#include "abi/mpich/bridge.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

typedef void procedure(void);

struct generalized {
    procedure *query, *release, *cancel;
    MPI_Aint value;
    MPI_Aint *variable;
    bool is_static; /* Any other variable may be gone by now. */
};

/* The standard gives the procedures the value that extra_state had. Programs written for other
 * libraries also expect to change that very variable, so they can while it has the value. */
static MPI_Aint *lend_state(const struct generalized *request, MPI_Aint *copy)
{
    *copy = request->value;
    return request->is_static && *request->variable == request->value ? request->variable : copy;
}

static void keep_state(struct generalized *request, MPI_Aint value)
{
    if (value != request->value && *request->variable == request->value)
        *request->variable = value;
    request->value = value;
}

static int call_query(void *context, MPI_Status *status)
{
    struct generalized *request = context;
    MPI_Aint copy, *state = lend_state(request, &copy);
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, MPI_Status *, int *))request->query)(state, status, &error);
    keep_state(request, *state);
    return error;
}

static int call_cancel(void *context, int is_complete)
{
    struct generalized *request = context;
    MPI_Aint copy, *state = lend_state(request, &copy);
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, int *, int *))request->cancel)(state, &is_complete, &error);
    keep_state(request, *state);
    return error;
}

static int call_release(void *context)
{
    struct generalized *request = context;
    MPI_Aint copy, *state = lend_state(request, &copy);
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, int *))request->release)(state, &error);
    keep_state(request, *state);
    free(request);
    return error;
}

int fortran_grequest_start(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                           MPI_Grequest_cancel_function *cancel, MPI_Aint *state,
                           MPI_Request *request)
{
    struct generalized *context = sluice_fortran_bridge.allocate(sizeof *context);
    *context = (struct generalized){(procedure *)query,
                                    (procedure *)release,
                                    (procedure *)cancel,
                                    *state,
                                    state,
                                    dladdr(state, &(Dl_info){0}) != 0};
    int error = MPI_Grequest_start(call_query, call_release, call_cancel, context, request);
    if (error)
        free(context);
    return error;
}
