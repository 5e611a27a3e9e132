#include "mpi/p2p/errand.h"

#include "base/clock.h"
#include "base/counters.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    /* A peer that comes back must wait for the piece under way, which therefore takes no longer
     * than it has been away. */
    PATIENCE_NS = 15 * SL_NS_PER_US,
    FIRST_PIECE_BYTES = 64 * SL_KIB,
    MOST_PIECE_BYTES = 256 * SL_KIB
};

struct errand {
    struct sl_link link;
    struct sl_request *request;
    int peer;
    struct sl_answer answer;
    struct sl_loan loan;
    int64_t due_ns;
    sl_errand_end *go_on;
    char *aside; /* A piece, if the request's type has gaps. */
};

static void take_step(struct sl_chore *unused);

static struct sl_list errands;
static struct sl_chore chore = {.run = take_step};

static char *dense_start(const struct sl_request *request)
{
    return sl_displace(request->buffer, request->type->true_lb);
}

uintptr_t sl_errand_address(const struct sl_request *request, int peer)
{
    /* A peer that may die at any time may also have left its process id to another. */
    bool can_be_copied = !sl_roll && request->bytes > SL_EAGER_BYTES && request->type->dense &&
                         sl_offload.pieces != SL_OFFLOAD_NONE && sl_presence_of(peer) &&
                         sl_reach_allow();
    return can_be_copied ? (uintptr_t)dense_start(request) : 0;
}

bool sl_errand_is_worthwhile(int peer, struct sl_loan loan)
{
    return loan.address && !sl_presence_has_attended(sl_presence_of(peer), (uint32_t)loan.runs) &&
           !sl_agent_is_caller() && sl_offload.pieces != SL_OFFLOAD_NONE && sl_reach_allow();
}

static struct errand *errand_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct errand, link);
}

static void discard(struct errand *errand)
{
    sl_list_remove(&errands, &errand->link);
    if (!errands.first)
        sl_chore_withdraw(&chore);
    free(errand->aside);
    free(errand);
}

static void end(struct errand *errand)
{
    struct errand last = *errand;
    discard(errand);
    last.go_on(last.request, last.peer, last.answer);
}

static bool copy_piece(struct errand *errand, size_t offset, size_t bytes)
{
    const struct sl_request *request = errand->request;
    const struct sl_datatype *type = request->type;
    uintptr_t there = errand->loan.address + offset;
    if (!type->dense && !errand->aside)
        errand->aside = sl_alloc(MOST_PIECE_BYTES);
    char *here = type->dense ? dense_start(request) + offset : errand->aside;
    if (request->kind != SL_RECEIVE) {
        if (!type->dense)
            sl_datatype_pack(type, request->buffer, (sl_count)offset, here, (sl_count)bytes);
        return sl_reach_write(errand->peer, here, there, bytes);
    }
    if (!sl_reach_read(errand->peer, here, there, bytes))
        return false;
    if (!type->dense)
        sl_datatype_unpack(type, request->buffer, (sl_count)offset, here, (sl_count)bytes);
    return true;
}

/* A receiver that has another body coming is not only waiting. */
static bool should_end(const struct errand *errand)
{
    if (errand->aside)
        return false;
    return !sl_errand_is_worthwhile(errand->peer, errand->loan) ||
           (errand->request->kind == SL_RECEIVE && sl_p2p_is_receiving());
}

/* For the oldest errand. */
static void take_step(struct sl_chore *unused SL_UNUSED)
{
    struct errand *errand = errand_of(errands.first);
    struct sl_answer *answer = &errand->answer;
    sl_chore_defer(&chore);
    if (should_end(errand)) {
        end(errand);
        return;
    }
    if (sl_now_ns() < errand->due_ns)
        return;
    size_t piece_bytes = SL_MIN(FIRST_PIECE_BYTES + answer->copied_bytes / 4, MOST_PIECE_BYTES);
    size_t bytes = SL_MIN(answer->bytes - answer->copied_bytes, piece_bytes);
    bool is_copied = copy_piece(errand, answer->copied_bytes, bytes);
    answer->copied_bytes = is_copied ? answer->copied_bytes + bytes : 0;
    sl_count_up(SL_BYTES_COPIED_FOR_PEERS, is_copied ? bytes : 0);
    if (!is_copied || answer->copied_bytes == answer->bytes)
        end(errand);
}

void sl_errand_begin(struct sl_request *request, int peer, struct sl_answer answer,
                     struct sl_loan loan, sl_errand_end *go_on)
{
    struct errand *errand = sl_alloc(sizeof *errand);
    *errand = (struct errand){
        .request = request, .peer = peer, .answer = answer, .loan = loan, .go_on = go_on};
    errand->due_ns = request->kind == SL_RECEIVE ? sl_now_ns() + PATIENCE_NS : 0;
    request->state = SL_MOVING;
    sl_list_append(&errands, &errand->link);
    sl_chore_defer(&chore);
    sl_engine_wake_sleepers();
}

bool sl_has_errands(void)
{
    return errands.first;
}

void sl_errands_stop(void)
{
    for (struct sl_link *link = errands.first, *next; link; link = next) {
        next = link->next;
        discard(errand_of(link));
    }
}
