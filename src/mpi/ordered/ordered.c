#include "mpi/ordered/ordered.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/dup.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

enum {
    SEQUENCER = 0,
    /* With few numbers at a time, busy senders take turns, and messages arrive nearly in order. */
    MOST_ASKED = 64
};

/* The head of both notes. An answer has a count of zero if the sequencer is gone. */
struct numbers {
    uint64_t context;
    uint64_t first, count;
};

struct sl_sequence {
    struct sl_link link;
    struct sl_comm *comm;
    uint64_t next_number; /* On the sequencer. */

    /* This rank's broadcasts that have no number yet, of which the oldest have been asked for. */
    struct sl_list unnumbered;
    uint64_t asked_count, unasked_count;
    struct numbers answer;
    struct sl_chore use_answer;
};

struct broadcast {
    struct sl_link link;
    struct sl_request *task;
    const void *buffer;
    sl_count count;
    struct sl_datatype *type;
    int sends_left;
    bool was_refused;
    sl_status fault; /* Of one of its sends. */
};

static struct sl_list sequences;

static struct sl_sequence *find_sequence(uint64_t context)
{
    for (struct sl_link *link = sequences.first; link; link = link->next) {
        struct sl_sequence *sequence = SL_CONTAINER_OF(link, struct sl_sequence, link);
        if (sequence->comm->context == context)
            return sequence;
    }
    return NULL;
}

static void ask_if_due(struct sl_sequence *sequence)
{
    if (sequence->asked_count > 0 || sequence->unasked_count == 0)
        return;
    sequence->asked_count = SL_MIN(sequence->unasked_count, MOST_ASKED);
    sequence->unasked_count -= sequence->asked_count;
    struct numbers question = {.context = sequence->comm->context, .count = sequence->asked_count};
    sl_outbox_send_urgent(sl_group_peer(sequence->comm->group, SEQUENCER), SL_HANDLER_ASK_NUMBERS,
                          &question, sizeof question);
}

static SL_NOTE_HANDLER(on_question)
{
    const struct numbers *question = head;
    struct sl_sequence *sequence = find_sequence(question->context);
    struct numbers answer = {.context = question->context};
    if (sequence) {
        answer.first = sequence->next_number;
        answer.count = question->count;
        sequence->next_number += question->count;
    }
    sl_outbox_send_urgent(peer, SL_HANDLER_NUMBERS, &answer, sizeof answer);
    return NULL;
}

/* The broadcasts that were asked for keep the communicator alive. */
static SL_NOTE_HANDLER(on_answer)
{
    const struct numbers *answer = head;
    struct sl_sequence *sequence = find_sequence(answer->context);
    if (sequence) {
        sequence->answer = *answer;
        sl_chore_defer(&sequence->use_answer);
    }
    return NULL;
}

static void count_off(struct broadcast *broadcast)
{
    if (--broadcast->sends_left == 0)
        sl_task_complete(broadcast->task);
}

static void end_send(struct sl_request *send)
{
    struct broadcast *broadcast = send->owner;
    if (sl_is_fault(send->outcome.error))
        broadcast->fault = send->outcome.error;
    sl_request_destroy(send);
    count_off(broadcast);
}

static void send_to_all(struct broadcast *broadcast, uint64_t number, struct sl_comm *comm)
{
    int tag = (int)(number & SL_TAG_UB);
    sl_count_up(SL_COLLECTIVE_BYTES,
                (uint64_t)(broadcast->count * broadcast->type->size * comm->size));
    for (int64_t step = 1; step <= comm->size; step++) {
        int dest = (int)((comm->rank + step) % comm->size);
        if (sl_send_at_once(broadcast->buffer, broadcast->count, broadcast->type, dest, tag, comm,
                            NULL))
            continue;
        struct sl_request *send = sl_send_new(SL_STANDARD_SEND, broadcast->buffer, broadcast->count,
                                              broadcast->type, dest, tag, comm);
        broadcast->sends_left++;
        sl_send_begin(send);
        sl_request_hand_over(send, end_send, broadcast);
    }
}

