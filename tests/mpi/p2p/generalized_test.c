/* Generalized requests. */
#include "support/job.h"

#include <pthread.h>

struct operation {
    int queries, frees, cancels, was_complete;
    int query_code, free_code, cancel_code;
};

static int query(void *extra_state, MPI_Status *status)
{
    struct operation *operation = extra_state;
    operation->queries++;
    status->MPI_SOURCE = MPI_UNDEFINED;
    status->MPI_TAG = 77;
    MPI_Status_set_elements_c(status, MPI_INT, 1LL << 32);
    MPI_Status_set_cancelled(status, operation->cancels > 0);
    return operation->query_code;
}

static void *exchange_with_self(void *value)
{
    MPI_Sendrecv_replace(value, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    return NULL;
}

/* It waits for another thread that calls MPI. */
static int release(void *extra_state)
{
    struct operation *operation = extra_state;
    pthread_t thread;
    pthread_create(&thread, NULL, exchange_with_self, &operation->frees);
    pthread_join(thread, NULL);
    operation->frees++;
    return operation->free_code;
}

static int cancel(void *extra_state, int is_complete)
{
    struct operation *operation = extra_state;
    operation->cancels++;
    operation->was_complete = is_complete;
    return operation->cancel_code;
}

static MPI_Request begin(struct operation *operation)
{
    MPI_Request request;
    MPI_Grequest_start(query, release, cancel, operation, &request);
    return request;
}

static void *complete(void *request)
{
    MPI_Grequest_complete(*(MPI_Request *)request);
    return NULL;
}

JOB_TEST(a_generalized_request_ends_when_another_thread_says_so)
{
    struct operation operation = {0};
    MPI_Request request = begin(&operation), copy = request;
    MPI_Status status;
    int done, cancelled;
    MPI_Test(&request, &done, &status);
    MPI_Cancel(&request);
    CHECK(!done && operation.queries == 0 && operation.cancels == 1 && !operation.was_complete);

    pthread_t thread;
    pthread_create(&thread, NULL, complete, &copy);
    MPI_Wait(&request, &status);
    pthread_join(thread, NULL);
    MPI_Count count;
    MPI_Get_count_c(&status, MPI_INT, &count);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(status.MPI_SOURCE == MPI_UNDEFINED && status.MPI_TAG == 77 && count == 1LL << 32);
    CHECK(cancelled && operation.queries == 1 && operation.frees == 1);
    CHECK(request == MPI_REQUEST_NULL);
}

JOB_TEST(its_state_is_freed_once_it_is_both_complete_and_freed)
{
    struct operation operation = {0};
    MPI_Request request = begin(&operation), copy = request;
    MPI_Request_free(&request);
    CHECK_EQUAL(operation.frees, 0);
    MPI_Grequest_complete(copy);
    CHECK(operation.frees == 1 && operation.queries == 0);

    int done;
    request = begin(&operation);
    MPI_Grequest_complete(request);
    MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    CHECK(done && operation.frees == 1 && operation.queries == 1 && operation.was_complete);
    MPI_Request_free(&request);
    CHECK_EQUAL(operation.frees, 2);
}

JOB_TEST(a_call_returns_the_code_of_the_callback_that_failed)
{
    struct operation fine = {0}, failing = {.query_code = MPI_ERR_IO, .cancel_code = MPI_ERR_NAME};
    job_return_errors();
    MPI_Request requests[] = {begin(&fine), begin(&failing)};
    MPI_Status statuses[2];
    CHECK_EQUAL(MPI_Cancel(&requests[1]), MPI_ERR_NAME);
    MPI_Grequest_complete(requests[0]);
    MPI_Grequest_complete(requests[1]);
    CHECK_ERROR(MPI_Grequest_complete(requests[1]), MPI_ERR_REQUEST, "completed already");
    CHECK_EQUAL(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_IO);

    MPI_Add_error_code(MPI_ERR_QUOTA, &failing.free_code);
    for (int way = 0; way < 3; way++) {
        MPI_Request request = begin(&failing), copy = request;
        if (way == 0)
            MPI_Request_free(&request);
        int code = MPI_Grequest_complete(copy);
        if (way > 0)
            code = way == 1 ? MPI_Wait(&request, statuses) : MPI_Request_free(&request);
        CHECK(code == failing.free_code && request == MPI_REQUEST_NULL);
    }
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests);
    CHECK_ERROR(MPI_Grequest_complete(requests[0]), MPI_ERR_REQUEST, "MPI_Grequest_start");
    MPI_Wait(requests, statuses);
}

static int fail_elsewhere(void *code)
{
    *(int *)code = MPI_Send(NULL, 0, MPI_INT, 0, -77, WORLD);
    return MPI_SUCCESS;
}

static int empty_query(void *extra_state, MPI_Status *status)
{
    (void)extra_state;
    return MPI_Status_set_cancelled(status, 0);
}

static int handled_class;

static void note_class(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    MPI_Error_class(*code, &handled_class);
}

JOB_TEST(failures_in_one_wait_keep_their_own_codes_and_handlers)
{
    enum { COUNT = 4 };
    MPI_Comm comm;
    MPI_Errhandler handler;
    job_return_errors();
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(note_class, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);

    struct operation first = {0}, second = {0};
    int inner_code = MPI_SUCCESS, sent[2] = {0}, received;
    MPI_Add_error_code(MPI_ERR_TRUNCATE, &first.query_code);
    MPI_Add_error_code(MPI_ERR_TRUNCATE, &second.free_code);
    MPI_Request requests[COUNT] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, begin(&first),
                                   begin(&second)};
    MPI_Irecv(&received, 1, MPI_INT, 0, 5, comm, &requests[0]);
    MPI_Send(sent, 2, MPI_INT, 0, 5, comm);
    MPI_Grequest_start(empty_query, fail_elsewhere, cancel, &inner_code, &requests[1]);
    for (int i = 1; i < COUNT; i++)
        MPI_Grequest_complete(requests[i]);

    MPI_Status statuses[COUNT];
    CHECK_EQUAL(MPI_Waitall(COUNT, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK_EQUAL(handled_class, MPI_ERR_IN_STATUS);
    CHECK_ERROR(inner_code, MPI_ERR_TAG, "MPI_Send");
    CHECK_ERROR(statuses[0].MPI_ERROR, MPI_ERR_TRUNCATE, "index 0 failed: the message from rank 0");
    CHECK_EQUAL(statuses[1].MPI_ERROR, MPI_SUCCESS);
    CHECK_EQUAL(statuses[2].MPI_ERROR, first.query_code);
    CHECK_EQUAL(statuses[3].MPI_ERROR, second.free_code);
    MPI_Comm_free(&comm);
}
