/* Generalized requests, whose procedures are Fortran's. */
#include "abi/fortran/callbacks.h"
#include "abi/mpich/bridge.h"

#include <stdlib.h>

typedef void procedure(void);

struct generalized {
    procedure *query, *release, *cancel;
    MPI_Aint value;
    MPI_Aint *variable; /* NULL once it has been used for something else. */
};

/* The standard gives the procedures the value that extra_state had. Programs written for other
 * libraries also expect to change that very variable, so they get it while it has the value. */
static MPI_Aint *state_of(struct generalized *request)
{
    if (request->variable && *request->variable != request->value)
        request->variable = NULL;
    return request->variable ? request->variable : &request->value;
}

static int call_query(void *context, MPI_Status *status)
{
    struct generalized *request = context;
    MPI_Aint *state = state_of(request);
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, MPI_Status *, int *))request->query)(state, status, &error);
    request->value = *state;
    return error;
}

static int call_cancel(void *context, int is_complete)
{
    struct generalized *request = context;
    MPI_Aint *state = state_of(request);
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, int *, int *))request->cancel)(state, &is_complete, &error);
    request->value = *state;
    return error;
}

static int call_release(void *context)
{
    struct generalized *request = context;
    int error = MPI_SUCCESS;
    ((void (*)(MPI_Aint *, int *))request->release)(state_of(request), &error);
    free(request);
    return error;
}

int fortran_grequest_start(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                           MPI_Grequest_cancel_function *cancel, MPI_Aint *state,
                           MPI_Request *request)
{
    struct generalized *context = sluice_fortran_bridge.allocate(sizeof *context);
    *context = (struct generalized){(procedure *)query, (procedure *)release, (procedure *)cancel,
                                    *state, state};
    int error = MPI_Grequest_start(call_query, call_release, call_cancel, context, request);
    if (error)
        free(context);
    return error;
}
