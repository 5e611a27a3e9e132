/* The one reliable-datagram endpoint, its buffers, and the registration of memory with it. */
#ifndef SL_TRANSPORT_FABRIC_ENDPOINT_H
#define SL_TRANSPORT_FABRIC_ENDPOINT_H
#include "base/list.h"
#include "transport/fabric/frame.h"
#include "transport/fabric/library.h"

#include <rdma/fi_endpoint.h>

/* The buffers are the same whatever the job's size. */
enum {
    SL_FABRIC_SENDS = 128,
    SL_FABRIC_RECEIVES = 64,
    SL_FABRIC_READS = 8,
    SL_FABRIC_BOUNCE_BYTES = 256 * SL_KIB
};

struct sl_fabric_buffers {
    char sends[SL_FABRIC_SENDS][SL_FRAME_BYTES];
    char receives[SL_FABRIC_RECEIVES][SL_FRAME_BYTES];
    char bounces[SL_FABRIC_READS][SL_FABRIC_BOUNCE_BYTES];
};

/* A send, receive or read. libfabric is given its address, and hands that back on completion. */
struct sl_fabric_operation {
    struct fi_context2 context; /* The provider's, until then. */
    void (*complete)(struct sl_fabric_operation *operation, size_t received_bytes);
    struct sl_fabric_peer *peer; /* NULL for a receive, which anyone may fill. */
    char *buffer;
    struct sl_link link;
};

/* Memory that the provider may use. Zeroed, it stands for memory that needs no registration. */
struct sl_fabric_region {
    struct fid_mr *handle;
    void *descriptor;
};

extern struct sl_fabric {
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *completions;
    struct fid_ep *endpoint;
    int wait_fd; /* Or -1, if the provider has none. */
    struct sl_fabric_buffers *buffers;
    struct sl_fabric_region buffer_region;
    int unfinished;   /* Sends, reads and borrowed bodies. */
    bool was_refused; /* It has put off an operation since the last sleep. */
} sl_fabric;

/* Fills sl_fabric. On failure nothing remains. */
sl_status sl_fabric_open(void);
void sl_fabric_close(void);

/* Registers memory for an access such as FI_READ, unless the provider needs no such thing.
 * Returns zero or libfabric's negative error. */
int sl_fabric_register(void *start, size_t bytes, uint64_t access, struct sl_fabric_region *out);
void sl_fabric_release(struct sl_fabric_region *region);

/* How a peer names the start of a region that was registered for FI_REMOTE_READ. */
struct sl_frame_loan sl_fabric_describe(const struct sl_fabric_region *region, const void *start);

/* Bracket what may need further polls to finish, even if the program makes no further call. */
static inline void sl_fabric_begin_work(void)
{
    if (sl_fabric.unfinished++ == 0)
        sl_transport_on_holding(true);
}

static inline void sl_fabric_end_work(void)
{
    if (--sl_fabric.unfinished == 0)
        sl_transport_on_holding(false);
}

static inline struct sl_fabric_operation *sl_fabric_first(const struct sl_list *operations)
{
    struct sl_link *link = operations->first;
    return link ? SL_CONTAINER_OF(link, struct sl_fabric_operation, link) : NULL;
}

#endif
