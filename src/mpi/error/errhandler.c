#include "mpi/error/errhandler.h"

#include "mpi/comm/comm.h"
#include "mpi/runtime/runtime.h"
#include "stream/owner.h"

#include <stdlib.h>
#include <string.h>

struct sl_errhandler sl_predefined_errhandlers[SL_PREDEFINED_ERRHANDLERS] = {
    {.object = SL_PREDEFINED_OBJECT(SL_ERRORS_ARE_FATAL_INDEX)},
    {.object = SL_PREDEFINED_OBJECT(SL_ERRORS_ABORT_INDEX)},
    {.object = SL_PREDEFINED_OBJECT(SL_ERRORS_RETURN_INDEX)},
};

struct sl_table sl_errhandlers = SL_TABLE("error handlers", struct sl_errhandler,
                                          sl_predefined_errhandlers, SL_PREDEFINED_ERRHANDLERS);

static SL_THREAD_LOCAL struct sl_comm *blamed;
static bool self_has_own_handler;

static _Noreturn void end_job(const char *message)
{
    sl_warn("%s", message);
    sl_end_job(EXIT_FAILURE);
}

static void run_handler(struct sl_comm *comm, int code, const char *message)
{
    if (comm->errhandler->object.index == SL_ERRORS_RETURN_INDEX)
        return;
    if (sl_object_is_predefined(&comm->errhandler->object))
        end_job(message);

    struct sl_error_callback user = comm->errhandler->user;
    sl_engine_leave();
    user.invoke(user.function, comm, code);
    sl_engine_enter();
}

void sl_blame(struct sl_comm *comm)
{
    if (blamed)
        return;
    sl_comm_retain(comm);
    blamed = comm;
}

void sl_raise(struct sl_comm *comm, int code, const char *message)
{
    if (sl_phase != SL_RUNNING)
        end_job(message);

    /* Programs written before MPI 4 expect the world's handler where the standard names self's. */
    if (!comm)
        comm = self_has_own_handler ? SL_COMM_SELF : SL_COMM_WORLD;
    sl_blame(comm);
    comm = blamed;
    blamed = NULL;
    run_handler(comm, code, message);
    sl_comm_release(comm);
}

sl_status sl_comm_create_errhandler(struct sl_error_callback callback,
                                    struct sl_errhandler **handler)
{
    *handler = sl_table_new(&sl_errhandlers);
    (*handler)->user = callback;
    return SL_OK;
}

sl_status sl_comm_set_errhandler(struct sl_comm *comm, struct sl_errhandler *handler)
{
    sl_errhandler_retain(handler);
    sl_errhandler_release(comm->errhandler);
    comm->errhandler = handler;
    self_has_own_handler |= comm == SL_COMM_SELF;
    return SL_OK;
}

sl_status sl_comm_get_errhandler(struct sl_comm *comm, struct sl_errhandler **handler)
{
    sl_errhandler_retain(comm->errhandler);
    *handler = comm->errhandler;
    return SL_OK;
}

sl_status sl_comm_call_errhandler(struct sl_comm *comm, struct sl_error_code code)
{
    static const char call[] = "MPI_Comm_call_errhandler: ";
    char message[sizeof call + SL_ERROR_STRING_BYTES];
    sl_error_describe(code, stpcpy(message, call));
    sl_raise(comm, code.number, message);
    return SL_OK;
}

sl_status sl_errhandler_free(struct sl_errhandler **handler)
{
    sl_errhandler_release(*handler);
    *handler = NULL;
    return SL_OK;
}
