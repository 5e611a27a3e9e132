#include "mpi/blame/blame.h"

#include "base/logbook.h"
#include "base/memory.h"
#include "mpi/blame/postponed.h"
#include "mpi/comm/comm.h"
#include "mpi/phase/phase.h"
#include "stream/owner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static SL_THREAD_LOCAL struct blame {
    struct sl_errhandler *handler; /* Retained. NULL while nobody is blamed. */
    struct sl_comm *comm;          /* Retained, or NULL. */
    struct sl_object object;       /* A copy, or zero for a null handle. */
    bool is_lasting;               /* The handler applies while the library is not running. */
} blamed;

void sl_blame_errors(const struct sl_errors *errors)
{
    if (blamed.handler)
        return;
    blamed = (struct blame){.handler = sl_errhandler_share(errors->handler),
                            .is_lasting = errors->kind == SL_SESSION_OBJECT};
    if (errors->owner)
        blamed.object = *errors->owner;
}

void sl_blame(struct sl_comm *comm)
{
    if (blamed.handler)
        return;
    sl_blame_errors(comm->acts_for ? comm->acts_for : &comm->errors);
    sl_comm_retain(comm);
    blamed.comm = comm;
}

static struct blame take_blame(void)
{
    struct blame blame = blamed;
    blamed = (struct blame){0};
    return blame;
}

static void release_blame(struct blame blame)
{
    if (blame.handler)
        sl_errhandler_release(blame.handler);
    if (blame.comm)
        sl_comm_release(blame.comm);
}

struct sl_postponed {
    struct blame blame;
    char text[SL_FAILURE_TEXT_BYTES];
};

struct sl_postponed *sl_postpone_failure(struct sl_postponed *earlier)
{
    struct sl_postponed *postponed = earlier;
    if (!postponed) {
        postponed = sl_alloc_zeroed(1, sizeof *postponed);
        snprintf(postponed->text, sizeof postponed->text, "%s", sl_failure_text());
    }
    if (postponed->blame.handler)
        release_blame(take_blame());
    else
        postponed->blame = take_blame();
    return postponed;
}

void sl_resume_failure(struct sl_postponed *postponed)
{
    release_blame(take_blame());
    blamed = postponed->blame;
    sl_fail(SL_ERR_OTHER, "%s", postponed->text);
    free(postponed);
}

static _Noreturn void end_job(const char *message)
{
    sl_logbook_fail(SL_CAUSE_ERROR, -1, message);
    sl_warn("%s", message);
    sl_end_job(EXIT_FAILURE);
}

static void run_handler(const struct blame *blame, int *code, const char *message)
{
    if (blame->handler == SL_ERRORS_RETURN)
        return;
    if (sl_object_is_predefined(&blame->handler->object))
        end_job(message);

    struct sl_error_callback user = blame->handler->user;
    sl_engine_leave();
    user.invoke(user.function, blame->object.references ? &blame->object : NULL, code);
    sl_engine_enter();
}

int sl_raise(int code, const char *message)
{
    if (sl_phase != SL_RUNNING && !blamed.is_lasting)
        end_job(message);

    /* Programs written before MPI 4 expect the world's handler where the standard names self's. */
    sl_blame(SL_COMM_SELF->errors.was_set ? SL_COMM_SELF : SL_COMM_WORLD);
    struct blame blame = take_blame();
    run_handler(&blame, &code, message);
    release_blame(blame);
    return code;
}

sl_status sl_call_errhandler(const struct sl_errors *errors, struct sl_error_code code)
{
    static const char *const prefixes[] = {[SL_COMM_OBJECT] = "MPI_Comm",
                                           [SL_FILE_OBJECT] = "MPI_File",
                                           [SL_SESSION_OBJECT] = "MPI_Session",
                                           [SL_WIN_OBJECT] = "MPI_Win"};
    char message[sizeof "MPI_Session_call_errhandler: " + SL_ERROR_STRING_BYTES];
    char *cause = stpcpy(stpcpy(message, prefixes[errors->kind]), "_call_errhandler: ");
    sl_error_describe(code, cause);
    sl_blame_errors(errors);
    sl_raise(code.number, message);
    return SL_OK;
}
