#include "report/ports_cases.h"

#include "base/compiler.h"
#include "report/ports.h"
#include "support/unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CARD "infiniband/mlx5_0/ports/1/"

static char root[] = "/tmp/sluice-sysfs-XXXXXX";

static const char *const TREE[][2] = {
    {CARD "state", "4: ACTIVE"},
    {CARD "rate", "100 Gb/sec (4X EDR)"},
    {CARD "counters/port_xmit_data", "5000000000"},
    {CARD "counters/port_rcv_data", "700"},
    {CARD "counters/port_xmit_wait", "10"},
    {CARD "counters/port_xmit_discards", "65535"},
    {CARD "counters/port_rcv_errors", "N/A (no PMA)"},
    {"infiniband/mlx5_0/ports/2/state", "1: DOWN"},
    {"net/eth0/type", "1"},
    {"net/eth0/carrier", "1"},
    {"net/eth0/speed", "-1"},
    {"net/eth0/statistics/tx_bytes", "100"},
    {"net/eth0/statistics/rx_bytes", "100"},
    {"net/eth0/statistics/tx_dropped", "0"},
    {"net/eth0/statistics/rx_errors", "0"},
    {"net/bonded/type", "1"},
    {"net/bonded/carrier", "1"},
    {"net/bonded/master/ifindex", "2"},
    {"net/unplugged/type", "1"},
    {"net/unplugged/carrier", "0"},
    {"net/ib0/type", "32"},
    {"net/ib0/carrier", "1"},
    {"net/lo/type", "772"},
    {"net/lo/carrier", "1"},
    {"net/bonding_masters", ""},
};

static void put(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/class/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status SL_UNUSED, int kind SL_UNUSED,
                        struct FTW *walk SL_UNUSED)
{
    return remove(path);
}

void ports_are_read_from_a_made_up_tree(void **state SL_UNUSED)
{
    const unsigned unusable = 1U << SL_PORT_DROPS | 1U << SL_PORT_ERRORS;
    assert_non_null(mkdtemp(root));
    for (size_t i = 0; i < SL_COUNT_OF(TREE); i++)
        put(TREE[i][0], TREE[i][1]);
    struct sl_port_watch *watch = sl_port_watch_open(root);

    put(CARD "counters/port_xmit_data", "5000000250");
    put(CARD "counters/port_xmit_wait", "17");
    put("net/eth0/statistics/tx_bytes", "103");
    struct sl_port_counts counts = sl_port_watch_read(watch);
    assert_int_equal(counts.of[SL_PORT_SENT_BYTES], 4 * 250 + 3);
    assert_int_equal(counts.of[SL_PORT_WAIT_TICKS], 7);
    assert_int_equal(counts.gaps, unusable);

    /* One is reset, and one sticks. Counting goes on after the reset. */
    put(CARD "counters/port_rcv_data", "5");
    put(CARD "counters/port_xmit_wait", "4294967295");
    assert_int_equal(sl_port_watch_read(watch).gaps,
                     unusable | 1U << SL_PORT_RECEIVED_BYTES | 1U << SL_PORT_WAIT_TICKS);
    put(CARD "counters/port_rcv_data", "15");
    assert_int_equal(sl_port_watch_read(watch).gaps, unusable | 1U << SL_PORT_WAIT_TICKS);

    const struct sl_port_total *ports;
    assert_int_equal(sl_port_watch_totals(watch, &ports), 2);
    assert_string_equal(ports[0].name, "mlx5_0:1");
    assert_int_equal(ports[0].bits_per_s, 100000000000);
    assert_int_equal(ports[0].counts.of[SL_PORT_RECEIVED_BYTES], 40);
    assert_int_equal(ports[0].counts.of[SL_PORT_WAIT_TICKS], 7);
    assert_string_equal(ports[1].name, "eth0");
    assert_int_equal(ports[1].bits_per_s, 0);
    assert_int_equal(ports[1].counts.gaps, 0);
    sl_port_watch_close(watch);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}
