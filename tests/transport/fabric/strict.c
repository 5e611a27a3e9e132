/* libfabric's objects call through tables of functions, so each is given an altered copy. */
#include "strict.h"

#include "transport/fabric/endpoint.h"

#include <rdma/fi_rma.h>

enum { MODES = FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_PROV_KEY, REGIONS = 64, MOST_READ = 300000 };

static struct region {
    struct fid_mr *handle; /* NULL while the slot is free. */
    const char *start;
    size_t bytes;
    uint64_t access;
    bool is_bound, is_enabled;
} regions[REGIONS];

static struct sl_libfabric real;
static struct fi_ops_fabric real_fabric, fabric_table;
static struct fi_ops_domain real_domain, domain_table;
static struct fi_ops_mr real_mr, mr_table;
static struct fi_ops real_region, region_table;
static struct fi_ops_msg real_msg, msg_table;
static struct fi_ops_rma real_rma, rma_table;
static struct fi_ops_cq real_cq, cq_table;
static unsigned registrations, sends, reads, reversals;

static void require(bool holds, const char *rule)
{
    if (!holds)
        sl_die("broken rule: %s", rule);
}

static struct region *region_of(const struct fid *handle)
{
    for (int i = 0; i < REGIONS; i++)
        if ((const struct fid *)regions[i].handle == handle)
            return &regions[i];
    sl_die("no such region, or too many");
}

static int bind_region(struct fid *handle, struct fid *target, uint64_t flags SL_UNUSED)
{
    region_of(handle)->is_bound = target == &sl_fabric.endpoint->fid;
    return 0;
}

static int enable_region(struct fid *handle, int command, void *argument SL_UNUSED)
{
    require(command == FI_ENABLE && region_of(handle)->is_bound, "bind, then enable");
    region_of(handle)->is_enabled = true;
    return 0;
}

static int close_region(struct fid *handle)
{
    require(region_of(handle)->is_enabled, "every region is enabled");
    region_of(handle)->handle = NULL;
    handle->ops = &real_region;
    return fi_close(handle);
}

static int open_region(struct fid *domain, const void *start, size_t bytes, uint64_t access,
                       uint64_t offset, uint64_t key SL_UNUSED, uint64_t flags, struct fid_mr **out,
                       void *context)
{
    if (++registrations % 4 == 0)
        return -FI_ENOMEM;
    int error =
        real_mr.reg(domain, start, bytes, access, offset, registrations, flags, out, context);
    if (error)
        return error;
    struct region *region = region_of(NULL);
    *region = (struct region){.handle = *out, .start = start, .bytes = bytes, .access = access};
    region_table = real_region = *(*out)->fid.ops;
    region_table.bind = bind_region;
    region_table.control = enable_region;
    region_table.close = close_region;
    (*out)->fid.ops = &region_table;
    (*out)->mem_desc = region;
    return 0;
}

static void check_buffer(const char *start, size_t bytes, const struct region *region,
                         uint64_t access)
{
    require(region && region->handle && region->is_enabled && (region->access & access) &&
                start >= region->start && start + bytes <= region->start + region->bytes,
            "a buffer lies in the region that its descriptor names");
}

static ssize_t post_send(struct fid_ep *endpoint, const void *start, size_t bytes, void *descriptor,
                         fi_addr_t peer, void *context)
{
    check_buffer(start, bytes, descriptor, FI_SEND);
    return ++sends % 7 == 0 ? -FI_EAGAIN
                            : real_msg.send(endpoint, start, bytes, NULL, peer, context);
}

static ssize_t post_receive(struct fid_ep *endpoint, void *start, size_t bytes, void *descriptor,
                            fi_addr_t peer, void *context)
{
    check_buffer(start, bytes, descriptor, FI_RECV);
    return real_msg.recv(endpoint, start, bytes, NULL, peer, context);
}

static ssize_t post_read(struct fid_ep *endpoint, void *start, size_t bytes, void *descriptor,
                         fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    check_buffer(start, bytes, descriptor, FI_READ);
    require(bytes <= MOST_READ, "a read is within max_msg_size");
    if (++reads % 5 == 0)
        return -FI_EAGAIN;
    return real_rma.read(endpoint, start, bytes, NULL, peer, address, key, context);
}

static ssize_t read_in_reverse(struct fid_cq *queue, void *buffer, size_t most)
{
    struct fi_cq_msg_entry *entries = buffer;
    ssize_t count = 0;
    for (ssize_t more; (size_t)count < most; count += more) {
        more = real_cq.read(queue, entries + count, most - (size_t)count);
        if (more <= 0 && count == 0)
            return more;
        if (more <= 0)
            break;
    }
    for (ssize_t low = 0, high = count - 1; low < high; low++, high--) {
        struct fi_cq_msg_entry entry = entries[low];
        entries[low] = entries[high];
        entries[high] = entry;
        reversals++;
    }
    return count;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *wanted, struct fid_cq **out,
                      void *context)
{
    if (wanted->wait_obj != FI_WAIT_NONE)
        return -FI_ENOSYS;
    require(real_domain.cq_open(domain, wanted, out, context) == 0, "a queue opens");
    cq_table = real_cq = *(*out)->ops;
    cq_table.read = read_in_reverse;
    (*out)->ops = &cq_table;
    return 0;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **out,
                         void *context)
{
    require(real_domain.endpoint(domain, info, out, context) == 0, "an endpoint opens");
    /* A provider may come this way for the connections beneath its endpoint. */
    if (out != &sl_fabric.endpoint)
        return 0;
    msg_table = real_msg = *(*out)->msg;
    rma_table = real_rma = *(*out)->rma;
    msg_table.send = post_send;
    msg_table.recv = post_receive;
    rma_table.read = post_read;
    (*out)->msg = &msg_table;
    (*out)->rma = &rma_table;
    /* The provider has made its own copies by now, so only the transport sees these. */
    info->domain_attr->mr_mode |= MODES;
    info->ep_attr->max_msg_size = MOST_READ;
    return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **out,
                       void *context)
{
    require(real_fabric.domain(fabric, info, out, context) == 0, "a domain opens");
    domain_table = real_domain = *(*out)->ops;
    mr_table = real_mr = *(*out)->mr;
    domain_table.cq_open = open_queue;
    domain_table.endpoint = open_endpoint;
    mr_table.reg = open_region;
    (*out)->ops = &domain_table;
    (*out)->mr = &mr_table;
    return 0;
}

static int open_fabric(struct fi_fabric_attr *wanted, struct fid_fabric **out, void *context)
{
    require(real.fabric(wanted, out, context) == 0, "a fabric opens");
    fabric_table = real_fabric = *(*out)->ops;
    fabric_table.domain = open_domain;
    (*out)->ops = &fabric_table;
    return 0;
}

void strict_begin(void)
{
    require(sl_libfabric_load() == SL_OK, "libfabric loads");
    real = sl_libfabric;
    sl_libfabric.fabric = open_fabric;
}

void strict_end(void)
{
    for (int i = 0; i < REGIONS; i++)
        require(!regions[i].handle, "every region is closed");
    require(registrations >= 8 && reads >= 5 && reversals > 0, "the run met every hardship");
}
