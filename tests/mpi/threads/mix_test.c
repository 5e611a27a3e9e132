/* Threads that use all parts of MPI at once. Each has a communicator of its own, and goes through
 * the same exercises from a different start. */
#include "support/pattern.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 6, LONG_BYTES = 150000, SHARED_TAG = 1000 };

struct worker {
    pthread_t thread;
    int number, round;
    MPI_Comm comm;
};

static int next, previous;
static int shared_keyval;
static MPI_Win shared_window;

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

static void check_sum(const struct worker *worker, MPI_Comm comm)
{
    int members, sum;
    MPI_Comm_size(comm, &members);
    MPI_Allreduce(&worker->number, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, worker->number * members);
}

static void poll_for_a_long_message(const struct worker *worker)
{
    unsigned char *out = pattern_new(worker->number, LONG_BYTES), *in = pattern_new(-1, LONG_BYTES);
    MPI_Request requests[2];
    MPI_Irecv(in, LONG_BYTES, MPI_BYTE, previous, worker->number, WORLD, &requests[0]);
    MPI_Issend(out, LONG_BYTES, MPI_BYTE, next, worker->number, WORLD, &requests[1]);
    for (int is_done = 0; !is_done;)
        MPI_Testall(2, requests, &is_done, MPI_STATUSES_IGNORE);
    CHECK(pattern_holds(in, worker->number, 0, LONG_BYTES));
    free(in);
    free(out);
}

/* Any thread may get the message that any thread sent. */
static void compete_for_messages(const struct worker *worker)
{
    int out[THREADS], in[THREADS], count;
    for (int i = 0; i < THREADS; i++)
        out[i] = worker->number;
    MPI_Send(out, worker->number + 1, MPI_INT, next, SHARED_TAG, WORLD);
    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(MPI_ANY_SOURCE, SHARED_TAG, WORLD, &message, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    MPI_Mrecv(in, count, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[count - 1], count - 1);
}

static void add_strided(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    CHECK(bytes == 2 * sizeof(int) && *count == 1);
    ((int *)inout)[0] += ((int *)in)[0];
    ((int *)inout)[2] += ((int *)in)[2];
}

static void reduce_with_own_type_and_operation(const struct worker *worker)
{
    MPI_Datatype type;
    MPI_Op op;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_strided, 1, &op);
    int values[] = {1, -1, worker->number};
    MPI_Allreduce(MPI_IN_PLACE, values, 1, type, op, worker->comm);
    CHECK(values[0] == size && values[1] == -1 && values[2] == size * worker->number);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
}

static void broadcast_at_length(const struct worker *worker)
{
    int root = worker->round % size;
    unsigned char *data = pattern_new(rank == root ? worker->number : -1, LONG_BYTES);
    MPI_Bcast(data, LONG_BYTES, MPI_BYTE, root, worker->comm);
    CHECK(pattern_holds(data, worker->number, 0, LONG_BYTES));
    free(data);
}

