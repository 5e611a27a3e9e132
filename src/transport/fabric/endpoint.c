#include "transport/fabric/endpoint.h"

#include "boot/boot.h"

#include <limits.h>
#include <sodium.h>
#include <sys/mman.h>

struct sl_fabric sl_fabric;

static bool demands(int mode)
{
    return sl_fabric.info->domain_attr->mr_mode & mode;
}

/* Whoever knows a key can read its region, so it is not to be guessed. */
static uint64_t invent_key(void)
{
    uint64_t key;
    randombytes_buf(&key, sizeof key);
    size_t bytes = sl_fabric.info->domain_attr->mr_key_size;
    return bytes < sizeof key ? key % (UINT64_C(1) << bytes * CHAR_BIT) : key;
}

static int bind_to_endpoint(struct fid_mr *handle)
{
    int error = fi_mr_bind(handle, &sl_fabric.endpoint->fid, 0);
    return error ? error : fi_mr_enable(handle);
}

int sl_fabric_register(void *start, size_t bytes, uint64_t access, struct sl_fabric_region *out)
{
    if (!(access & FI_REMOTE_READ) && !demands(FI_MR_LOCAL)) {
        *out = (struct sl_fabric_region){0};
        return 0;
    }
    struct fid_mr *handle;
    uint64_t key = demands(FI_MR_PROV_KEY) ? 0 : invent_key();
    int error = fi_mr_reg(sl_fabric.domain, start, bytes, access, 0, key, 0, &handle, NULL);
    if (error)
        return error;
    error = demands(FI_MR_ENDPOINT) ? bind_to_endpoint(handle) : 0;
    if (error)
        fi_close(&handle->fid);
    else
        *out = (struct sl_fabric_region){handle, fi_mr_desc(handle)};
    return error;
}

void sl_fabric_release(struct sl_fabric_region *region)
{
    if (region->handle && fi_close(&region->handle->fid) == 0)
        *region = (struct sl_fabric_region){0};
}

struct sl_frame_loan sl_fabric_describe(const struct sl_fabric_region *region, const void *start)
{
    return (struct sl_frame_loan){demands(FI_MR_VIRT_ADDR) ? (uintptr_t)start : 0,
                                  fi_mr_key(region->handle)};
}

static int open_domain(void)
{
    int error = sl_libfabric.fabric(sl_fabric.info->fabric_attr, &sl_fabric.fabric, NULL);
    return error ? error : fi_domain(sl_fabric.fabric, sl_fabric.info, &sl_fabric.domain, NULL);
}

static int open_addresses(void)
{
    struct fi_av_attr wanted = {.type = sl_fabric.info->domain_attr->av_type,
                                .count = (size_t)sl_job.size};
    return fi_av_open(sl_fabric.domain, &wanted, &sl_fabric.addresses, NULL);
}

static int open_completions(void)
{
    struct fi_cq_attr wanted = {.size = SL_FABRIC_SENDS + SL_FABRIC_RECEIVES + SL_FABRIC_READS,
                                .format = FI_CQ_FORMAT_MSG,
                                .wait_obj = FI_WAIT_FD};
    if (fi_cq_open(sl_fabric.domain, &wanted, &sl_fabric.completions, NULL) == 0) {
        if (fi_control(&sl_fabric.completions->fid, FI_GETWAIT, &sl_fabric.wait_fd) != 0)
            sl_fabric.wait_fd = -1;
        return 0;
    }
    wanted.wait_obj = FI_WAIT_NONE;
    return fi_cq_open(sl_fabric.domain, &wanted, &sl_fabric.completions, NULL);
}

static int open_endpoint(void)
{
    int error = fi_endpoint(sl_fabric.domain, sl_fabric.info, &sl_fabric.endpoint, NULL);
    if (!error)
        error = fi_ep_bind(sl_fabric.endpoint, &sl_fabric.addresses->fid, 0);
    if (!error)
        error = fi_ep_bind(sl_fabric.endpoint, &sl_fabric.completions->fid, FI_TRANSMIT | FI_RECV);
    return error ? error : fi_enable(sl_fabric.endpoint);
}

static int open_buffers(void)
{
    size_t bytes = sizeof *sl_fabric.buffers;
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return -FI_ENOMEM;
    sl_fabric.buffers = start;
    return sl_fabric_register(start, bytes, FI_SEND | FI_RECV | FI_READ, &sl_fabric.buffer_region);
}

sl_status sl_fabric_open(void)
{
    static const struct {
        int (*run)(void);
        const char *purpose;
    } steps[] = {{open_domain, "open its domain"},
                 {open_addresses, "open an address vector"},
                 {open_completions, "open a completion queue"},
                 {open_endpoint, "open an endpoint"},
                 {open_buffers, "register its buffers (see ulimit -l)"}};

    sl_fabric = (struct sl_fabric){.wait_fd = -1};
    sl_status status = sl_libfabric_choose(&sl_fabric.info);
    if (status != SL_OK)
        return status;
    for (size_t i = 0; i < SL_COUNT_OF(steps); i++) {
        int error = steps[i].run();
        if (error) {
            status = sl_fail(SL_ERR_OTHER, "libfabric's provider %s cannot %s: %s",
                             sl_fabric.info->fabric_attr->prov_name, steps[i].purpose,
                             sl_libfabric.strerror(-error));
            sl_fabric_close();
            return status;
        }
    }
    return SL_OK;
}

void sl_fabric_close(void)
{
    /* Receives are still posted in the buffers, so the endpoint goes first, unless a region that
     * is bound to it would keep it open. */
    if (demands(FI_MR_ENDPOINT))
        sl_fabric_release(&sl_fabric.buffer_region);
    if (sl_fabric.endpoint)
        fi_close(&sl_fabric.endpoint->fid);
    sl_fabric_release(&sl_fabric.buffer_region);
    if (sl_fabric.completions)
        fi_close(&sl_fabric.completions->fid);
    if (sl_fabric.addresses)
        fi_close(&sl_fabric.addresses->fid);
    if (sl_fabric.domain)
        fi_close(&sl_fabric.domain->fid);
    if (sl_fabric.fabric)
        fi_close(&sl_fabric.fabric->fid);
    if (sl_fabric.buffers)
        munmap(sl_fabric.buffers, sizeof *sl_fabric.buffers);
    sl_libfabric.freeinfo(sl_fabric.info);
    sl_fabric = (struct sl_fabric){0};
}
