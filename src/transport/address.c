#include "transport/address.h"

#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "boot/boot.h"
#include "transport/outsider.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CONTACT_TOPIC "tcp"
#define SEPARATORS ",; \t\r\n"

enum { V4_BITS = 32, V6_BITS = 128 };

static struct ifaddrs *interfaces;

/* The addresses that this rank offers, best first. */
static struct sl_candidates own;

static const unsigned char *bits_of(const union sl_address *address)
{
    return address->any.sa_family == AF_INET ? (const unsigned char *)&address->v4.sin_addr
                                             : address->v6.sin6_addr.s6_addr;
}

static int bit_count(const union sl_address *address)
{
    return address->any.sa_family == AF_INET ? V4_BITS : V6_BITS;
}

static bool share_prefix(const union sl_address *a, const union sl_address *b, int bits)
{
    if (a->any.sa_family != b->any.sa_family ||
        memcmp(bits_of(a), bits_of(b), (size_t)bits / 8) != 0)
        return false;
    return bits % 8 == 0 || (bits_of(a)[bits / 8] ^ bits_of(b)[bits / 8]) >> (8 - bits % 8) == 0;
}

bool sl_is_same_endpoint(const union sl_address *a, const union sl_address *b)
{
    return (a->any.sa_family == AF_INET || a->any.sa_family == AF_INET6) &&
           share_prefix(a, b, bit_count(a)) && a->v4.sin_port == b->v4.sin_port;
}

static bool is_internet(const struct ifaddrs *interface)
{
    return interface->ifa_addr && interface->ifa_netmask &&
           (interface->ifa_addr->sa_family == AF_INET ||
            interface->ifa_addr->sa_family == AF_INET6);
}

static union sl_address copy_address(const struct sockaddr *from, sa_family_t family)
{
    union sl_address address = {0};
    memcpy(&address, from, family == AF_INET ? sizeof address.v4 : sizeof address.v6);
    address.any.sa_family = family;
    return address;
}

static union sl_address address_of(const struct ifaddrs *interface)
{
    return copy_address(interface->ifa_addr, interface->ifa_addr->sa_family);
}

static int prefix_bits(const struct ifaddrs *interface)
{
    union sl_address mask = copy_address(interface->ifa_netmask, interface->ifa_addr->sa_family);
    int bits = 0;
    for (int i = 0; i < bit_count(&mask) / 8; i++)
        bits += __builtin_popcount(bits_of(&mask)[i]);
    return bits;
}

static bool parse_address(const char *text, union sl_address *address)
{
    *address = (union sl_address){.v6.sin6_family = strchr(text, ':') ? AF_INET6 : AF_INET};
    return inet_pton(address->any.sa_family, text, (void *)bits_of(address)) == 1;
}

const char *sl_address_text(const union sl_address *address, char text[SL_ADDRESS_TEXT_BYTES])
{
    return inet_ntop(address->any.sa_family, bits_of(address), text, SL_ADDRESS_TEXT_BYTES);
}

/* Zero if the driver does not say. */
static int megabits_of(const char *name)
{
    struct ethtool_cmd link = {.cmd = ETHTOOL_GSET};
    struct ifreq request = {.ifr_data = (char *)&link};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return 0;
    /* Not ethtool_cmd_speed, whose shift overflows for an unknown speed. */
    int megabits = ioctl(fd, SIOCETHTOOL, &request) == 0
                       ? (int)((uint32_t)link.speed_hi << 16 | link.speed)
                       : 0;
    close(fd);
    return SL_MAX(megabits, 0);
}

static bool is_better(const struct sl_candidate *a, const struct sl_candidate *b)
{
    if (!a->interface != !b->interface)
        return a->interface;
    if (a->megabits != b->megabits)
        return a->megabits > b->megabits;
    return a->address.any.sa_family == AF_INET && b->address.any.sa_family != AF_INET;
}

/* When the list is full, its worst is dropped. */
static void add_candidate(struct sl_candidates *list, struct sl_candidate candidate)
{
    int place = list->count;
    for (; place > 0 && is_better(&candidate, &list->of[place - 1]); place--)
        if (place < SL_MOST_ADDRESSES)
            list->of[place] = list->of[place - 1];
    if (place < SL_MOST_ADDRESSES)
        list->of[place] = candidate;
    list->count = SL_MIN(list->count + 1, SL_MOST_ADDRESSES);
}

/* An item is a name, an address, or a subnet. */
static sl_status match_item(char *item, const struct ifaddrs *interface, bool *matches)
{
    union sl_address subnet, address = address_of(interface);
    char *length = item;
    strsep(&length, "/");
    bool is_address = parse_address(item, &subnet);
    int64_t bits = bit_count(&subnet);
    if (length && (!is_address || !sl_parse_integer(length, 0, bits, &bits)))
        return sl_fail(SL_ERR_ARG,
                       "SLUICE_INTERFACES has '%.64s/%.16s', which is not a subnet such as "
                       "10.1.0.0/16",
                       item, length);
    *matches |= is_address
                    ? share_prefix(&subnet, &address, (int)bits)
                    : strcasecmp(item, interface->ifa_name) == 0 || strcasecmp(item, "all") == 0;
    return SL_OK;
}

