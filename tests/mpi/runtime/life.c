/* Takes the steps that its arguments name. One that begins with "0:" is for rank 0 alone. */
#include <mpi.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SESSIONS = 4, LONG_INTS = 1 << 17 };

static MPI_Session sessions[MOST_SESSIONS];
static int session_count, rank;

static void require(int condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "rank %d: wrong %s\n", rank, what);
    abort();
}

static void init(void)
{
    MPI_Init(NULL, NULL);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void open_session(void)
{
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[session_count++]);
}

static void *open_into(void *session)
{
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    return NULL;
}

static void open_two_at_once(void)
{
    pthread_t other;
    pthread_create(&other, NULL, open_into, &sessions[session_count++]);
    open_session();
    pthread_join(other, NULL);
}

static void ignore_error(MPI_Session *session, int *code, ...)
{
    (void)session, (void)code;
}

/* Leaves the session with the handler's only reference. */
static void open_with_handler(void)
{
    MPI_Errhandler handler;
    MPI_Session_create_errhandler(ignore_error, &handler);
    MPI_Session_init(MPI_INFO_NULL, handler, &sessions[session_count++]);
    MPI_Errhandler_free(&handler);
}

static void close_session(void)
{
    MPI_Session_finalize(&sessions[--session_count]);
}

static void close_at_exit(void)
{
    atexit(close_session);
}

