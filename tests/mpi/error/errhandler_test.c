/* Which handler gets a failure, how long handlers live, and what codes remember. */
#include "support/job.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static struct {
    int calls, code, size;
    MPI_Comm comm;
} seen;

static void record(MPI_Comm *comm, int *code, ...)
{
    seen.calls++;
    seen.code = *code;
    seen.comm = *comm;
    MPI_Comm_size(*comm, &seen.size);
}

/* Leaves the communicator with the only reference to the handler. */
static void set_handler(MPI_Comm comm, MPI_Comm_errhandler_function *function)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);
    seen.calls = 0;
}

static int send_to(int dest, MPI_Comm comm)
{
    return MPI_Send(NULL, 0, MPI_INT, dest, 0, comm);
}

/* First, because the harness sets MPI_COMM_SELF's handler after each case. */
JOB_TEST(with_no_communicator_the_world_stands_in_until_self_has_a_handler)
{
    set_handler(WORLD, record);
    CHECK_ERROR(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK(seen.calls == 1 && seen.comm == WORLD);

    set_handler(MPI_COMM_SELF, record);
    CHECK_ERROR(MPI_Type_commit(NULL), MPI_ERR_ARG, "datatype is NULL");
    CHECK(seen.calls == 1 && seen.comm == MPI_COMM_SELF);
}

JOB_TEST(a_new_communicator_inherits_the_handler_and_keeps_it_alive)
{
    MPI_Comm comm;
    set_handler(WORLD, record);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);

    int code = send_to(size, comm);
    CHECK_ERROR(code, MPI_ERR_RANK, "MPI_Send: invalid rank: dest is");
    CHECK(seen.calls == 1 && seen.comm == comm && seen.code == code);

    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(comm, &handler);
    MPI_Comm_free(&comm);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&(MPI_Errhandler){handler});
    CHECK_EQUAL(MPI_Comm_call_errhandler(WORLD, -77), MPI_SUCCESS);
    CHECK(seen.calls == 2 && seen.comm == WORLD && seen.code == -77);

    job_return_errors();
    CHECK_ERROR(MPI_Errhandler_free(&handler), MPI_ERR_ERRHANDLER, "has been freed");
}

JOB_TEST(a_predefined_handler_may_be_fetched_and_freed)
{
    for (int i = 0; i < 2; i++) {
        MPI_Errhandler handler;
        MPI_Comm_get_errhandler(WORLD, &handler);
        CHECK(handler == MPI_ERRORS_ARE_FATAL);
        MPI_Errhandler_free(&handler);
    }
}

JOB_TEST(a_failed_request_goes_to_its_communicator_though_that_was_freed)
{
    int two[2] = {0}, one;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    set_handler(comm, record);
    MPI_Irecv(&one, 1, MPI_INT, rank, 0, comm, &request);
    MPI_Send(two, 2, MPI_INT, rank, 0, comm);
    MPI_Comm_free(&(MPI_Comm){comm});

    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "MPI_Wait: ");
    CHECK(seen.calls == 1 && seen.comm == comm && seen.size == size);

    /* The blame does not outlast its call, and the communicator is now gone. */
    job_return_errors();
    CHECK_ERROR(MPI_Barrier(comm), MPI_ERR_COMM, "has been freed");
    CHECK_EQUAL(seen.calls, 1);
}

static jmp_buf recovery;

static void jump_out(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(recovery, 1);
}

JOB_TEST(a_handler_may_jump_out)
{
    set_handler(WORLD, jump_out);
    if (!setjmp(recovery)) {
        send_to(size, WORLD);
        job_fail(__FILE__, __LINE__, "the handler was not called");
    }
    CHECK_EQUAL(MPI_Barrier(WORLD), MPI_SUCCESS);
}

JOB_TEST(recent_codes_keep_their_messages_and_old_ones_their_class)
{
    enum { FAILURES = 100, KEPT = 64 };
    int codes[FAILURES];
    job_return_errors();
    for (int i = 0; i < FAILURES; i++)
        codes[i] = send_to(1000 + i, WORLD);

    for (int i = 0; i < FAILURES; i++) {
        char cause[32], text[MPI_MAX_ERROR_STRING];
        int length;
        snprintf(cause, sizeof cause, "dest is %d,", 1000 + i);
        CHECK_ERROR(codes[i], MPI_ERR_RANK, i < FAILURES - KEPT ? "invalid rank" : cause);
        MPI_Error_string(codes[i], text, &length);
        CHECK_EQUAL(length, strlen(text));
        CHECK_EQUAL(strstr(text, "dest is") != NULL, i >= FAILURES - KEPT);
    }
}

