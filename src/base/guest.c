#include "base/guest.h"

#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

struct descriptors {
    int *numbers;
    size_t count;
};

/* Those that an exec would leave open. */
static struct descriptors list_inheritable(void)
{
    struct descriptors list = {0};
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return list;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] == '.' || fcntl(number, F_GETFD) != 0)
            continue;
        list.numbers = sl_resize(list.numbers, list.count + 1, sizeof *list.numbers);
        list.numbers[list.count++] = number;
    }
    closedir(folder);
    return list;
}

void sl_close_on_exec_if(bool (*is_guests)(int fd, void *context), void *context)
{
    struct descriptors list = list_inheritable();
    for (size_t i = 0; i < list.count; i++)
        if (is_guests(list.numbers[i], context))
            fcntl(list.numbers[i], F_SETFD, FD_CLOEXEC);
    free(list.numbers);
}

static bool is_new(int fd, void *context)
{
    const struct descriptors *before = context;
    for (size_t i = 0; i < before->count; i++)
        if (before->numbers[i] == fd)
            return false;
    return true;
}

/* A thread is born with the name of the one that starts it. */
static sl_status run_under_name(sl_status (*work)(void))
{
    char name[SL_THREAD_NAME_BYTES];
    pthread_getname_np(pthread_self(), name, sizeof name);
    pthread_setname_np(pthread_self(), SL_OWN_THREAD_PREFIX "guest");
    sl_status status = work();
    pthread_setname_np(pthread_self(), name);
    return status;
}

sl_status sl_run_as_guest(sl_status (*work)(void))
{
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    struct sigaction actions[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &actions[number]);
    struct descriptors before = list_inheritable();

    sl_status status = run_under_name(work);

    sl_close_on_exec_if(is_new, &before);
    free(before.numbers);
    /* Setting an action again could discard a signal that is pending. */
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != actions[number].sa_handler)
            sigaction(number, &actions[number], NULL);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return status;
}

int sl_start_own_thread(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (error == 0)
        pthread_setname_np(*thread, name);
    return error;
}
