#include "mpi/runtime/world.h"

#include "base/events.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "mpi/phase/phase.h"
#include "mpi/runtime/runtime.h"

#include <pthread.h>

/* A library that asks in a program with sessions alone is told what is true: any thread may call.
 */
static enum sl_thread_level thread_level = SL_THREAD_MULTIPLE;
static pthread_t main_thread;

sl_status sl_init_thread(enum sl_thread_level required, enum sl_thread_level *provided)
{
    if (sl_world_phase != SL_BEFORE_INIT)
        return sl_fail(SL_ERR_OTHER, "MPI has been %s already",
                       sl_world_phase == SL_RUNNING ? "initialized" : "finalized");
    sl_status status = sl_runtime_join(required);
    if (status != SL_OK)
        return status;
    *provided = thread_level = required;
    main_thread = pthread_self();
    sl_world_phase = SL_RUNNING;
    return SL_OK;
}

sl_status sl_init(void)
{
    enum sl_thread_level provided;
    return sl_init_thread(SL_THREAD_SINGLE, &provided);
}

static sl_status delete_attributes(void)
{
    sl_status status = sl_attributes_clear(&SL_COMM_SELF->attributes, SL_COMM_SELF);
    if (status == SL_OK)
        status = sl_attributes_clear(&SL_COMM_WORLD->attributes, SL_COMM_WORLD);
    for (int i = 0; i < SL_PREDEFINED_TYPES && status == SL_OK; i++) {
        struct sl_datatype *type = &sl_predefined_datatypes[i];
        status = sl_attributes_clear(&type->attributes, type);
    }
    return status;
}

sl_status sl_finalize(void)
{
    if (sl_world_phase != SL_RUNNING)
        return sl_fail(SL_ERR_OTHER, "MPI has %s",
                       sl_world_phase == SL_FINALIZED ? "been finalized already"
                                                      : "not been initialized by MPI_Init");
    sl_status status = delete_attributes();
    if (status != SL_OK)
        return status;
    sl_event_raise((struct sl_event){.type = SL_EVENT_FINALIZING});
    status = sl_runtime_leave_world();
    sl_world_phase = SL_FINALIZED;
    return status;
}

sl_status sl_initialized(int *flag)
{
    *flag = sl_world_phase != SL_BEFORE_INIT;
    return SL_OK;
}

sl_status sl_finalized(int *flag)
{
    *flag = sl_world_phase == SL_FINALIZED;
    return SL_OK;
}

sl_status sl_query_thread(enum sl_thread_level *provided)
{
    *provided = thread_level;
    return SL_OK;
}

sl_status sl_is_thread_main(int *flag)
{
    *flag = sl_world_phase != SL_BEFORE_INIT && pthread_equal(pthread_self(), main_thread);
    return SL_OK;
}

sl_status sl_abort(struct sl_comm *comm SL_UNUSED, int exit_code)
{
    sl_fail(SL_ERR_OTHER, "the program called MPI_Abort with code %d", exit_code);
    sl_logbook_fail(SL_CAUSE_ABORT, -1, sl_failure_text());
    sl_warn("%s", sl_failure_text());
    sl_end_job(exit_code);
}
