/* Which ranks share a host. Hosts are numbered in the order of their first ranks. */
#include "boot/hosts.h"

#include "base/memory.h"
#include "boot/pmi.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_TOPIC "hostname"

int sl_first_rank_on(int host)
{
    int rank = host;
    while (sl_job.host_of[rank] != host)
        rank++;
    return rank;
}

void sl_hosts_all_one(void)
{
    sl_job.host_of = sl_alloc_zeroed((size_t)sl_job.size, sizeof(int));
    sl_job.host_count = 1;
}

/* Takes an array that gives each rank a label below the job's size. */
static void number_hosts(int *host_of)
{
    int *ordinal_of = sl_alloc_zeroed((size_t)sl_job.size, sizeof *ordinal_of);
    sl_job.host_count = 0;
    for (int rank = 0; rank < sl_job.size; rank++) {
        int *ordinal = &ordinal_of[host_of[rank]];
        if (*ordinal == 0)
            *ordinal = ++sl_job.host_count;
        host_of[rank] = *ordinal - 1;
    }
    free(ordinal_of);
    sl_job.host_of = host_of;
}

void sl_hosts_from_mapping(const char *mapping)
{
    int *labels = sl_alloc_zeroed((size_t)sl_job.size, sizeof *labels);
    if (sl_pmi_map_ranks(mapping, sl_job.size, labels))
        number_hosts(labels);
    else
        free(labels);
}

struct host {
    int first_rank;
    char name[];
};

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const struct host *)a)->name, ((const struct host *)b)->name);
}

/* The first rank that the tree of hosts has seen with this name. */
static int first_rank_named(void **hosts, const char *name, int rank)
{
    struct host *host = sl_alloc(sizeof *host + strlen(name) + 1);
    host->first_rank = rank;
    memcpy(host->name, name, strlen(name) + 1);
    struct host **known = tsearch(host, hosts, compare_hosts);
    if (!known)
        sl_die_for_memory(0);
    int first_rank = (*known)->first_rank;
    if (first_rank != rank)
        free(host);
    return first_rank;
}

sl_status sl_hosts_from_names(sl_status (*name_of)(int rank, char name[SL_BOOT_VALUE_BYTES]))
{
    int *labels = sl_alloc_zeroed((size_t)sl_job.size, sizeof *labels);
    void *hosts = NULL;
    sl_status status = SL_OK;
    for (int rank = 0; rank < sl_job.size && status == SL_OK; rank++) {
        char name[SL_BOOT_VALUE_BYTES];
        status = name_of(rank, name);
        if (status == SL_OK)
            labels[rank] = first_rank_named(&hosts, name, rank);
    }
    tdestroy(hosts, free);
    if (status == SL_OK)
        number_hosts(labels);
    else
        free(labels);
    return status;
}

static sl_status published_name(int rank, char name[SL_BOOT_VALUE_BYTES])
{
    return sl_boot_get_of(rank, NAME_TOPIC, name);
}

sl_status sl_hosts_by_exchange(void)
{
    /* In hexadecimal, with its terminator: the kernel takes any bytes for a name, or none. */
    char name[HOST_NAME_MAX + 1], word[2 * sizeof name + 1];
    if (gethostname(name, sizeof name) != 0)
        return sl_fail_errno("cannot read this host's name");
    for (size_t i = 0; i <= strlen(name); i++)
        snprintf(word + 2 * i, sizeof word - 2 * i, "%02x", (unsigned char)name[i]);
    sl_status status = sl_boot_put_own(NAME_TOPIC, word);
    if (status == SL_OK)
        status = sl_boot_barrier();
    return status == SL_OK ? sl_hosts_from_names(published_name) : status;
}
