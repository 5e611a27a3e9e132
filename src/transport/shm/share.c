/* The host's first rank makes a memfd and hands it out over an abstract Unix socket, whose name
 * goes through the launcher. Anyone in the network namespace can reach such a socket, so each side
 * checks the other's user. */
#include "transport/shm/share.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/own_user.h"
#include "boot/boot.h"
#include "boot/roll.h"
#include "transport/host.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define NAME_TOPIC "memory"

enum { NAME_BYTES = 32, MOST_RETRIES = 10000, ROLL_CHECK_MS = 5 };

/* Comes with the descriptor. */
struct terms {
    char version[16];
    uint64_t bytes;
    uint64_t layout;
};

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

/* The first rank listens on it, and the others connect it. */
static int endpoint = -1;

/* The host's ranks that were alive when the sharing was prepared, and the length of the roll then.
 */
static struct {
    int first_peer, count, absent_count;
} present;

static socklen_t abstract_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strnlen(name, NAME_BYTES);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static sl_status create_memory(size_t bytes, int *out)
{
    if (!sl_file_may_grow_to(bytes))
        return sl_fail(SL_ERR_OTHER,
                       "shared memory of %zu KiB is past the limit on a file's size "
                       "(ulimit -f)",
                       bytes / SL_KIB);
    int fd = memfd_create("sluice", MFD_CLOEXEC);
    if (fd < 0)
        return sl_fail_errno("cannot create shared memory");
    if (ftruncate(fd, (off_t)bytes) != 0) {
        sl_status status = sl_fail_errno("cannot size shared memory to %zu bytes", bytes);
        close(fd);
        return status;
    }
    *out = fd;
    return SL_OK;
}

static sl_status send_descriptor(int connection, struct terms *terms, int fd)
{
    union descriptor_space space = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                                               .cmsg_level = SOL_SOCKET,
                                               .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&space.header), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){terms, sizeof *terms},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = sizeof space};
    /* A user cannot have more descriptors in flight than open: give the ranks time to take them. */
    for (int retries = 0; TEMP_FAILURE_RETRY(sendmsg(connection, &message, MSG_NOSIGNAL)) < 0;) {
        if (errno != ETOOMANYREFS || ++retries == MOST_RETRIES)
            return sl_fail_errno("cannot hand out shared memory");
        nanosleep(&(struct timespec){.tv_nsec = SL_NS_PER_MS}, NULL);
    }
    return SL_OK;
}

static sl_status announce(void)
{
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        return sl_fail_errno("cannot draw a name for shared memory");
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "sluice-%016" PRIx64, id);
    struct sockaddr_un address;
    socklen_t length = abstract_address(name, &address);
    if (bind(endpoint, (struct sockaddr *)&address, length) != 0 ||
        listen(endpoint, sl_host.size) != 0)
        return sl_fail_errno("cannot listen for the host's other ranks");
    return sl_boot_put_own(NAME_TOPIC, name);
}

static void count_present(void)
{
    present.absent_count = sl_job.absent_count;
    present.count = 0;
    for (int rank = sl_host.size; rank-- > 0;) {
        if (!sl_roll_has(sl_host.peer_of[rank], present.absent_count)) {
            present.first_peer = sl_host.peer_of[rank];
            present.count++;
        }
    }
}

sl_status sl_share_prepare(void)
{
    count_present();
    if (present.count == 1)
        return SL_OK;
    endpoint = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (endpoint < 0)
        return sl_fail_errno("cannot open a socket to the host's other ranks");
    return sl_job.rank == present.first_peer ? announce() : SL_OK;
}

/* Returns false if a rank dies first, as it may be the one that would have called. */
static bool has_caller(void)
{
    while (sl_roll && poll(&(struct pollfd){endpoint, POLLIN, 0}, 1, ROLL_CHECK_MS) <= 0)
        if (sl_roll_count() > present.absent_count)
            return false;
    return true;
}

