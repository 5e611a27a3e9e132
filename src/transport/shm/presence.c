#include "transport/presence.h"

#include "base/clock.h"
#include "transport/shm/bell.h"
#include "transport/shm/shm.h"

#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

static struct sl_presence unseen;
struct sl_presence *sl_own_presence = &unseen;
static pid_t shown_pid; /* A child of a fork maps the same mailbox. */

/* A destructor, so as to follow the program's exit handlers, one of which may finalize. */
__attribute__((destructor)) static void show_exit(void)
{
    if (getpid() == shown_pid)
        sl_own_presence->has_exited = true;
}

static uint64_t token;
static bool is_forbidden;

void sl_shm_show_presence(bool is_shown)
{
    sl_own_presence = is_shown ? &sl_own_mailbox->presence : &unseen;
    shown_pid = getpid();
}

struct sl_presence *sl_presence_of(int peer)
{
    int rank = sl_host.rank_of[peer];
    return rank == SL_NOT_SHARED || rank == sl_host.rank ? NULL
                                                         : &sl_segment.mailboxes[rank].presence;
}

bool sl_reach_allow(void)
{
    struct sl_process_mark *mark = &sl_own_mailbox->mark;
    if (mark->pid == 0) {
        token = (uint64_t)sl_now_ns();
        *mark = (struct sl_process_mark){getpid(), &token, token};
        /* Yama then admits the launcher's descendants, and nobody else. */
        prctl(PR_SET_PTRACER, getppid());
    }
    return !is_forbidden;
}

typedef ssize_t kernel_copy(pid_t pid, const struct iovec *here, unsigned long here_count,
                            const struct iovec *there, unsigned long there_count,
                            unsigned long flags);

static bool copy(kernel_copy *call, pid_t pid, void *here, void *there, size_t bytes)
{
    return call(pid, &(struct iovec){here, bytes}, 1, &(struct iovec){there, bytes}, 1, 0) ==
           (ssize_t)bytes;
}

/* A trial comes first: in another PID namespace, or once the peer is dead, its id is another's. */
static bool reach(kernel_copy *call, int peer, void *here, uintptr_t there, size_t bytes)
{
    const struct sl_process_mark *mark = &sl_segment.mailboxes[sl_host.rank_of[peer]].mark;
    uint64_t found = 0;
    is_forbidden = is_forbidden ||
                   !copy(process_vm_readv, mark->pid, &found, mark->place, sizeof found) ||
                   found != mark->token || !copy(call, mark->pid, here, (void *)there, bytes);
    return !is_forbidden;
}

bool sl_reach_read(int peer, void *here, uintptr_t there, size_t bytes)
{
    return reach(process_vm_readv, peer, here, there, bytes);
}

bool sl_reach_write(int peer, const void *here, uintptr_t there, size_t bytes)
{
    return reach(process_vm_writev, peer, (void *)here, there, bytes);
}
