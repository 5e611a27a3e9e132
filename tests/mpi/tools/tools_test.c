/* The life of MPI_T, which is longer than MPI's. */
#include "mpi/tools/tools_test.h"

#include <string.h>

enum { GO_TAG = 900, LAST_TAG };

MPI_T_cvar_handle cvar_named(const char *name)
{
    int index, count;
    MPI_T_cvar_handle handle;
    OK(MPI_T_cvar_get_index(name, &index));
    OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    return handle;
}

MPI_T_pvar_handle pvar_named(MPI_T_pvar_session session, const char *name, int class)
{
    int index, count;
    MPI_T_pvar_handle handle;
    OK(MPI_T_pvar_get_index(name, class, &index));
    OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
    CHECK_EQUAL(count, 1);
    CHECK_EQUAL(MPI_T_pvar_start(session, handle),
                class == MPI_T_PVAR_CLASS_LEVEL ? MPI_T_ERR_PVAR_NO_STARTSTOP : MPI_SUCCESS);
    return handle;
}

long long pvar_value(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    unsigned long long value;
    OK(MPI_T_pvar_read(session, handle, &value));
    return (long long)value;
}

/* The receive for the last message is posted before any is sent. */
void send_unexpected(int count, int bytes, int tag)
{
    if (rank == 0) {
        MPI_Request last;
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, LAST_TAG, WORLD, &last);
        pattern_send(0, 0, 1, GO_TAG);
        MPI_Wait(&last, MPI_STATUS_IGNORE);
        return;
    }
    pattern_receive(0, 0, 0, GO_TAG);
    for (int i = 0; i < count; i++)
        pattern_send(i, bytes, 0, tag);
    pattern_send(0, 0, 0, LAST_TAG);
}

void receive_unexpected(int count, int bytes, int tag)
{
    for (int i = 0; rank == 0 && i < count; i++)
        pattern_receive(i, bytes, 1, tag);
}

static void check_nesting(void)
{
    int provided, count;
    MPI_Count value;
    CHECK_EQUAL(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_EQUAL(MPI_T_init_thread(-5, &provided), MPI_T_ERR_INVALID);
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    MPI_T_cvar_handle handle = cvar_named("SLUICE_BUDGET");
    OK(MPI_T_finalize());
    OK(MPI_T_cvar_read(handle, &value));
    OK(MPI_T_finalize());
    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    CHECK_EQUAL(MPI_T_cvar_read(handle, &value), MPI_T_ERR_INVALID_HANDLE);
}

static void set_up_before_init(void)
{
    MPI_Count bytes;
    MPI_T_cvar_handle budget = cvar_named("SLUICE_BUDGET");
    OK(MPI_T_cvar_read(budget, &bytes));
    CHECK_EQUAL(bytes, 2 << 20);
    CHECK_EQUAL(MPI_T_cvar_write(budget, &(MPI_Count){BUDGET_BYTES - 1}), MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_write(budget, &(MPI_Count){BUDGET_BYTES}));

    CHECK_EQUAL(MPI_T_cvar_write(cvar_named("SLUICE_CREDITS"), &(int){2}), MPI_T_ERR_INVALID);
    CHECK_EQUAL(MPI_T_cvar_write(cvar_named("SLUICE_SWAP"), &(int){0}), MPI_T_ERR_CVAR_SET_NEVER);

    char text[2000] = "";
    MPI_T_cvar_handle interfaces = cvar_named("SLUICE_INTERFACES");
    memset(text, 'x', sizeof text - 1);
    CHECK_EQUAL(MPI_T_cvar_write(interfaces, text), MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_write(interfaces, "eth7"));
    OK(MPI_T_cvar_read(interfaces, text));
    CHECK(strcmp(text, "eth7") == 0);
    OK(MPI_T_cvar_write(interfaces, ""));
    OK(MPI_T_cvar_read(interfaces, text));
    CHECK(strcmp(text, "all") == 0);
}

static MPI_T_pvar_session lifelong;
static MPI_T_pvar_handle ever_sent, budget_now, budget_peak;

static void check_after_finalize(void)
{
    CHECK(pvar_value(lifelong, ever_sent) > 0);
    CHECK_EQUAL(pvar_value(lifelong, budget_now), 0);
    CHECK(pvar_value(lifelong, budget_peak) >= BUDGET_BYTES);
    OK(MPI_T_finalize());
    check_nesting();
    OK(MPI_T_finalize());
}

/* This runs just before MPI_Init. */
int job_thread_level(void)
{
    check_nesting();
    set_up_before_init();
    OK(MPI_T_pvar_session_create(&lifelong));
    ever_sent = pvar_named(lifelong, "messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    budget_now = pvar_named(lifelong, "budget_bytes", MPI_T_PVAR_CLASS_LEVEL);
    budget_peak = pvar_named(lifelong, "budget_bytes_peak", MPI_T_PVAR_CLASS_HIGHWATERMARK);
    CHECK(atexit(check_after_finalize) == 0);
    return MPI_THREAD_FUNNELED;
}

JOB_TEST(a_value_written_before_init_is_the_one_in_force)
{
    CHECK_EQUAL(pvar_value(lifelong, budget_now), BUDGET_BYTES);
    pattern_send(0, 1, 1 - rank, 0);
    pattern_receive(0, 1, 1 - rank, 0);
}

JOB_TEST(only_the_ceiling_can_change_while_mpi_runs)
{
    MPI_Count bytes = 50 << 20;
    MPI_T_cvar_handle ceiling = cvar_named("SLUICE_BUDGET_CEILING");
    CHECK_EQUAL(MPI_T_cvar_write(cvar_named("SLUICE_BUDGET"), &bytes), MPI_T_ERR_CVAR_SET_NEVER);
    OK(MPI_T_cvar_read(ceiling, &bytes));
    CHECK_EQUAL(bytes, 100 << 20);
    OK(MPI_T_cvar_write(ceiling, &(MPI_Count){50 << 20}));
    OK(MPI_T_cvar_read(ceiling, &bytes));
    CHECK_EQUAL(bytes, 50 << 20);
    OK(MPI_T_cvar_handle_free(&ceiling));
    CHECK(ceiling == MPI_T_CVAR_HANDLE_NULL);
    CHECK_EQUAL(MPI_T_cvar_read(ceiling, &bytes), MPI_T_ERR_INVALID_HANDLE);
}
