#include "report/ports.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALUE_BYTES = 64, UNKNOWN = -1, INFINIBAND_ACTIVE = 4 };

struct source {
    const char *file; /* NULL if this kind of port has no such counter. */
    uint64_t unit;
    int64_t stuck_at; /* InfiniBand's narrow counters stop there, and do not wrap. */
};

static const struct source SOURCES[SL_PORT_KINDS][SL_PORT_COUNTERS] = {
    [SL_PORT_ETHERNET] = {[SL_PORT_SENT_BYTES] = {"statistics/tx_bytes", 1, INT64_MAX},
                          [SL_PORT_RECEIVED_BYTES] = {"statistics/rx_bytes", 1, INT64_MAX},
                          [SL_PORT_DROPS] = {"statistics/tx_dropped", 1, INT64_MAX},
                          [SL_PORT_ERRORS] = {"statistics/rx_errors", 1, INT64_MAX}},
    [SL_PORT_INFINIBAND] = {[SL_PORT_SENT_BYTES] = {"counters/port_xmit_data", 4, UINT32_MAX},
                            [SL_PORT_RECEIVED_BYTES] = {"counters/port_rcv_data", 4, UINT32_MAX},
                            [SL_PORT_WAIT_TICKS] = {"counters/port_xmit_wait", 1, UINT32_MAX},
                            [SL_PORT_DROPS] = {"counters/port_xmit_discards", 1, UINT16_MAX},
                            [SL_PORT_ERRORS] = {"counters/port_rcv_errors", 1, UINT16_MAX}},
};

struct sl_port_watch {
    int count;
    struct sl_port_total totals[SL_MOST_PORTS];
    char *folders[SL_MOST_PORTS];
    int64_t readings[SL_MOST_PORTS][SL_PORT_COUNTERS];
};

/* Gives an empty text if the file cannot be read. */
static const char *read_text(const char *folder, const char *file, char text[VALUE_BYTES])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, VALUE_BYTES - 1);
    if (fd >= 0)
        close(fd);
    text[SL_MAX(length, 0)] = '\0';
    return text;
}

static int64_t read_number(const char *folder, const char *file)
{
    char text[VALUE_BYTES];
    int64_t number;
    return sl_parse_integer(read_text(folder, file, text), 0, INT64_MAX, &number) ? number
                                                                                  : UNKNOWN;
}

/* The 4 of "4: ACTIVE", or the 2 of "2.5 Gb/sec", whatever the program's locale is. */
static uint64_t read_leading_number(const char *folder, const char *file)
{
    char text[VALUE_BYTES];
    return strtoul(read_text(folder, file, text), NULL, 10);
}

static struct sl_port_total *add_port(struct sl_port_watch *watch, const char *folder)
{
    watch->folders[watch->count] = sl_copy_text(folder);
    return &watch->totals[watch->count++];
}

/* What a member of a bond or a bridge carries for this host, its master counts. */
static void consider_ethernet(struct sl_port_watch *watch, char *folder)
{
    char text[VALUE_BYTES];
    if (read_number(folder, "type") != ARPHRD_ETHER || read_number(folder, "carrier") != 1 ||
        *read_text(folder, "master/ifindex", text))
        return;
    struct sl_port_total *port = add_port(watch, folder);
    int64_t megabits = read_number(folder, "speed");
    port->kind = SL_PORT_ETHERNET;
    port->bits_per_s = megabits > 0 && megabits < INT32_MAX ? (uint64_t)megabits * 1000000 : 0;
    snprintf(port->name, sizeof port->name, "%s", basename(folder));
}

/* The folder is .../DEVICE/ports/NUMBER. */
static void consider_infiniband(struct sl_port_watch *watch, char *folder)
{
    if (read_leading_number(folder, "state") != INFINIBAND_ACTIVE)
        return;
    struct sl_port_total *port = add_port(watch, folder);
    port->kind = SL_PORT_INFINIBAND;
    port->bits_per_s = read_leading_number(folder, "rate") * 1000000000;
    char *number = basename(folder);
    *(number - strlen("/ports/")) = '\0';
    snprintf(port->name, sizeof port->name, "%s:%s", basename(folder), number);
}

static void find_ports(struct sl_port_watch *watch, const char *sysfs, const char *pattern,
                       void (*consider)(struct sl_port_watch *watch, char *folder))
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/class/%s", sysfs, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && watch->count < SL_MOST_PORTS; i++)
        consider(watch, found.gl_pathv[i]);
    globfree(&found);
}

struct sl_port_watch *sl_port_watch_open(const char *sysfs)
{
    struct sl_port_watch *watch = sl_alloc_zeroed(1, sizeof *watch);
    find_ports(watch, sysfs, "infiniband/*/ports/*", consider_infiniband);
    find_ports(watch, sysfs, "net/*", consider_ethernet);
    sl_port_watch_read(watch);
    for (int port = 0; port < watch->count; port++)
        watch->totals[port].counts = (struct sl_port_counts){0};
    return watch;
}

void sl_port_watch_close(struct sl_port_watch *watch)
{
    for (int port = 0; watch && port < watch->count; port++)
        free(watch->folders[port]);
    free(watch);
}

static void read_counter(struct sl_port_watch *watch, int port, enum sl_port_counter counter,
                         struct sl_port_counts *sum)
{
    struct sl_port_total *total = &watch->totals[port];
    const struct source *source = &SOURCES[total->kind][counter];
    if (!source->file)
        return;
    int64_t before = watch->readings[port][counter];
    int64_t now = watch->readings[port][counter] = read_number(watch->folders[port], source->file);
    if (before == UNKNOWN || now < before || now == source->stuck_at) {
        total->counts.gaps |= 1U << counter;
        sum->gaps |= 1U << counter;
    } else {
        total->counts.of[counter] += (uint64_t)(now - before) * source->unit;
        sum->of[counter] += (uint64_t)(now - before) * source->unit;
    }
}

struct sl_port_counts sl_port_watch_read(struct sl_port_watch *watch)
{
    struct sl_port_counts sum = {0};
    for (int port = 0; port < watch->count; port++)
        for (enum sl_port_counter counter = 0; counter < SL_PORT_COUNTERS; counter++)
            read_counter(watch, port, counter, &sum);
    return sum;
}

int sl_port_watch_totals(const struct sl_port_watch *watch, const struct sl_port_total **totals)
{
    *totals = watch->totals;
    return watch->count;
}
