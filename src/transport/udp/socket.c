#include "transport/udp/socket.h"

#include "base/clock.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "policy/congestion.h"
#include "transport/transport.h"
#include "transport/udp/channel.h"

#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

enum {
    RECEIVE_BUFFER_BYTES = 4 * SL_MIB,
    /* The kernel doubles it. What does not fit waits for its turn here, where turns are fair. */
    SEND_BUFFER_BYTES = 128 * SL_KIB,
    KERNEL_BYTES_A_BYTE = 3, /* At worst, for full packets. */
    CONTROL_BYTES = 128,
};

int sl_udp_fd = -1;
int sl_udp_most_packets;
bool sl_udp_is_full;

static int64_t wall_clock_lead_ns;
static bool takes_refusals;

struct control {
    alignas(struct cmsghdr) char bytes[CONTROL_BYTES];
};

static bool set_option(int fd, int level, int name, int value)
{
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

static bool heeds_delay(void)
{
    return sl_udp_controller() == SL_SWIFT || sl_udp_controller() == SL_RLCC;
}

static bool heeds_marks(void)
{
    return !heeds_delay() && sl_udp_controller() != SL_UNCONTROLLED;
}

static int traffic_class(uint8_t priority)
{
    static const int dscp[] = {
        [SL_PRIORITY_LOW] = IPTOS_CLASS_CS1, [SL_PRIORITY_HIGH] = IPTOS_DSCP_AF41};
    return dscp[priority] | (heeds_marks() ? IPTOS_ECN_ECT0 : 0);
}

void sl_udp_prepare_to_receive(int fd)
{
    set_option(fd, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_BYTES);
    set_option(fd, SOL_UDP, UDP_GRO, true);
    set_option(fd, SOL_SOCKET, SO_TIMESTAMPNS, heeds_delay());
    set_option(fd, IPPROTO_IP, IP_RECVTOS, heeds_marks());
    set_option(fd, IPPROTO_IPV6, IPV6_RECVTCLASS, heeds_marks());
}

static void prepare_to_send(int fd)
{
    set_option(fd, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
    set_option(fd, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
    set_option(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
    set_option(fd, IPPROTO_IP, IP_TOS, traffic_class(SL_PRIORITY_NORMAL));
    set_option(fd, IPPROTO_IPV6, IPV6_TCLASS, traffic_class(SL_PRIORITY_NORMAL));
    sl_udp_most_packets = set_option(fd, SOL_UDP, UDP_SEGMENT, 0) ? SL_TRAIN_PACKETS : 1;
}

static int bind_new(union sl_address *address)
{
    int fd = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, false);
    if (bind(fd, &address->any, sizeof *address) == 0 &&
        getsockname(fd, &address->any, &(socklen_t){sizeof *address}) == 0)
        return fd;
    close(fd);
    return -1;
}

sl_status sl_udp_open(uint16_t *port)
{
    bool is_wide = sl_job.host_count > 1;
    union sl_address address = {.v6.sin6_family = AF_INET6};
    sl_udp_fd = is_wide ? bind_new(&address) : -1;
    if (sl_udp_fd < 0) {
        address.v4 =
            (struct sockaddr_in){.sin_family = AF_INET,
                                 .sin_addr.s_addr = htonl(is_wide ? INADDR_ANY : INADDR_LOOPBACK)};
        sl_udp_fd = bind_new(&address);
    }
    if (sl_udp_fd < 0)
        return sl_fail_errno("cannot open a UDP socket");
    sl_udp_prepare_to_receive(sl_udp_fd);
    prepare_to_send(sl_udp_fd);
    sl_udp_compare_clocks();
    *port = ntohs(address.v4.sin_port);
    return SL_OK;
}

void sl_udp_close(void)
{
    close(sl_udp_fd);
    sl_udp_fd = -1;
    sl_udp_is_full = takes_refusals = false;
}

int32_t sl_udp_capacity_bytes(void)
{
    int bytes = 0;
    getsockopt(sl_udp_fd, SOL_SOCKET, SO_RCVBUF, &bytes, &(socklen_t){sizeof bytes});
    return bytes / KERNEL_BYTES_A_BYTE;
}

/* Sending */

static void add_control(struct msghdr *message, int level, int type, const void *value,
                        size_t bytes)
{
    struct cmsghdr *control = (void *)((char *)message->msg_control + message->msg_controllen);
    memset(control, 0, CMSG_SPACE(bytes));
    *control =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(bytes), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(control), value, bytes);
    message->msg_controllen += CMSG_SPACE(bytes);
}

static struct msghdr describe(const struct sl_train *train, struct control *control)
{
    struct msghdr message = {.msg_name = (void *)train->to,
                             .msg_namelen = sizeof *train->to,
                             .msg_iov = train->parts,
                             .msg_iovlen = train->part_count,
                             .msg_control = control};
    if (train->packet_bytes)
        add_control(&message, SOL_UDP, UDP_SEGMENT, &train->packet_bytes, sizeof(uint16_t));
    if (SL_UNLIKELY(train->priority != SL_PRIORITY_NORMAL)) {
        bool is_v4 = train->to->any.sa_family == AF_INET;
        add_control(&message, is_v4 ? IPPROTO_IP : IPPROTO_IPV6, is_v4 ? IP_TOS : IPV6_TCLASS,
                    &(int){traffic_class(train->priority)}, sizeof(int));
    }
    return message;
}

/* As sendmmsg, but for one short packet by the call that has least to copy in. */
static int send_some(const struct sl_train *trains, int count)
{
    if (count == 1 && trains->part_count == 1 && trains->priority == SL_PRIORITY_NORMAL) {
        const struct iovec *whole = trains->parts;
        ssize_t bytes = sendto(sl_udp_fd, whole->iov_base, whole->iov_len, 0, &trains->to->any,
                               sizeof *trains->to);
        return bytes < 0 ? -1 : 1;
    }
    struct mmsghdr messages[SL_BATCH_TRAINS];
    struct control controls[SL_BATCH_TRAINS];
    for (int i = 0; i < count; i++)
        messages[i] = (struct mmsghdr){.msg_hdr = describe(&trains[i], &controls[i])};
    return sendmmsg(sl_udp_fd, messages, (unsigned)count, 0);
}

int sl_udp_send(const struct sl_train *trains, int count)
{
    int done = 0;
    while (done < count) {
        int sent = send_some(trains + done, count - done);
        if (sent < 0 && errno == EAGAIN)
            break;
        /* Its card computes no checksums. */
        if (sent < 0 && errno == EIO)
            sl_udp_most_packets = 1;
        done += SL_MAX(sent, 1);
    }
    sl_udp_is_full = done < count;
    return done;
}

bool sl_udp_has_space(void)
{
    sl_udp_is_full = poll(&(struct pollfd){.fd = sl_udp_fd, .events = POLLOUT}, 1, 0) != 1;
    return !sl_udp_is_full;
}

/* Receiving */

void sl_udp_compare_clocks(void)
{
    enum { CLOSE_NS = SL_NS_PER_US, TRIES = 4 };
    for (int i = 0; i < TRIES; i++) {
        int64_t before_ns = sl_now_ns();
        wall_clock_lead_ns = sl_read_clock_ns(CLOCK_REALTIME) - before_ns;
        if (sl_now_ns() - before_ns < CLOSE_NS)
            return;
    }
}

/* Packets leave as ECT(0). A switch that can tell two degrees apart gives the lesser as ECT(1). */
static enum sl_mark mark_of(int traffic_class)
{
    int bits = IPTOS_ECN(traffic_class);
    return bits == IPTOS_ECN_CE ? SL_VALIDATED : bits == IPTOS_ECN_ECT1 ? SL_MARKED : SL_UNMARKED;
}

static int integer_of(const struct cmsghdr *control)
{
    int value;
    memcpy(&value, CMSG_DATA(control), sizeof value);
    return value;
}

static void read_control(const struct cmsghdr *control, struct sl_landing *landing)
{
    if (control->cmsg_level == SOL_UDP) {
        landing->packet_bytes = (size_t)integer_of(control);
    } else if (control->cmsg_level == IPPROTO_IP) {
        landing->mark = mark_of(*CMSG_DATA(control));
    } else if (control->cmsg_level == IPPROTO_IPV6) {
        landing->mark = mark_of(integer_of(control));
    } else if (control->cmsg_level == SOL_SOCKET) {
        struct timespec wall;
        memcpy(&wall, CMSG_DATA(control), sizeof wall);
        landing->arrived_ns = SL_MIN(sl_ns_of(wall) - wall_clock_lead_ns, landing->arrived_ns);
    }
}

static void unmap(union sl_address *address)
{
    if (address->any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr))
        return;
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET,
                                       .sin_port = address->v6.sin6_port,
                                       .sin_addr.s_addr = address->v6.sin6_addr.s6_addr32[3]};
}

