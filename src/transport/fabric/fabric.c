/* Starting, polling, sleeping and stopping. Most providers move data only while they are polled. */
#include "transport/fabric/fabric.h"

#include "base/clock.h"
#include "base/guest.h"
#include "boot/boot.h"
#include "transport/fabric/lifeline.h"
#include "transport/fabric/pull.h"
#include "transport/fabric/receive.h"
#include "transport/fabric/send.h"

#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    COMPLETIONS_AT_A_TIME = 16,
    POLLS_A_CHECK = 1024, /* Of the lifeline, which takes a system call. */
    /* No descriptor tells of a connection made, or of a retransmission that is due. */
    NAP_NS = SL_NS_PER_MS,
    CLOSING_NAP_NS = 100 * SL_NS_PER_US
};

static sl_status start(void)
{
    sl_status status = sl_run_as_guest(sl_fabric_open);
    if (status != SL_OK)
        return status;
    status = sl_fabric_start_peers();
    if (status != SL_OK) {
        sl_fabric_close();
        return status;
    }
    sl_fabric_start_sending();
    sl_fabric_start_pulling();
    sl_fabric_start_receiving();
    return sl_lifeline_start();
}

static void complete(struct sl_fabric_operation *operation, size_t received_bytes)
{
    bool is_transfer = operation->peer;
    operation->complete(operation, received_bytes);
    if (is_transfer)
        sl_fabric_end_work();
}

SL_COLD static void take_error(void)
{
    struct fi_cq_err_entry error = {0};
    if (fi_cq_readerr(sl_fabric.completions, &error, 0) != 1)
        return;
    struct sl_fabric_operation *operation = error.op_context;
    const char *cause = sl_libfabric.strerror(error.err);
    if (!operation) {
        sl_warn("libfabric reports an error of its own: %s", cause);
        return;
    }
    /* No rank closes its endpoint while another still polls: see linger. */
    if (operation->peer)
        sl_network_lost(operation->peer->rank, "a transfer through libfabric's %s failed: %s",
                        sl_fabric.info->fabric_attr->prov_name, cause);
    /* A failed receive may be a stranger's doing. It counts as empty, and so is dropped. */
    complete(operation, 0);
}

static bool poll_once(void)
{
    static unsigned polls;
    if (++polls % POLLS_A_CHECK == 0)
        sl_lifeline_check();
    struct fi_cq_msg_entry entries[COMPLETIONS_AT_A_TIME];
    ssize_t count = fi_cq_read(sl_fabric.completions, entries, COMPLETIONS_AT_A_TIME);
    if (count == -FI_EAVAIL)
        take_error();
    else if (count < 0 && count != -FI_EAGAIN)
        sl_die("cannot read libfabric's completions: %s", sl_libfabric.strerror((int)-count));
    for (ssize_t i = 0; i < count; i++)
        complete(entries[i].op_context, entries[i].len);
    sl_fabric_post_receives();
    return sl_fabric_pull() || count > 0 || count == -FI_EAVAIL;
}

static int prepare_to_sleep(int64_t *limit_ns)
{
    int64_t lifeline_ns = sl_lifeline_check();
    *limit_ns = SL_MIN(*limit_ns, lifeline_ns);
    int fd = sl_fabric.wait_fd;
    struct fid *completions = &sl_fabric.completions->fid;
    int answer = fd < 0 ? -FI_ENOSYS : fi_trywait(sl_fabric.fabric, &completions, 1);
    if (answer == -FI_EAGAIN)
        *limit_ns = 0;
    else if (answer != 0 || sl_fabric.was_refused || sl_fabric.unfinished > 0)
        *limit_ns = SL_MIN(*limit_ns, NAP_NS);
    sl_fabric.was_refused = false;
    return answer == 0 ? fd : -1;
}

static bool is_sending(void)
{
    return sl_fabric.unfinished > 0;
}

static pthread_t barrier_thread;
static atomic_bool all_have_stopped;

static void *await_all(void *unused SL_UNUSED)
{
    sl_boot_barrier();
    all_have_stopped = true;
    return NULL;
}

static sl_status start_barrier(void)
{
    return pthread_create(&barrier_thread, NULL, await_all, NULL) == 0 ? SL_OK : SL_ERR_OTHER;
}

/* A completed send need not have arrived, and closing the endpoint may discard it. Only the
 * launcher can tell that no rank waits for one, and the provider must be polled meanwhile. */
static void linger(void)
{
    all_have_stopped = false;
    if (sl_run_as_guest(start_barrier) != SL_OK)
        sl_die("cannot start a thread to wait for the other ranks");
    while (!all_have_stopped) {
        struct fi_cq_msg_entry entries[COMPLETIONS_AT_A_TIME];
        if (fi_cq_read(sl_fabric.completions, entries, COMPLETIONS_AT_A_TIME) == -FI_EAVAIL)
            fi_cq_readerr(sl_fabric.completions, &(struct fi_cq_err_entry){0}, 0);
        nanosleep(&(struct timespec){.tv_nsec = CLOSING_NAP_NS}, NULL);
    }
    pthread_join(barrier_thread, NULL);
}

static void stop(void)
{
    if (sl_network_is_closing)
        linger();
    sl_lifeline_stop();
    sl_fabric_stop_pulling();
    sl_fabric_stop_peers();
    sl_fabric_close();
}

const struct sl_network sl_fabric_network = {
    .start = start,
    .open_door = sl_lifeline_open,
    .stop = stop,
    .try_send = sl_fabric_try_send,
    .push = sl_fabric_push,
    .poll = poll_once,
    .prepare_to_sleep = prepare_to_sleep,
    .is_sending = is_sending,
    .describe = sl_fabric_describe_peer,
};

static sl_status find_hardware(void)
{
    struct fi_info *info;
    sl_status status = sl_libfabric_choose(&info);
    if (status != SL_OK)
        return status;
    bool is_hardware = sl_libfabric_is_hardware(info);
    sl_libfabric.freeinfo(info);
    return is_hardware ? SL_OK : SL_ERR_OTHER;
}

bool sl_fabric_has_rdma(void)
{
    /* InfiniBand, RoCE, EFA and Omni-Path have the first kind of device; Slingshot the second. */
    glob_t devices;
    if (glob("/dev/{infiniband/uverbs,cxi}[0-9]*", GLOB_BRACE | GLOB_NOSORT, NULL, &devices) != 0)
        return false;
    globfree(&devices);
    return sl_run_as_guest(find_hardware) == SL_OK;
}