static sl_status check_allowed(const struct ifaddrs *interface, bool *is_allowed)
{
    char *list = sl_copy_text(sl_settings.interfaces), *rest = list;
    sl_status status = SL_OK;
    for (char *item; status == SL_OK && (item = strsep(&rest, SEPARATORS));)
        status = match_item(item, interface, is_allowed);
    free(list);
    return status;
}

static bool can_reach_other_hosts(const struct ifaddrs *interface)
{
    union sl_address address = address_of(interface);
    bool is_link_local =
        address.any.sa_family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&address.v6.sin6_addr);
    return (interface->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING && !is_link_local;
}

static sl_status choose_own(bool are_offered)
{
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next) {
        bool is_allowed = false;
        sl_status status = is_internet(interface) ? check_allowed(interface, &is_allowed) : SL_OK;
        if (status != SL_OK)
            return status;
        if (is_allowed && can_reach_other_hosts(interface) && are_offered)
            add_candidate(&own, (struct sl_candidate){address_of(interface),
                                                      if_nametoindex(interface->ifa_name),
                                                      megabits_of(interface->ifa_name)});
    }
    return SL_OK;
}

sl_status sl_addresses_start(void)
{
    if (getifaddrs(&interfaces) != 0)
        return sl_fail_errno("cannot list this host's network interfaces");
    sl_status status = choose_own(sl_job.host_count > 1);
    if (status == SL_OK && own.count == 0 && sl_job.host_count > 1)
        return sl_fail(SL_ERR_OTHER,
                       "this host has no running network interface that "
                       "SLUICE_INTERFACES=%.100s allows",
                       sl_settings.interfaces);
    return status;
}

bool sl_addresses_offer(void)
{
    if (own.count == 0)
        choose_own(true);
    return own.count > 0;
}

void sl_addresses_stop(void)
{
    freeifaddrs(interfaces);
    interfaces = NULL;
    own.count = 0;
}

int sl_addresses_megabits(void)
{
    return own.count > 0 ? own.of[0].megabits : 0;
}

bool sl_address_is_offered(const struct sockaddr *wanted)
{
    union sl_address address = copy_address(wanted, wanted->sa_family);
    for (int i = 0; i < own.count; i++)
        if (share_prefix(&address, &own.of[i].address, bit_count(&address)))
            return true;
    return false;
}

void sl_contact_format(uint16_t port, char *contact, size_t room)
{
    char text[SL_ADDRESS_TEXT_BYTES];
    size_t used = (size_t)snprintf(contact, room, "%u", port);
    for (int i = 0; i < own.count; i++)
        if (used + 1 + strlen(sl_address_text(&own.of[i].address, text)) < room)
            used += (size_t)snprintf(contact + used, room - used, ",%s", text);
}

sl_status sl_addresses_publish(uint16_t port)
{
    char value[SL_BOOT_VALUE_BYTES];
    sl_contact_format(port, value, sizeof value);
    return sl_boot_put_own(CONTACT_TOPIC, value);
}

/* Returns false if the address is this host's own. */
static bool find_route(struct sl_candidate *candidate)
{
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next) {
        if (!is_internet(interface))
            continue;
        union sl_address address = address_of(interface);
        if (share_prefix(&address, &candidate->address, bit_count(&address)))
            return false;
        for (int i = 0; i < own.count && !candidate->interface; i++) {
            if (share_prefix(&address, &own.of[i].address, bit_count(&address)) &&
                share_prefix(&address, &candidate->address, prefix_bits(interface))) {
                candidate->interface = own.of[i].interface;
                candidate->megabits = own.of[i].megabits;
            }
        }
    }
    return true;
}

static sl_status resolve(char *contact, bool is_here, struct sl_candidates *candidates)
{
    int64_t port;
    if (!sl_parse_integer(strsep(&contact, ","), 1, UINT16_MAX, &port))
        return sl_fail(SL_ERR_OTHER, "it offers no TCP port");
    candidates->count = 0;
    for (const char *text; !is_here && (text = strsep(&contact, ","));) {
        struct sl_candidate candidate = {0};
        if (!parse_address(text, &candidate.address))
            return sl_fail(SL_ERR_OTHER, "it offers '%.64s', which is no address", text);
        /* The port is in the same place in both families. */
        candidate.address.v4.sin_port = htons((uint16_t)port);
        if (find_route(&candidate))
            add_candidate(candidates, candidate);
    }
    if (candidates->count == 0)
        candidates->of[candidates->count++] =
            (struct sl_candidate){.address.v4 = {.sin_family = AF_INET,
                                                 .sin_port = htons((uint16_t)port),
                                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    return SL_OK;
}

sl_status sl_contact_resolve(const char *contact, struct sl_candidates *candidates)
{
    char copy[SL_CONTACT_BYTES];
    snprintf(copy, sizeof copy, "%s", contact);
    return resolve(copy, false, candidates);
}

sl_status sl_addresses_of(int peer, struct sl_candidates *candidates)
{
    if (sl_is_outsider(peer))
        return sl_contact_resolve(sl_card_of(peer)->contact, candidates);
    char value[SL_BOOT_VALUE_BYTES];
    if (sl_boot_get_of(peer, CONTACT_TOPIC, value) != SL_OK)
        return SL_ERR_OTHER;
    return resolve(value, sl_job.host_of[peer] == sl_job.host_of[sl_job.rank], candidates);
}