/* As recvmmsg, but for one by the call that is quicker. */
static int receive_some(int fd, struct mmsghdr *messages, int count)
{
    if (count > 1)
        return recvmmsg(fd, messages, (unsigned)count, 0, NULL);
    ssize_t bytes = recvmsg(fd, &messages->msg_hdr, 0);
    messages->msg_len = (unsigned)bytes;
    return bytes < 0 ? -1 : 1;
}

int sl_udp_receive(int fd, struct sl_landing *landings, int count, int64_t *now_ns)
{
    struct mmsghdr messages[SL_BATCH_TRAINS];
    struct control controls[SL_BATCH_TRAINS];
    for (int i = 0; i < count; i++)
        messages[i].msg_hdr = (struct msghdr){.msg_name = &landings[i].from,
                                              .msg_namelen = sizeof landings[i].from,
                                              .msg_iov = landings[i].parts,
                                              .msg_iovlen = landings[i].part_count,
                                              .msg_control = &controls[i],
                                              .msg_controllen = sizeof controls[i]};
    count = receive_some(fd, messages, count);
    if (count <= 0)
        return 0;
    *now_ns = sl_now_ns();
    for (int i = 0; i < count; i++) {
        struct sl_landing *landing = &landings[i];
        struct msghdr *message = &messages[i].msg_hdr;
        landing->packet_bytes = landing->bytes = messages[i].msg_len;
        landing->mark = SL_UNMARKED;
        landing->arrived_ns = *now_ns;
        unmap(&landing->from);
        for (struct cmsghdr *each = CMSG_FIRSTHDR(message); each; each = CMSG_NXTHDR(message, each))
            read_control(each, landing);
    }
    return count;
}

