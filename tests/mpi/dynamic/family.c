/* The parents, children, servers and clients of dynamic_test.py. The first argument is the part. */
#include <dirent.h>
#include <malloc.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition)

static char **words;
static MPI_Comm parent;
static int rank;

static void check(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s: not so: %s\n", words[1], what);
        MPI_Abort(WORLD, 9);
    }
}

/* The arguments after the child's part are an info's keys and values. */
static int spawn(char *program, int count, char **arguments, MPI_Comm comm, MPI_Comm *children,
                 int *codes)
{
    MPI_Info info;
    MPI_Info_create(&info);
    for (char **pair = arguments + 1; *pair; pair += 2)
        MPI_Info_set(info, pair[0], pair[1]);
    int code = MPI_Comm_spawn(program, arguments, count, info, 0, comm, children, codes);
    MPI_Info_free(&info);
    return code;
}

static void check_collectives(MPI_Comm comm, int me, int size)
{
    enum { MOST = 1 << 16 };
    static int sums[MOST];
    for (int count = 1; count <= MOST; count *= 16) {
        for (int i = 0; i < count; i++)
            sums[i] = me + i;
        MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_INT, MPI_SUM, comm);
        CHECK(sums[count - 1] == size * (size - 1) / 2 + size * (count - 1));
    }
}