JOB_TEST(codes_stay_in_range_however_many_calls_fail)
{
    job_return_errors();
    for (int i = 0; i < 1000; i++) {
        int code = send_to(size, WORLD);
        CHECK(code > MPI_SUCCESS && code <= MPI_ERR_LASTCODE);
        CHECK_ERROR(code, MPI_ERR_RANK, "dest is");
    }
}

JOB_TEST(every_class_is_its_own_class_and_has_a_meaning)
{
    job_return_errors();
    int classes = 0;
    for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI + MPI_T_ERR_PVAR_NO_ATOMIC; code++) {
        char text[MPI_MAX_ERROR_STRING];
        int class, length;
        if (MPI_Error_class(code, &class) != MPI_SUCCESS || class != code)
            continue;
        MPI_Error_string(code, text, &length);
        CHECK(length > 0 && !strstr(text, "null"));
        classes++;
    }
    CHECK_EQUAL(classes, 63 + 18 + 3); /* The standard's, MPI_T's, and those for failures. */
    CHECK_ERROR(MPI_T_ERR_CVAR_SET_NEVER, MPI_T_ERR_CVAR_SET_NEVER, "control variable");
    CHECK_ERROR(MPI_ERR_TRUNCATE, MPI_ERR_TRUNCATE, "message truncated");
}

static int last_used_code(void)
{
    int *value, found;
    MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &value, &found);
    return *value;
}

JOB_TEST(classes_codes_and_strings_are_added_and_removed_in_order)
{
    int class, code, standard_code;
    job_return_errors();
    MPI_Add_error_class(&class);
    CHECK(class > MPI_ERR_LASTCODE && last_used_code() == class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_code(MPI_ERR_IO, &standard_code);
    MPI_Add_error_string(code, "replaced");
    MPI_Add_error_string(code, "no convergence");
    CHECK_ERROR(code, class, "no convergence");
    CHECK_ERROR(standard_code, MPI_ERR_IO, "");

    char too_long[MPI_MAX_ERROR_STRING + 1] = "";
    memset(too_long, 'x', MPI_MAX_ERROR_STRING);
    CHECK_ERROR(MPI_Add_error_string(code, too_long), MPI_ERR_ARG, "longer than 511");
    CHECK_ERROR(MPI_Add_error_string(MPI_ERR_IO, "mine"), MPI_ERR_ARG, "has added");
    CHECK_ERROR(MPI_Add_error_code(code, &(int){0}), MPI_ERR_ARG, "not a class");
    CHECK_ERROR(MPI_Remove_error_class(class), MPI_ERR_ARG, "still has codes");
    CHECK_ERROR(MPI_Remove_error_code(class), MPI_ERR_ARG, "not an error code");
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG, "still has a string");

    CHECK_EQUAL(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_code(standard_code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_class(class), MPI_SUCCESS);
    CHECK_ERROR(MPI_Error_class(code, &class), MPI_ERR_ARG, "not an error code");
    CHECK_EQUAL(last_used_code(), MPI_ERR_LASTCODE);
}

static MPI_Session failed_session;

static void record_session(MPI_Session *session, int *code, ...)
{
    failed_session = *session;
    seen.code = *code;
}

JOB_TEST(a_session_has_its_own_kind_of_handler_from_its_first_call)
{
    MPI_Errhandler handler;
    MPI_Session session;
    MPI_Session_create_errhandler(record_session, &handler);
    CHECK_ERROR(MPI_Session_init(MPI_INFO_NULL, handler, NULL), MPI_ERR_ARG, "session is NULL");
    CHECK(failed_session == MPI_SESSION_NULL);
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    CHECK_ERROR(MPI_Session_get_info(session, NULL), MPI_ERR_ARG, "info_used is NULL");
    CHECK(failed_session == session);
    MPI_Session_call_errhandler(session, MPI_ERR_IO);
    CHECK_EQUAL(seen.code, MPI_ERR_IO);
    MPI_Session_finalize(&session);

    job_return_errors();
    CHECK_ERROR(MPI_Comm_set_errhandler(WORLD, handler), MPI_ERR_ERRHANDLER, "made for sessions");
    MPI_Errhandler_free(&handler);
}

static MPI_Win failed_win;

static void record_win(MPI_Win *win, int *code, ...)
{
    failed_win = *win;
    seen.code = *code;
}

JOB_TEST(a_window_has_its_own_handler)
{
    MPI_Errhandler handler;
    MPI_Win win;
    job_return_errors();
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    MPI_Win_get_errhandler(win, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(record_win, &handler);
    MPI_Win_set_errhandler(win, handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Win_unlock(0, win), MPI_ERR_RMA_SYNC, "MPI_Win_unlock");
    CHECK(failed_win == win);
    MPI_Win_call_errhandler(win, MPI_ERR_DISP);
    CHECK_EQUAL(seen.code, MPI_ERR_DISP);
    MPI_Win_free(&win);
}
