#include "support/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CASES = 128 };

int rank, size;
char **job_arguments;

static struct test_case {
    const char *name;
    void (*run)(void);
    int line;
} cases[MAX_CASES];
static int case_count;
static const char *running = "";

__attribute__((weak)) int job_thread_level(void)
{
    return MPI_THREAD_SINGLE;
}

void job_add_case(const char *name, void (*run)(void), int line)
{
    if (case_count == MAX_CASES)
        abort();
    /* Constructors run in no promised order. */
    int place = case_count++;
    for (; place > 0 && cases[place - 1].line > line; place--)
        cases[place] = cases[place - 1];
    cases[place] = (struct test_case){name, run, line};
}

void job_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: %s failed on rank %d of %d: ", file, line, running, rank, size);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    MPI_Abort(WORLD, EXIT_FAILURE);
    abort();
}

void job_check_equal(const char *file, int line, const char *what, long long got, long long want)
{
    if (got != want)
        job_fail(file, line, "%s is %lld, not %lld", what, got, want);
}

void job_check_error(const char *file, int line, int code, int class, const char *text)
{
    char message[MPI_MAX_ERROR_STRING];
    int length, got;
    MPI_Error_class(code, &got);
    MPI_Error_string(code, message, &length);
    if (got != class || !strstr(message, text))
        job_fail(file, line, "wanted class %d with \"%s\", got %d: %s", class, text, got, message);
}

static void set_error_handlers(MPI_Errhandler handler)
{
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

void job_return_errors(void)
{
    set_error_handlers(MPI_ERRORS_RETURN);
}

int main(int argc, char **argv)
{
    int provided, passed = 0;
    MPI_Init_thread(&argc, &argv, job_thread_level(), &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    job_arguments = argv + (argc > 1 ? 2 : 1);
    for (int i = 0; i < case_count; i++) {
        if (argc > 1 && strcmp(argv[1], cases[i].name) != 0)
            continue;
        running = cases[i].name;
        cases[i].run();
        set_error_handlers(MPI_ERRORS_ARE_FATAL);
        MPI_Barrier(WORLD);
        passed++;
    }
    if (rank == 0)
        printf("%d cases hold on %d ranks\n", passed, size);
    MPI_Finalize();
    return passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