/* A sender's messages leave in the order of their numbers. The one that a receiver needs next is
 * therefore never queued behind another, and no lack of credit can keep it away. */
static void use_answer(struct sl_chore *chore)
{
    struct sl_sequence *sequence = SL_CONTAINER_OF(chore, struct sl_sequence, use_answer);
    for (uint64_t i = 0; i < sequence->asked_count; i++) {
        struct broadcast *broadcast =
            SL_CONTAINER_OF(sequence->unnumbered.first, struct broadcast, link);
        sl_list_remove_first(&sequence->unnumbered);
        broadcast->was_refused = sequence->answer.count == 0;
        if (!broadcast->was_refused)
            send_to_all(broadcast, sequence->answer.first + i, sequence->comm);
        count_off(broadcast);
    }
    sequence->asked_count = 0;
    ask_if_due(sequence);
}

static sl_status report(struct sl_request *task)
{
    const struct broadcast *broadcast = task->task.state;
    if (broadcast->fault != SL_OK)
        return sl_fail_for_fault(broadcast->fault, task->comm, SL_ANY_SOURCE);
    if (broadcast->was_refused)
        return sl_fail(SL_ERR_COMM, "an ordered broadcast went to nobody, because rank 0 had "
                                    "already freed the communicator");
    return SL_OK;
}

static sl_status destroy(struct sl_request *task)
{
    struct broadcast *broadcast = task->task.state;
    sl_datatype_release(broadcast->type);
    free(broadcast);
    return SL_OK;
}

sl_status sl_ibcast_ordered(const void *buffer, sl_count count, struct sl_datatype *type,
                            struct sl_comm *comm, struct sl_request **request)
{
    static const struct sl_task_class class = {
        .report = report, .destroy = destroy, .unfreeable = "an ordered broadcast"};
    if (!comm->sequence)
        return sl_fail(SL_ERR_COMM, "comm was not made by MPIX_Comm_dup_ordered");

    /* One send more is counted than has begun, until all have. */
    struct broadcast *broadcast = sl_alloc(sizeof *broadcast);
    *broadcast =
        (struct broadcast){.buffer = buffer, .count = count, .type = type, .sends_left = 1};
    sl_datatype_retain(type);
    *request = broadcast->task = sl_task_new(&class, broadcast, comm);
    sl_task_begin(broadcast->task);
    sl_request_leave_to_agent(broadcast->task);
    sl_list_append(&comm->sequence->unnumbered, &broadcast->link);
    comm->sequence->unasked_count++;
    ask_if_due(comm->sequence);
    return SL_OK;
}

static void close_sequence(struct sl_comm *comm)
{
    if (comm->rank == SEQUENCER)
        sl_agent_remove_duty();
    sl_list_remove(&sequences, &comm->sequence->link);
    free(comm->sequence);
}

sl_status sl_comm_dup_ordered(struct sl_comm *comm, struct sl_comm **result)
{
    struct sl_comm *made = NULL;
    sl_status status = sl_comm_dup(comm, &made);
    if (status == SL_OK) {
        sl_handlers[SL_HANDLER_ASK_NUMBERS] = on_question;
        sl_handlers[SL_HANDLER_NUMBERS] = on_answer;
        made->close_part[SL_SEQUENCE_PART] = close_sequence;
        made->sequence = sl_alloc(sizeof *made->sequence);
        *made->sequence = (struct sl_sequence){.comm = made, .use_answer.run = use_answer};
        sl_list_append(&sequences, &made->sequence->link);
        if (made->rank == SEQUENCER)
            sl_agent_add_duty();
    }
    /* Nobody may ask before the sequencer is ready. A rank whose copy of an attribute has failed
     * comes here too, or the others would wait for it. */
    sl_barrier(comm);
    if (status == SL_OK)
        *result = made;
    return status;
}
