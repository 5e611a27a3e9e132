/* Tests that are MPI programs: every rank runs every case, and a failed check ends the job.
 *
 *     JOB_TEST(a_message_arrives) { ...; CHECK_EQUAL(value, 42); }
 *
 * job.c has main. With a case's name as its argument, the program runs that case alone. */
#ifndef TESTS_SUPPORT_JOB_H
#define TESTS_SUPPORT_JOB_H
#include <mpi.h>

#define WORLD MPI_COMM_WORLD

/* In MPI_COMM_WORLD. Errors are fatal at the start of each case. */
extern int rank, size;

/* The words after the case's name. They end with NULL. */
extern char **job_arguments;

/* MPI_THREAD_SINGLE, unless the test defines this itself. */
int job_thread_level(void);

void job_add_case(const char *name, void (*run)(void), int line);
_Noreturn void job_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define JOB_TEST(name)                                        \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        job_add_case(#name, name, __LINE__);                  \
    }                                                         \
    static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : job_fail(__FILE__, __LINE__, "%s", #condition))

#define CHECK_EQUAL(got, want) \
    job_check_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))

/* The call fails with this class, and its error string contains `text`. */
#define CHECK_ERROR(call, class, text) job_check_error(__FILE__, __LINE__, (call), (class), (text))

void job_check_equal(const char *file, int line, const char *what, long long got, long long want);
void job_check_error(const char *file, int line, int code, int class, const char *text);

/* Lets errors return, on the world and on self, until the case ends. */
void job_return_errors(void);

#endif