static void check_window_and_file(MPI_Comm comm, int me, int size)
{
    int *cell, next = (me + 1) % size;
    MPI_Win window;
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, comm, (void *)&cell, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&next, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(*cell == me);
    MPI_Win_free(&window);

    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, got = -1;
    CHECK(MPI_File_open(comm, "ranks", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_write_ordered(file, &me, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    MPI_File_read_at_all(file, next * (MPI_Offset)sizeof me, &got, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(got == next);
    MPI_File_close(&file);
}

/* Takes the intercommunicator. */
static void work_together(MPI_Comm between, int is_high, int size)
{
    int me, got;
    MPI_Comm all;
    MPI_Barrier(between);
    MPI_Intercomm_merge(between, is_high, &all);
    MPI_Comm_rank(all, &me);
    MPI_Comm_size(all, &got);
    CHECK(got == size);
    check_collectives(all, me, size);
    check_window_and_file(all, me, size);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&between);
}

/* Rank 0 alone spawns. Its children then meet the whole of its job, which has never heard of them.
 */
static void strangers(void)
{
    MPI_Comm between = parent, bridge = MPI_COMM_NULL, wider;
    int is_child = parent != MPI_COMM_NULL, size, remote_size;
    if (!is_child && rank == 0)
        spawn(words[0], 2, words + 1, MPI_COMM_SELF, &between, MPI_ERRCODES_IGNORE);
    if (between != MPI_COMM_NULL)
        MPI_Intercomm_merge(between, is_child, &bridge);
    MPI_Comm_size(WORLD, &size);
    check_collectives(WORLD, rank, size);
    MPI_Intercomm_create(WORLD, 0, bridge, !is_child, 7, &wider);
    MPI_Comm_remote_size(wider, &remote_size);
    work_together(wider, is_child, size + remote_size);
    if (between != MPI_COMM_NULL) {
        MPI_Comm_free(&bridge);
        MPI_Comm_disconnect(&between);
    }
    MPI_Comm_get_parent(&parent);
    CHECK(parent == MPI_COMM_NULL);
    puts(is_child ? "child" : "parent");
}

static void several(void)
{
    MPI_Comm children;
    int codes[4];
    MPI_Info soft;
    MPI_Info_create(&soft);
    MPI_Info_set(soft, "soft", "0:2");
    char **arguments[] = {(char *[]){"echo", ":", NULL}, (char *[]){"echo", "$a 'b'", NULL}};
    MPI_Comm_spawn_multiple(2, (char *[]){words[0], words[0]}, arguments, (int[]){3, 1},
                            (MPI_Info[]){soft, MPI_INFO_NULL}, 0, WORLD, &children, codes);
    MPI_Info_free(&soft);
    CHECK(!codes[0] && !codes[1] && codes[2] == MPI_ERR_SPAWN && !codes[3]);
    MPI_Comm_disconnect(&children);
}

static void echo(void)
{
    int *application, is_set;
    MPI_Comm_get_attr(WORLD, MPI_APPNUM, (void *)&application, &is_set);
    printf("%d of %d: %s\n", rank, *application, words[2]);
    MPI_Comm_disconnect(&parent);
}

static void print_error(int code, int wanted_class)
{
    char text[MPI_MAX_ERROR_STRING];
    int length, class;
    MPI_Error_class(code, &class);
    MPI_Error_string(code, text, &length);
    CHECK(class == wanted_class);
    puts(text);
}

static void barren(void)
{
    MPI_Comm children;
    int code = MPI_SUCCESS;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    print_error(spawn(words[2], 1, words + 2, WORLD, &children, &code), MPI_ERR_SPAWN);
    CHECK(code == MPI_ERR_SPAWN);
}

static void host(void)
{
    MPI_Comm children;
    spawn(words[0], 1, words + 2, WORLD, &children, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&children);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void host_until_exit(void)
{
    atexit(finalize);
    host();
    exit(EXIT_SUCCESS);
}

/* The parent finalizes at once, having sent more than a socket's receiver takes unread. */
static void bequeath(void)
{
    enum { MESSAGES = 60, INTS = 1000 };
    static int numbers[INTS];
    MPI_Comm child = MPI_COMM_NULL;
    if (parent == MPI_COMM_NULL)
        spawn(words[0], 1, words + 1, WORLD, &child, MPI_ERRCODES_IGNORE);
    else
        usleep(850 * 1000); /* Longer than a silent host is given. */
    for (int i = 0; i < MESSAGES; i++) {
        numbers[INTS - 1] = child == MPI_COMM_NULL ? -1 : i;
        if (child == MPI_COMM_NULL)
            MPI_Recv(numbers, INTS, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
        else
            MPI_Send(numbers, INTS, MPI_INT, 0, 0, child);
        CHECK(numbers[INTS - 1] == i);
    }
    puts("all there");
}

static void linger(void)
{
    MPI_Comm_disconnect(&parent);
    usleep(700 * 1000); /* Longer than mpiexec spares what a job has left behind. */
    puts("still here");
}

static void fail_connected(void)
{
    MPI_Abort(WORLD, 3);
}

static void fail_apart(void)
{
    MPI_Comm_disconnect(&parent);
    raise(SIGKILL);
}

static void hang(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
    pause();
}

static void leave(void)
{
    MPI_Comm_disconnect(&parent);
}

static int count_files(void)
{
    int count = 0;
    DIR *files = opendir("/proc/self/fd");
    while (files && readdir(files))
        count++;
    if (files)
        closedir(files);
    return count;
}

/* Prints what is in use after each cycle. */
static void cycles(void)
{
    for (long left = strtol(words[2], NULL, 10); left > 0; left--) {
        MPI_Comm children;
        spawn(words[0], 2, (char *[]){"leave", NULL}, WORLD, &children, MPI_ERRCODES_IGNORE);
        MPI_Comm_disconnect(&children);
        printf("%d %zu\n", count_files(), mallinfo2().uordblks);
    }
}

static void serve(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm clients;
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name(words[2], MPI_INFO_NULL, port);
    }
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Lookup_name(words[2], MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, WORLD, &clients);
    work_together(clients, 0, 3);
}

static void call(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm servers;
    MPI_Lookup_name(words[2], MPI_INFO_NULL, port);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, WORLD, &servers);
    work_together(servers, 1, 3);
}

static void publish_around_a_fork(void)
{
    char port[MPI_MAX_PORT_NAME];
    int ending;
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name(words[2], MPI_INFO_NULL, port);
    pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        _exit(EXIT_SUCCESS);
    }
    CHECK(waitpid(child, &ending, WUNTRACED) == child);
    MPI_Unpublish_name(words[2], MPI_INFO_NULL, port);
    MPI_Publish_name(words[2], MPI_INFO_NULL, port);
    kill(child, SIGKILL);
    CHECK(waitpid(child, &ending, 0) == child);
}

static void call_in_vain(void)
{
    MPI_Comm servers;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    print_error(MPI_Comm_connect(words[2], MPI_INFO_NULL, 0, WORLD, &servers), MPI_ERR_PORT);
}

static void join(void)
{
    MPI_Comm other;
    MPI_Comm_join(STDIN_FILENO, &other);
    work_together(other, 0, 2);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } PARTS[] = {{"strangers", strangers},
                 {"several", several},
                 {"echo", echo},
                 {"barren", barren},
                 {"host", host},
                 {"host_until_exit", host_until_exit},
                 {"bequeath", bequeath},
                 {"linger", linger},
                 {"fail_connected", fail_connected},
                 {"fail_apart", fail_apart},
                 {"hang", hang},
                 {"leave", leave},
                 {"cycles", cycles},
                 {"serve", serve},
                 {"call", call},
                 {"publish_around_a_fork", publish_around_a_fork},
                 {"call_in_vain", call_in_vain},
                 {"join", join}};
    words = argv;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_get_parent(&parent);
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
        if (strcmp(words[1], PARTS[i].name) == 0) {
            PARTS[i].play();
            return MPI_Finalize();
        }
    return EXIT_FAILURE;
}
