#include "transport/udp/group.h"

#include "transport/udp/seal.h"

#include <sys/epoll.h>
#include <unistd.h>

/* Of 239.192.0.0/14, which is an organisation's own; and ports below those that Linux hands out. */
#define FIRST_ADDRESS UINT32_C(0xefc00000)
enum { ADDRESSES = 1 << 18, FIRST_PORT = 20000, PORTS = 10000 };

int sl_udp_group_fd = -1, sl_udp_both_fd = -1;

static struct in_addr sending_link;

static const union sl_address *group(void)
{
    static union sl_address address;
    uint64_t number = sl_udp_job_number();
    address.v4 = (struct sockaddr_in){
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)(FIRST_PORT + number / ADDRESSES % PORTS)),
        .sin_addr.s_addr = htonl(FIRST_ADDRESS + (uint32_t)(number % ADDRESSES))};
    return &address;
}

static bool watch(int fd)
{
    return epoll_ctl(sl_udp_both_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}) ==
           0;
}

static bool open_sockets(void)
{
    int fd = sl_udp_group_fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    sl_udp_both_fd = epoll_create1(EPOLL_CLOEXEC);
    sl_udp_prepare_to_receive(fd);
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int)) == 0 &&
           bind(fd, &group()->any, sizeof(union sl_address)) == 0 && watch(fd) && watch(sl_udp_fd);
}

void sl_udp_group_join(struct in_addr link)
{
    if (sl_udp_group_fd < 0 && !open_sockets()) {
        sl_udp_group_leave();
        return;
    }
    struct ip_mreq membership = {.imr_multiaddr = group()->v4.sin_addr, .imr_interface = link};
    setsockopt(sl_udp_group_fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership, sizeof membership);
}

void sl_udp_group_leave(void)
{
    if (sl_udp_group_fd >= 0)
        close(sl_udp_group_fd);
    if (sl_udp_both_fd >= 0)
        close(sl_udp_both_fd);
    sl_udp_group_fd = sl_udp_both_fd = -1;
    sending_link.s_addr = 0;
}

const union sl_address *sl_udp_group_on(struct in_addr link)
{
    if (link.s_addr != sending_link.s_addr) {
        int loops = ntohl(link.s_addr) == INADDR_LOOPBACK;
        setsockopt(sl_udp_fd, IPPROTO_IP, IP_MULTICAST_IF, &link, sizeof link);
        setsockopt(sl_udp_fd, IPPROTO_IP, IP_MULTICAST_LOOP, &loops, sizeof loops);
        sending_link = link;
    }
    return group();
}