struct sl_udp_route sl_udp_route_to(const union sl_address *to)
{
    enum { V4_BYTES = 28, V6_BYTES = 48 }; /* Of IP's header and UDP's. */
    bool is_v4 = to->any.sa_family == AF_INET;
    union sl_address source = {0};
    int mtu = 0, fd = socket(to->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return (struct sl_udp_route){0};
    if (connect(fd, &to->any, sizeof *to) == 0) {
        getsockopt(fd, is_v4 ? IPPROTO_IP : IPPROTO_IPV6, is_v4 ? IP_MTU : IPV6_MTU, &mtu,
                   &(socklen_t){sizeof mtu});
        getsockname(fd, &source.any, &(socklen_t){sizeof source});
    }
    close(fd);
    int bytes = SL_MIN(mtu - (is_v4 ? V4_BYTES : V6_BYTES), SL_LARGEST_PACKET_BYTES);
    return (struct sl_udp_route){(uint16_t)SL_MAX(bytes, 0),
                                 is_v4 ? source.v4.sin_addr : (struct in_addr){0}};
}

bool sl_udp_take_refusal(union sl_address *address)
{
    if (!takes_refusals) {
        set_option(sl_udp_fd, IPPROTO_IP, IP_RECVERR, true);
        set_option(sl_udp_fd, IPPROTO_IPV6, IPV6_RECVERR, true);
        takes_refusals = true;
    }
    for (;;) {
        struct control control;
        struct msghdr message = {.msg_name = address,
                                 .msg_namelen = sizeof *address,
                                 .msg_control = &control,
                                 .msg_controllen = sizeof control};
        if (recvmsg(sl_udp_fd, &message, MSG_ERRQUEUE) < 0)
            return false;
        unmap(address);
        /* The report begins with its error number. */
        for (struct cmsghdr *each = CMSG_FIRSTHDR(&message); each;
             each = CMSG_NXTHDR(&message, each))
            if ((each->cmsg_type == IP_RECVERR || each->cmsg_type == IPV6_RECVERR) &&
                integer_of(each) == ECONNREFUSED)
                return true;
    }
}