static void make_communicators(const struct worker *worker)
{
    MPI_Comm half, inter, merged, whole;
    MPI_Comm_split(worker->comm, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, worker->comm, 1 - rank % 2, 0, &inter);
    MPI_Intercomm_merge(inter, rank % 2, &merged);
    check_sum(worker, merged);

    MPI_Group everyone;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Comm_create_group(WORLD, everyone, worker->number, &whole);
    check_sum(worker, whole);
    MPI_Group_free(&everyone);
    MPI_Comm_free(&whole);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void use_a_session(const struct worker *worker)
{
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm comm;
    char tag[32];
    snprintf(tag, sizeof tag, "thread %d", worker->number);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    MPI_Comm_create_from_group(everyone, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    check_sum(worker, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&everyone);
    MPI_Session_finalize(&session);
}

static void check_attribute(MPI_Comm comm, int keyval, const void *wanted)
{
    void *value;
    int is_found;
    MPI_Comm_get_attr(comm, keyval, &value, &is_found);
    CHECK(is_found && value == wanted);
}

static void use_attributes(const struct worker *worker)
{
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    MPI_Comm_set_attr(WORLD, keyval, (void *)worker);
    MPI_Comm_set_attr(worker->comm, shared_keyval, (void *)worker);
    MPI_Comm copy;
    MPI_Comm_dup(worker->comm, &copy);
    check_attribute(copy, shared_keyval, worker);
    check_attribute(WORLD, keyval, worker);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(WORLD, keyval);
    MPI_Comm_free_keyval(&keyval);
}

static void fail_with_own_message(const struct worker *worker)
{
    char text[32];
    snprintf(text, sizeof text, "dest is %d", 100 + worker->number);
    MPI_Comm_set_errhandler(worker->comm, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 100 + worker->number, 0, worker->comm), MPI_ERR_RANK,
                text);
    MPI_Comm_set_errhandler(worker->comm, MPI_ERRORS_ARE_FATAL);
}

static void use_windows(const struct worker *worker)
{
    int own = -1, ticket;
    MPI_Win window;
    MPI_Win_create(&own, sizeof own, sizeof own, MPI_INFO_NULL, worker->comm, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&worker->number, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK_EQUAL(own, worker->number);
    MPI_Win_free(&window);

    MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, 0, MPI_SUM, shared_window);
    MPI_Win_flush(0, shared_window);
    CHECK(ticket >= worker->round && ticket < size * THREADS * ROUNDS);
}

static void overlap_collectives(const struct worker *worker)
{
    int most, count;
    MPI_Comm copy;
    MPI_Request requests[3];
    MPI_Iallreduce(&rank, &most, 1, MPI_INT, MPI_MAX, worker->comm, &requests[0]);
    MPI_Comm_idup(worker->comm, &copy, &requests[1]);
    MPI_Iscan(&(int){1}, &count, 1, MPI_INT, MPI_SUM, worker->comm, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(most == size - 1 && count == rank + 1);
    check_sum(worker, copy);
    MPI_Comm_free(&copy);
}

/* Each rank writes its number, and reads the next one's. */
static void use_a_file(const struct worker *worker)
{
    char path[64];
    int job = getpid(), written = rank + worker->round, read;
    MPI_Bcast(&job, 1, MPI_INT, 0, worker->comm);
    snprintf(path, sizeof path, "threads-%d-%d.data", job, worker->number);
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File file;
    MPI_Request request;
    CHECK_EQUAL(MPI_File_open(worker->comm, path, mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_File_set_atomicity(file, 1);
    MPI_File_write_ordered(file, &written, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(worker->comm);
    MPI_File_iread_at(file, next * (MPI_Offset)sizeof read, &read, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(read, next + worker->round);
    MPI_File_close(&file);
}

static void (*const exercises[])(const struct worker *) = {
    poll_for_a_long_message,
    compete_for_messages,
    reduce_with_own_type_and_operation,
    broadcast_at_length,
    make_communicators,
    use_a_session,
    use_attributes,
    fail_with_own_message,
    use_windows,
    overlap_collectives,
    use_a_file,
};

static void *work(void *argument)
{
    const int count = sizeof exercises / sizeof *exercises;
    struct worker *worker = argument;
    for (worker->round = 0; worker->round < ROUNDS; worker->round++)
        for (int i = 0; i < count; i++)
            exercises[(i + worker->number * worker->round) % count](worker);
    return NULL;
}

static void run_workers(void)
{
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        MPI_Comm_dup(WORLD, &workers[i].comm);
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}

JOB_TEST(threads_use_everything_at_once)
{
    int *tickets;
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &shared_keyval, NULL);
    MPI_Win_allocate(sizeof *tickets, 1, MPI_INFO_NULL, WORLD, &tickets, &shared_window);
    *tickets = 0;
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, shared_window);
    run_workers();
    MPI_Win_unlock_all(shared_window);
    MPI_Barrier(WORLD);
    CHECK_EQUAL(*tickets, rank == 0 ? size * THREADS * ROUNDS : 0);
    MPI_Win_free(&shared_window);
    MPI_Comm_free_keyval(&shared_keyval);
}
