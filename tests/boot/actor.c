/* A rank that does as its arguments say, one step each, with nothing above the boot layer. */
#include "boot/boot.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void require(sl_status status)
{
    if (status != SL_OK)
        sl_die("%s", sl_failure_text());
}

/* Each rank reads what the next one put. */
static void exchange(void)
{
    char key[32], value[SL_BOOT_VALUE_BYTES], got[SL_BOOT_VALUE_BYTES];
    snprintf(key, sizeof key, "key-%d", sl_job.rank);
    snprintf(value, sizeof value, "%0*d", SL_BOOT_VALUE_BYTES - 1, sl_job.rank);
    require(sl_boot_put(key, value));
    require(sl_boot_barrier());
    int next = (sl_job.rank + 1) % sl_job.size;
    snprintf(key, sizeof key, "key-%d", next);
    snprintf(value, sizeof value, "%0*d", SL_BOOT_VALUE_BYTES - 1, next);
    require(sl_boot_get(next, key, got));
    if (strcmp(got, value) != 0)
        sl_die("got '%s' for %s", got, key);
}

static void miss(void)
{
    char got[SL_BOOT_VALUE_BYTES];
    if (sl_boot_get(0, "never-put", got) == SL_OK)
        sl_die("got a value that nobody put");
}

static void print_hosts(void)
{
    printf("hosts");
    for (int rank = 0; rank < sl_job.size; rank++)
        printf(" %d", sl_job.host_of[rank]);
    printf("\n");
}

/* Prints each signal, until SIGUSR2. */
static void report_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    puts("ready");
    for (int signal; sigwait(&signals, &signal) == 0 && signal != SIGUSR2;)
        printf("signal %d\n", signal);
}

static void act(const char *verb, const char *operand)
{
    int number = (int)strtol(operand, NULL, 10);
    if (strcmp(verb, "init") == 0)
        require(sl_boot_start());
    else if (strcmp(verb, "barrier") == 0)
        require(sl_boot_barrier());
    else if (strcmp(verb, "finalize") == 0)
        require(sl_boot_finish());
    else if (strcmp(verb, "exchange") == 0)
        exchange();
    else if (strcmp(verb, "miss") == 0)
        miss();
    else if (strcmp(verb, "describe") == 0)
        printf("rank %d of %d, program %d, %d host\n", sl_job.rank, sl_job.size, sl_job.application,
               sl_job.host_count);
    else if (strcmp(verb, "hosts") == 0)
        print_hosts();
    else if (strcmp(verb, "pid") == 0)
        printf("%d %d\n", sl_job.rank, getpid());
    else if (strcmp(verb, "signals") == 0)
        report_signals();
    else if (strcmp(verb, "sleep") == 0)
        usleep((useconds_t)number * 1000);
    else if (strcmp(verb, "raise") == 0)
        raise(number);
    else if (strcmp(verb, "abort") == 0)
        sl_boot_abort(number);
    else if (strcmp(verb, "exit") == 0)
        exit(number);
    else if (strcmp(verb, "system") != 0 || system(operand) != 0) // NOLINT(cert-env33-c)
        sl_die("the step '%s' failed", verb);
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    for (int i = 1; i < argc; i++) {
        char *operand = argv[i];
        const char *verb = strsep(&operand, "=");
        act(verb, operand ? operand : "");
    }
    return EXIT_SUCCESS;
}
