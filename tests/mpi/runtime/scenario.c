/* Cases that runtime_test.py runs one at a time, to look at the job from outside. */
#include "support/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONG_BYTES = 1 << 20 };

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    int count = 0;
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void exchange_long_message(void)
{
    unsigned char *in = pattern_new(-1, LONG_BYTES);
    MPI_Request request;
    MPI_Irecv(in, LONG_BYTES, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    pattern_send(0, LONG_BYTES, (rank + 1) % size, 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(pattern_holds(in, 0, 0, LONG_BYTES));
    free(in);
}

JOB_TEST(threads)
{
    int before = count_threads();
    exchange_long_message();
    if (rank == 0)
        printf("%d then %d\n", before, count_threads());
}

JOB_TEST(guest)
{
    exchange_long_message();
    CHECK_EQUAL(fetestexcept(FE_ALL_EXCEPT), 0);
    for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
        CHECK(fcntl(fd, F_GETFD) != 0);
    const int signals[] = {SIGINT, SIGTERM, SIGPIPE, SIGCHLD, SIGUSR1, SIGALRM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        CHECK(sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    }
    CHECK(waitpid(-1, NULL, WNOHANG) < 0);
    pid_t child = fork();
    if (child == 0)
        _exit(7);
    int ending;
    CHECK(waitpid(child, &ending, 0) == child && WEXITSTATUS(ending) == 7);
    exchange_long_message();
}

static void *read_for_ever(void *stream)
{
    fgetc(stream);
    return NULL;
}

/* Each reader holds the lock of its stream. */
JOB_TEST(abort_amid_readers)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    FILE *read[] = {stdin, fdopen(ends[0], "r")};
    for (int i = 0; i < 2; i++) {
        pthread_create(&(pthread_t){0}, NULL, read_for_ever, read[i]);
        while (ftrylockfile(read[i]) == 0) {
            funlockfile(read[i]);
            usleep(1000);
        }
    }
    printf("last words");
    MPI_Abort(WORLD, 7);
}

JOB_TEST(closed_streams_stay_closed)
{
    exchange_long_message();
    for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
        CHECK(write(fd, "x", 1) < 0 && errno == EBADF);
}

JOB_TEST(init_again)
{
    job_return_errors();
    CHECK_ERROR(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "initialized already");
}

/* Rank 1 waits in MPI until rank 0 has read a line. */
JOB_TEST(idle)
{
    if (rank == 1) {
        printf("%d\n", getpid());
        fflush(stdout);
        pattern_receive(0, 0, 0, 0);
    } else {
        CHECK(getchar() == '\n');
        pattern_send(0, 0, 1, 0);
    }
}

/* Rank 1 floods rank 0, which polls until its standard input has a line. */
JOB_TEST(flood)
{
    enum { MESSAGES = 20000, BYTES = 1000 };
    for (int i = 0; rank == 1 && i < MESSAGES; i++)
        pattern_send(i, BYTES, 0, 0);
    if (rank == 1)
        return;
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    char byte;
    for (int found; read(STDIN_FILENO, &byte, 1) != 1;)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &found, MPI_STATUS_IGNORE);
    for (int i = 0; i < MESSAGES; i++)
        pattern_receive(i, BYTES, 1, 0);
}

JOB_TEST(last_first)
{
    enum { MESSAGES = 5000, BYTES = 1000 };
    for (int i = 0; rank == 1 && i <= MESSAGES; i++)
        pattern_send(i, BYTES, 0, i == MESSAGES);
    for (int i = -1; rank == 0 && i < MESSAGES; i++)
        pattern_receive(i < 0 ? MESSAGES : i, BYTES, 1, i < 0);
}

static unsigned char *abandoned;

static void check_abandoned(void)
{
    printf("%s\n", pattern_holds(abandoned, 1, 0, 8 * (size_t)LONG_BYTES) ? "whole" : "damaged");
}

JOB_TEST(freed_until_the_end)
{
    enum { SHORT_ONES = 20000 };
    abandoned = pattern_new(rank, 8 * (size_t)LONG_BYTES);
    for (int i = 0; i <= SHORT_ONES; i++) {
        MPI_Request request;
        int bytes = i < SHORT_ONES ? 1 : 8 * LONG_BYTES - SHORT_ONES;
        if (rank == 0)
            MPI_Irecv(abandoned + i, bytes, MPI_BYTE, 1, 0, WORLD, &request);
        else
            MPI_Isend(abandoned + i, bytes, MPI_BYTE, 0, 0, WORLD, &request);
        MPI_Request_free(&request);
    }
    atexit(check_abandoned);
}
