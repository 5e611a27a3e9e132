#include "launch/locality.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static bool is_short_for(const char *name, const char *full_name)
{
    size_t length = strlen(name);
    return strncasecmp(name, full_name, length) == 0 &&
           (!full_name[length] || full_name[length] == '.');
}

static bool is_own_address(int family, const void *wanted)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return false;
    bool found = false;
    for (const struct ifaddrs *each = interfaces; each && !found; each = each->ifa_next) {
        const struct sockaddr_in *v4 = (const struct sockaddr_in *)each->ifa_addr;
        const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)each->ifa_addr;
        if (each->ifa_addr && each->ifa_addr->sa_family == family)
            found = family == AF_INET ? memcmp(wanted, &v4->sin_addr, sizeof v4->sin_addr) == 0
                                      : memcmp(wanted, &v6->sin6_addr, sizeof v6->sin6_addr) == 0;
    }
    freeifaddrs(interfaces);
    return found;
}

bool sl_is_this_host(const char *name)
{
    struct in6_addr address;
    int family = strchr(name, ':') ? AF_INET6 : AF_INET;
    if (inet_pton(family, name, &address) == 1)
        return is_own_address(family, &address);
    const char *node = getenv("SLURMD_NODENAME");
    struct utsname system;
    uname(&system);
    return strcasecmp(name, "localhost") == 0 || (node && strcmp(name, node) == 0) ||
           is_short_for(name, system.nodename) || is_short_for(system.nodename, name);
}