static sl_status hand_out(struct terms *terms, int fd)
{
    sl_status status = SL_OK;
    for (int served = 1; status == SL_OK && served < present.count;) {
        if (!has_caller())
            return sl_fail(SL_ERR_OTHER, "a rank has died");
        int connection = (int)TEMP_FAILURE_RETRY(accept4(endpoint, NULL, NULL, SOCK_CLOEXEC));
        if (connection < 0)
            return sl_fail_errno("cannot accept one of the host's other ranks");
        if (sl_peer_is_own_user(connection)) {
            status = send_descriptor(connection, terms, fd);
            served++;
        }
        close(connection);
    }
    return status;
}

static sl_status connect_to_owner(void)
{
    char name[SL_BOOT_VALUE_BYTES];
    sl_status status = sl_boot_get_of(present.first_peer, NAME_TOPIC, name);
    if (status != SL_OK)
        return status;
    struct sockaddr_un address;
    socklen_t length = abstract_address(name, &address);
    if (TEMP_FAILURE_RETRY(connect(endpoint, (struct sockaddr *)&address, length)) != 0)
        return sl_fail_errno("cannot reach rank %d, which the launcher put on this host, but which "
                             "must be in this network namespace too",
                             present.first_peer);
    if (!sl_peer_is_own_user(endpoint))
        return sl_fail(SL_ERR_OTHER, "rank %d runs as another user", present.first_peer);
    return SL_OK;
}

static sl_status fetch(const struct terms *own, int *out)
{
    sl_status status = connect_to_owner();
    if (status != SL_OK)
        return status;
    struct terms terms = {0};
    union descriptor_space space;
    struct msghdr message = {.msg_iov = &(struct iovec){&terms, sizeof terms},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = sizeof space};
    if (TEMP_FAILURE_RETRY(recvmsg(endpoint, &message, MSG_CMSG_CLOEXEC)) < 0)
        return sl_fail_errno("cannot receive shared memory from the host's first rank");
    if (!CMSG_FIRSTHDR(&message))
        return sl_fail(SL_ERR_OTHER, "the host's first rank sent no shared memory: %s",
                       message.msg_flags & MSG_CTRUNC ? "too many open files" : "it has ended");
    int fd;
    memcpy(&fd, CMSG_DATA(&space.header), sizeof fd);
    if (memcmp(&terms, own, sizeof terms) != 0) {
        close(fd);
        return sl_fail(SL_ERR_OTHER,
                       "this rank and its host's first differ in SLUICE_CREDITS or in their "
                       "version of Sluice");
    }
    *out = fd;
    return SL_OK;
}

static sl_status create_and_hand_out(struct terms *terms, int *out)
{
    int fd = -1;
    sl_status status = create_memory(terms->bytes, &fd);
    if (status != SL_OK)
        return status;
    status = hand_out(terms, fd);
    if (status == SL_OK)
        *out = fd;
    else
        close(fd);
    return status;
}

static sl_status share(struct terms *terms, int *fd)
{
    if (present.count == 1)
        return create_memory(terms->bytes, fd);
    sl_status status =
        sl_job.rank == present.first_peer ? create_and_hand_out(terms, fd) : fetch(terms, fd);
    close(endpoint);
    return status;
}

/* A death may leave some ranks without the memory, so after one they all begin again. */
static sl_status share_among_survivors(struct terms *terms, int *fd)
{
    for (;;) {
        sl_status shared = share(terms, fd);
        if (shared != SL_OK && !sl_roll_grows(present.absent_count))
            return shared;
        sl_status status = sl_boot_barrier();
        if (status == SL_OK && sl_job.absent_count == present.absent_count)
            return shared;
        if (shared == SL_OK)
            close(*fd);
        if (status == SL_OK)
            status = sl_share_prepare();
        if (status == SL_OK)
            status = sl_boot_barrier();
        if (status != SL_OK)
            return status;
    }
}

sl_status sl_share_memory(size_t bytes, uint8_t layout, int *fd)
{
    struct terms terms = {SL_VERSION, bytes, layout};
    return sl_roll ? share_among_survivors(&terms, fd) : share(&terms, fd);
}