static MPI_Comm comm_of(const char *process_set)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(sessions[session_count - 1], process_set, &group);
    MPI_Comm_create_from_group(group, "life", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static void pass_through_window(MPI_Comm comm, int own, int size)
{
    MPI_Win win;
    int *cell, next = (own + 1) % size;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, comm, &cell, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&next, 1, MPI_INT, next, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    require(*cell == own, "put");
    MPI_Win_free(&win);
}

/* Enough traffic for rings, boards, loans of credit and the agent. */
static void exercise(MPI_Comm comm)
{
    static int in[LONG_INTS], out[LONG_INTS];
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    for (int round = 0; round < 12; round++) {
        MPI_Request request;
        int count = round % 2 ? LONG_INTS : 1, sum;
        out[count - 1] = round;
        MPI_Irecv(in, count, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
        MPI_Send(out, count, MPI_INT, (own + 1) % size, 0, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(&in[count - 1], &sum, 1, MPI_INT, MPI_SUM, comm);
        require(sum == round * size, "sum");
    }
    pass_through_window(comm, own, size);
}

static void talk_in_world(void)
{
    exercise(MPI_COMM_WORLD);
}

static void talk_in(const char *process_set)
{
    MPI_Comm comm = comm_of(process_set);
    exercise(comm);
    MPI_Comm_free(&comm);
}

static void talk(void)
{
    talk_in("mpi://WORLD");
}

static void talk_alone(void)
{
    talk_in("mpi://SELF");
}

/* Closing the session is all that tells either side that the transfer is over. */
static void close_with_freed_requests(void)
{
    static int numbers[LONG_INTS];
    MPI_Comm comm = comm_of("mpi://WORLD");
    MPI_Request request;
    numbers[LONG_INTS - 1] = rank;
    if (rank == 0)
        MPI_Irecv(numbers, LONG_INTS, MPI_INT, 1, 0, comm, &request);
    else
        MPI_Isend(numbers, LONG_INTS, MPI_INT, rank == 1 ? 0 : MPI_PROC_NULL, 0, comm, &request);
    MPI_Request_free(&request);
    MPI_Comm_free(&comm);
    close_session();
    require(rank != 0 || numbers[LONG_INTS - 1] == 1, "message");
    numbers[LONG_INTS - 1] = -1;
}

/* Rank 1 dies, and rank 0 has freed a receive that nobody else will match. */
static void close_after_a_death(void)
{
    static int number;
    MPI_Comm comm = comm_of("mpi://WORLD");
    MPI_Request request;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    MPI_Request_free(&request);
    MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, 1, NULL, 0, MPI_INT, 1 - rank, 1, comm,
                 MPI_STATUS_IGNORE);
    if (rank == 1)
        _exit(3);
    MPI_Comm_free(&comm);
    close_session();
    puts("closed");
}

static void attach_buffer(void)
{
    static char buffer[MPI_BSEND_OVERHEAD];
    require(MPI_Buffer_attach(buffer, sizeof buffer) == MPI_SUCCESS, "attached buffer");
}

/* Only a communicator that belongs to a session can be split by a process set. */
static void split_the_union_of_two_sides(void)
{
    MPI_Group all, own, others, remote, both;
    MPI_Comm inter, joined, part;
    MPI_Info info;
    MPI_Group_from_session_pset(sessions[session_count - 1], "mpi://WORLD", &all);
    MPI_Group_incl(all, 1, &rank, &own);
    MPI_Group_excl(all, 1, &rank, &others);
    MPI_Intercomm_create_from_groups(own, 0, others, 0, "sides", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &inter);
    MPI_Comm_remote_group(inter, &remote);
    MPI_Group_union(rank == 0 ? own : remote, rank == 0 ? remote : own, &both);
    MPI_Comm_create_from_group(both, "both", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &joined);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_pset_name", "mpi://WORLD");
    MPI_Comm_split_type(joined, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part);
    require(part != MPI_COMM_NULL, "part");
    exercise(part);
}

static pid_t child = -1;

/* The last exit handler. LeakSanitizer would come next, and miss the parent's threads. */
static void end_child(void)
{
    if (child == 0)
        _exit(EXIT_SUCCESS);
}

static void fork_and_exit(void)
{
    child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    int ending;
    require(waitpid(child, &ending, 0) == child && ending == 0, "end of a child");
}

static void tell_state(void)
{
    int is_initialized, is_finalized;
    MPI_Initialized(&is_initialized);
    MPI_Finalized(&is_finalized);
    printf("%d%d ", is_initialized, is_finalized);
}

static int say_goodbye(MPI_Comm comm, int key, void *word, void *extra)
{
    (void)key, (void)extra;
    printf("%s ", (char *)word);
    tell_state();
    return MPI_Barrier(comm);
}

static void leave_attributes(void)
{
    const MPI_Comm comms[] = {MPI_COMM_SELF, MPI_COMM_WORLD, MPI_COMM_SELF};
    char *words[] = {"first", "world", "last"};
    for (int i = 0, key; i < 3; i++) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
        MPI_Comm_set_attr(comms[i], key, words[i]);
    }
}

static void ask_for_bad_level(void)
{
    MPI_Info info;
    char message[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "high");
    MPI_Error_string(MPI_Session_init(info, MPI_ERRORS_RETURN, sessions), message, &length);
    require(strstr(message, "thread_level is 'high'") != NULL, "message");
    MPI_Info_free(&info);
}

static const struct {
    const char *name;
    void (*take)(void);
} steps[] = {
    {"init", init},
    {"finalize", finalize},
    {"world", talk_in_world},
    {"open", open_session},
    {"open_with_handler", open_with_handler},
    {"open_two_at_once", open_two_at_once},
    {"close", close_session},
    {"close_after_a_death", close_after_a_death},
    {"close_at_exit", close_at_exit},
    {"close_with_freed_requests", close_with_freed_requests},
    {"talk", talk},
    {"alone", talk_alone},
    {"attach", attach_buffer},
    {"sides", split_the_union_of_two_sides},
    {"fork", fork_and_exit},
    {"state", tell_state},
    {"attributes", leave_attributes},
    {"bad_level", ask_for_bad_level},
};

static void take(const char *name)
{
    size_t step = 0, count = sizeof steps / sizeof *steps;
    while (step < count && strcmp(name, steps[step].name) != 0)
        step++;
    require(step < count, "step");
    steps[step].take();
}

int main(int argc, char **argv)
{
    const char *rank_text = getenv("PMI_RANK");
    rank = rank_text ? (int)strtol(rank_text, NULL, 10) : 0;
    atexit(end_child);
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], "0:", 2) != 0)
            take(argv[i]);
        else if (rank == 0)
            take(argv[i] + 2);
    }
    return EXIT_SUCCESS;
}
