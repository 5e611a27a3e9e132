#include "mpi/fault/sweep.h"

#include "mpi/comm/health.h"
#include "mpi/comm/revocations.h"
#include "mpi/direct/board.h"
#include "mpi/fault/revoke.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/request_needs.h"
#include "mpi/p2p/send.h"
#include "mpi/phase/phase.h"
#include "stream/summons.h"

static void reassess(struct sl_comm *comm)
{
    sl_assess_health(comm);
    sl_status fault = sl_collective_fault(comm);
    if (fault != SL_OK && comm->board)
        sl_board_wreck(comm->board, sl_fail_for_fault(fault, comm, SL_ANY_SOURCE));
}

void sl_note_fault(void)
{
    sl_fault_count++;
    reassess(SL_COMM_WORLD);
    reassess(SL_COMM_SELF);
    for (struct sl_comm *comm = NULL; (comm = sl_table_next(&sl_comms, comm));)
        reassess(comm);
    /* Waits for any of several requests must look again, as a wildcard may be held up now. */
    sl_completions++;
    sl_engine_wake_sleepers();
}

static void sweep_send(struct sl_request *send)
{
    if (sl_has_failed(send->peer)) {
        sl_send_lose(send);
        return;
    }
    sl_status fault = sl_fault_of(send->comm, send->send.key.context, send->peer);
    if (fault == SL_OK || send->send.is_cancelling)
        return;
    /* The receiver must stop matching before the offer goes, or it would match the next message. */
    if (fault == SL_ERR_REVOKED && send->state == SL_OFFERED)
        sl_tell_revoked(send->peer, send->send.key.context);
    sl_send_abort(send, fault);
}

static void sweep_receive(struct sl_request *receive)
{
    if (receive->state == SL_MOVING) {
        if (!sl_unexpected_fetched_by(receive) &&
            sl_has_failed(sl_group_peer(receive->comm->remote, receive->outcome.source)))
            sl_receive_lose(receive);
        return;
    }
    sl_status fault = sl_fault_of(receive->comm, receive->receive.entry.key.context, receive->peer);
    /* Half of an exchange cannot stay pending by itself. */
    if (fault == SL_OK && receive->on_done && receive->owner && sl_request_is_held_up(receive))
        fault = SL_ERR_PROC_FAILED;
    if (fault != SL_OK)
        sl_receive_abort(receive, fault);
}

/* These come first: a receive that has matched such a message has no body on its way itself. */
static void sweep_fetches(void)
{
    for (struct sl_request *request = NULL; (request = sl_next_pending_request(request));) {
        const struct sl_unexpected *message = sl_unexpected_fetched_by(request);
        if (message && sl_has_failed(message->peer))
            sl_receive_lose(request);
    }
}

/* What is queued for a failed peer then refers to no request, and others may have its credit. */
static void settle_with(int peer)
{
    while (sl_outboxes[peer].parcels.first)
        sl_outbox_flush();
    sl_summons_give_up(peer);
    if (sl_flow_is_settled(peer))
        sl_flow_reset(peer);
}

void sl_sweep_transfers(void)
{
    for (int i = 0; i < sl_failure_count; i++)
        settle_with(sl_roll->dead[i]);
    sweep_fetches();
    for (struct sl_request *request = NULL; (request = sl_next_pending_request(request));) {
        if (request->kind == SL_RECEIVE)
            sweep_receive(request);
        else if (request->kind <= SL_SYNCHRONOUS_SEND)
            sweep_send(request);
    }
    sl_receives_resume_cancelling();
    sl_unexpected_drop_where(sl_context_is_revoked);
}

static void end_job(int peer, const char *what)
{
    sl_warn("rank %d has failed, and the job cannot survive that while this rank shares %s with it",
            peer, what);
    sl_end_job(1);
}

static const char *fragile_use_of(const struct sl_comm *comm)
{
    if (comm->acts_for)
        return comm->acts_for->kind == SL_WIN_OBJECT ? "a window" : "an open file";
    if (comm->sequence)
        return "an ordered communicator";
    return !comm->is_disconnected && sl_group_has_outsiders(comm->group)
               ? "a communicator to another job"
               : NULL;
}

void sl_end_job_if_stranded(void)
{
    int dead_count = sl_roll_count();
    if (dead_count == 0)
        return;
    for (struct sl_comm *comm = NULL; (comm = sl_table_next(&sl_comms, comm));) {
        const char *use = fragile_use_of(comm);
        for (int i = 0; use && i < dead_count; i++)
            if (sl_group_find(comm->group, sl_roll->dead[i]) != SL_UNDEFINED)
                end_job(sl_roll->dead[i], use);
    }
    for (const struct sl_request *request = NULL; (request = sl_next_pending_request(request));)
        if (request->kind == SL_TASK && sl_has_failed(request->peer))
            end_job(request->peer, "a partitioned transfer");
}
