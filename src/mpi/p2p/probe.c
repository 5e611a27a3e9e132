/* Probes, and receives of the messages that matched probes have set aside. */
#include "mpi/p2p/receive.h"
#include "mpi/wait/await.h"

struct sl_message {
    struct sl_object object;
    struct sl_unexpected *claimed; /* NULL for MPI_MESSAGE_NO_PROC. */
    struct sl_comm *comm;
};

static struct sl_message no_proc = {SL_PREDEFINED_OBJECT(SL_MESSAGE_NO_PROC_INDEX), NULL,
                                    SL_COMM_SELF};
struct sl_table sl_messages = SL_TABLE("matched messages", struct sl_message, &no_proc, 1);

struct search {
    struct sl_key key;
    struct sl_unexpected *found;
    uint64_t arrivals; /* At the last look, which may have been a long sweep. */
    struct sl_comm *comm;
};

static int peer_of(const struct search *search)
{
    int source = search->key.source;
    return source < 0 ? source : sl_group_peer(search->comm->remote, source);
}

static bool has_come(void *argument)
{
    struct search *search = argument;
    /* What was found before may since have gone to another thread. */
    if (search->found || search->arrivals != sl_counters[SL_UNEXPECTED_ARRIVALS])
        search->found = sl_unexpected_find(search->key);
    search->arrivals = sl_counters[SL_UNEXPECTED_ARRIVALS];
    return search->found;
}

/* Why the message, which has not come, is not to be waited for; or SL_OK. */
static sl_status fault_of(const struct search *search)
{
    struct sl_comm *comm = search->comm;
    if (SL_LIKELY(!comm->caution) || search->key.source == SL_PROC_NULL)
        return SL_OK;
    sl_status fault = sl_fault_of(comm, comm->context, peer_of(search));
    bool is_held_up = search->key.source == SL_ANY_SOURCE && sl_wildcards_are_held_up(comm);
    return fault == SL_OK && is_held_up ? SL_ERR_PROC_FAILED : fault;
}

static bool is_over(void *search)
{
    return has_come(search) || fault_of(search) != SL_OK;
}

static void visit_needs(void *argument, struct sl_need_visitor *visitor)
{
    const struct search *search = argument;
    int peer = peer_of(search);
    visitor->visit(visitor,
                   (struct sl_need){SL_NEED_MESSAGE, peer, search->key.tag, search->comm, NULL});
}

static struct sl_message *set_aside(struct sl_unexpected *found, struct sl_comm *comm)
{
    if (!found)
        return &no_proc;
    sl_unexpected_claim(found);
    struct sl_message *message = sl_table_new(&sl_messages);
    message->claimed = found;
    message->comm = comm;
    sl_comm_retain(comm);
    return message;
}

/* Waits if `found` is NULL, and sets the message aside unless `message` is. */
static sl_status probe(int source, int tag, struct sl_comm *comm, int *found,
                       struct sl_message **message, struct sl_outcome *outcome)
{
    static const struct sl_await_class class = {.is_over = is_over, .visit_needs = visit_needs};
    struct search search = {
        {comm->context, source, tag}, NULL, sl_counters[SL_UNEXPECTED_ARRIVALS] - 1, comm};
    sl_status status = SL_OK;
    if (found)
        *found = source == SL_PROC_NULL || sl_engine_test(has_come, &search);
    else if (source != SL_PROC_NULL && !is_over(&search))
        status = sl_await(&class, &search);
    sl_status fault = fault_of(&search);
    if (status == SL_OK && (fault == SL_ERR_REVOKED || (fault != SL_OK && !search.found)))
        return sl_fail_for_fault(fault, comm, peer_of(&search));
    if (status != SL_OK || (found && !*found))
        return status;

    if (outcome && search.found)
        *outcome = (struct sl_outcome){.bytes = (sl_count)search.found->bytes,
                                       .source = search.found->entry.key.source,
                                       .tag = search.found->entry.key.tag};
    else if (outcome)
        *outcome = SL_PROC_NULL_OUTCOME;
    if (message)
        *message = set_aside(search.found, comm);
    return SL_OK;
}

sl_status sl_probe(int source, int tag, struct sl_comm *comm, struct sl_outcome *outcome)
{
    return probe(source, tag, comm, NULL, NULL, outcome);
}

sl_status sl_iprobe(int source, int tag, struct sl_comm *comm, int *found,
                    struct sl_outcome *outcome)
{
    return probe(source, tag, comm, found, NULL, outcome);
}

sl_status sl_mprobe(int source, int tag, struct sl_comm *comm, struct sl_message **message,
                    struct sl_outcome *outcome)
{
    return probe(source, tag, comm, NULL, message, outcome);
}

sl_status sl_improbe(int source, int tag, struct sl_comm *comm, int *found,
                     struct sl_message **message, struct sl_outcome *outcome)
{
    return probe(source, tag, comm, found, message, outcome);
}

struct sl_comm *sl_message_comm(const struct sl_message *message)
{
    return message == &no_proc ? NULL : message->comm;
}

static struct sl_request *receive_set_aside(void *buffer, sl_count count, struct sl_datatype *type,
                                            struct sl_message **place)
{
    struct sl_message *message = *place;
    struct sl_request *request =
        sl_receive_new(buffer, count, type, SL_ANY_SOURCE, SL_ANY_TAG, message->comm);
    *place = NULL;
    if (message == &no_proc) {
        sl_receive_from_nobody(request);
        return request;
    }
    sl_unexpected_deliver(message->claimed, request);
    sl_comm_release(message->comm);
    sl_table_delete(&sl_messages, message);
    return request;
}

sl_status sl_mrecv(void *buffer, sl_count count, struct sl_datatype *type,
                   struct sl_message **message, struct sl_outcome *outcome)
{
    return sl_request_finish(receive_set_aside(buffer, count, type, message), outcome);
}

sl_status sl_imrecv(void *buffer, sl_count count, struct sl_datatype *type,
                    struct sl_message **message, struct sl_request **request)
{
    *request = receive_set_aside(buffer, count, type, message);
    sl_receive_leave(*request);
    return SL_OK;
}
