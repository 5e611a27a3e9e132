#include "mpi/deadlock/inquiry.h"

#include "base/clock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "boot/roll.h"
#include "mpi/deadlock/standing.h"
#include "mpi/deadlock/testimony.h"
#include "mpi/deadlock/witness.h"
#include "mpi/phase/phase.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Silence for this long ends an inquiry, since what it has heard may be out of date. */
    PATIENCE_NS = 2 * SL_NS_PER_S,
    /* A report does without the ranks that are silent for this long. */
    ROLL_CALL_NS = SL_NS_PER_S / 2
};

enum { NOBODY = -1 };

enum sl_finding sl_inquiry_finding;

/* The ranks that owe an answer to an ASK. They get no other, however long they compute. */
static bool *owes_answer;

static struct inquiry {
    struct sl_letterhead address;
    enum sl_letter_kind round;
    bool may_report, is_proven;
    int64_t heard_ns;
    int heard_count, missing_count, member_count;
    bool *is_wanted; /* Its answer in the first round. Later, whether it is a member. */
    bool *is_asked;
    /* For each block but the holder's: the rank that was asked first, or NOBODY. While it is
     * blocked, it passes on the letters of the others. */
    int *envoys;
    struct sl_letter **answers; /* NULL while no inquiry is held. */
} inquiry;

static const struct sl_standing *standing_of(int rank)
{
    static const struct sl_standing silent;
    return inquiry.answers[rank] ? (const struct sl_standing *)inquiry.answers[rank]->body
                                 : &silent;
}

/* What follows the standing in a rank's answer. */
static const void *items_of(int rank, size_t item_bytes, size_t *count)
{
    const struct sl_letter *answer = inquiry.answers[rank];
    *count = answer ? (answer->bytes - sizeof(struct sl_standing)) / item_bytes : 0;
    return answer ? answer->body + sizeof(struct sl_standing) : NULL;
}

static struct sl_blockage blockage_of(int rank)
{
    struct sl_blockage blockage = {.is_blocked = standing_of(rank)->is_blocked};
    blockage.terms = items_of(rank, sizeof *blockage.terms, &blockage.term_count);
    return blockage;
}

static void end(void)
{
    for (int rank = 0; inquiry.answers && rank < sl_job.size; rank++)
        free(inquiry.answers[rank]);
    free(inquiry.answers);
    free(inquiry.is_wanted);
    free(inquiry.envoys);
    inquiry = (struct inquiry){0};
}

static int envoy_for(int rank)
{
    return inquiry.envoys[rank / SL_BLOCK_RANKS];
}

static void send_to(int rank, enum sl_letter_kind kind, const void *body, size_t bytes)
{
    struct sl_letter *letter = sl_letter_new(inquiry.address, kind, rank, bytes);
    int envoy = envoy_for(rank);
    if (envoy != NOBODY && inquiry.is_wanted[envoy] && standing_of(envoy)->is_blocked)
        letter->address.via = envoy;
    if (bytes > 0)
        memcpy(letter->body, body, bytes);
    sl_letter_send(letter);
}

/* Most launchers end such a job themselves, and a network notices a rank that has gone. */
static void end_job_if_exited(int rank)
{
    const struct sl_presence *presence = sl_presence_of(rank);
    if (sl_roll || !presence || !presence->has_exited)
        return;
    sl_fail(SL_ERR_OTHER,
            "deadlock: the wait of this rank depends on rank %d, which has exited without calling "
            "MPI_Finalize",
            rank);
    sl_logbook_fail(SL_CAUSE_LOST_PEER, rank, sl_failure_text());
    sl_insist(SL_ERR_OTHER);
}

static void send_ask(int rank)
{
    end_job_if_exited(rank);
    if (!owes_answer[rank])
        send_to(rank, SL_LETTER_ASK, NULL, 0);
    owes_answer[rank] = true;
}

/* A roll call does not wait for an envoy, which may well be computing. */
static bool is_ready_to_ask(int rank)
{
    int envoy = envoy_for(rank);
    return inquiry.is_wanted[rank] && !inquiry.is_asked[rank] &&
           (envoy == NOBODY || inquiry.answers[envoy] || sl_inquiry_is_roll_call());
}

static void ask(int rank)
{
    if (envoy_for(rank) == NOBODY && sl_block_head(rank) != sl_block_head(sl_job.rank))
        inquiry.envoys[rank / SL_BLOCK_RANKS] = rank;
    inquiry.is_asked[rank] = true;
    inquiry.missing_count++;
    send_ask(rank);
}

/* Asks wanted ranks until `most` answers are missing. Returns whether it has asked any. It begins
 * with its neighbours, or all who wait for a wildcard would turn to rank 0. */
static bool ask_more(int most)
{
    int missing_before = inquiry.missing_count;
    for (int i = 0, rank = sl_job.rank; i < sl_job.size && inquiry.missing_count < most; i++) {
        if (is_ready_to_ask(rank))
            ask(rank);
        rank = rank + 1 < sl_job.size ? rank + 1 : 0;
    }
    return inquiry.missing_count > missing_before;
}

static void open_inquiry(struct sl_letterhead address)
{
    static uint32_t count;
    size_t size = (size_t)sl_job.size, block_count = (size - 1) / SL_BLOCK_RANKS + 1;
    end();
    if (!owes_answer)
        owes_answer = sl_alloc_zeroed(size, sizeof *owes_answer);
    address.holder = sl_job.rank;
    address.inquiry = ++count;
    inquiry = (struct inquiry){.address = address,
                               .round = SL_LETTER_ASK,
                               .heard_ns = sl_now_ns(),
                               .is_wanted = sl_alloc_zeroed(2 * size, sizeof(bool)),
                               .envoys = sl_resize(NULL, block_count, sizeof(int)),
                               .answers = sl_alloc_zeroed(size, sizeof(struct sl_letter *))};
    inquiry.is_asked = inquiry.is_wanted + size;
    for (size_t block = 0; block < block_count; block++)
        inquiry.envoys[block] = NOBODY;
}

bool sl_inquiry_is_roll_call(void)
{
    return inquiry.address.purpose == SL_TO_REPORT;
}

void sl_inquiry_begin(enum sl_purpose purpose, bool may_report)
{
    open_inquiry((struct sl_letterhead){
        .suspect = sl_job.rank, .suspect_votes = sl_finalizing_votes, .purpose = purpose});
    inquiry.may_report = may_report;
    inquiry.is_wanted[sl_job.rank] = true;
    ask_more(1);
}

void sl_inquiry_grant(const struct sl_letterhead *petition)
{
    if (sl_inquiry_is_roll_call())
        return;
    open_inquiry(*petition);
    inquiry.address.purpose = SL_TO_REPORT;
    inquiry.may_report = true;
    for (int head = 0; head < sl_job.size; head += SL_BLOCK_RANKS)
        inquiry.is_wanted[head] = true;
    ask_more(sl_job.size);
}

/* Envoys come last: their own letter may end their wait, and with it their help. */
static void visit_members(void (*visit)(int rank, const void *argument), const void *argument)
{
    for (int of_envoys = 0; of_envoys <= 1; of_envoys++)
        for (int rank = 0; rank < sl_job.size; rank++)
            if (inquiry.is_wanted[rank] && (envoy_for(rank) == rank) == of_envoys)
                visit(rank, argument);
}

static void send_members(int rank, const void *unused SL_UNUSED)
{
    send_to(rank, inquiry.round, inquiry.is_wanted, (size_t)sl_job.size);
}

static void begin_round(enum sl_letter_kind round)
{
    inquiry.round = round;
    inquiry.heard_ns = sl_now_ns();
    inquiry.missing_count = inquiry.member_count;
    visit_members(send_members, NULL);
}

/* Makes the deadlocked ranks the members. With `is_strict`, any that may be freed otherwise than by
 * a member's call, that is by a thread or by more budget, counts as running. */
static bool find_members(bool is_strict)
{
    struct sl_blockage *ranks = sl_resize(NULL, (size_t)sl_job.size, sizeof *ranks);
    for (int rank = 0; rank < sl_job.size; rank++) {
        const struct sl_standing *standing = standing_of(rank);
        ranks[rank] = blockage_of(rank);
        ranks[rank].is_blocked &=
            !is_strict || !(standing->has_idle_threads || standing->is_held_back);
    }
    inquiry.member_count = sl_find_deadlocked(ranks, sl_job.size, inquiry.is_wanted);
    free(ranks);
    return inquiry.member_count > 0;
}

static bool was_any_member_suspected(void)
{
    for (int rank = 0; rank < sl_job.size; rank++)
        if (inquiry.is_wanted[rank] && standing_of(rank)->was_suspected)
            return true;
    return false;
}

static void end_asking(void)
{
    inquiry.is_proven = find_members(true);
    bool goes_on = inquiry.address.purpose == SL_TO_RELIEVE
                       ? !inquiry.is_proven && find_members(false)
                       : inquiry.is_proven || (find_members(false) && !was_any_member_suspected());
    if (goes_on)
        begin_round(SL_LETTER_FLUSH);
    else
        end();
}

/* No two numbers give the same. */
static uint32_t scramble(uint32_t bits)
{
    bits = (bits + 1) * UINT32_C(0x9e3779b1);
    bits = (bits ^ bits >> 15) * UINT32_C(0x85ebca6b);
    return bits ^ bits >> 13;
}

static uint32_t seniority(int rank)
{
    return scramble((uint32_t)rank);
}

/* Whether a blocked rank holds inquiries like this one, and would not give way to this rank. */
static bool is_senior(int rank)
{
    const struct sl_standing *standing = standing_of(rank);
    return seniority(rank) > seniority(sl_job.rank) && !standing->is_finalizing &&
           standing->is_held_back == (inquiry.address.purpose == SL_TO_RELIEVE);
}

static void hear_first_answer(int rank)
{
    struct sl_blockage blockage = blockage_of(rank);
    inquiry.heard_count++;
    if (sl_inquiry_is_roll_call()) {
        for (int other = rank; other < sl_job.size && sl_block_head(other) == rank; other++)
            inquiry.is_wanted[other] = true;
        ask_more(sl_job.size);
    } else if (!blockage.is_blocked || is_senior(rank)) {
        end();
        return;
    } else {
        uint32_t choice = scramble(seniority(rank) + inquiry.address.inquiry);
        sl_mark_sufficient(&blockage, choice, inquiry.is_wanted);
        /* The more ranks it has passed, the likelier the inquiry is to get through. */
        ask_more(SL_MIN(inquiry.heard_count / 2 + 1, SL_BLOCK_RANKS / 4));
    }
    if (inquiry.missing_count == 0)
        end_asking();
}

static struct sl_testimony *gather_testimonies(size_t *count)
{
    struct sl_testimony *all = NULL;
    size_t room = 0;
    *count = 0;
    for (int rank = 0; rank < sl_job.size; rank++) {
        if (!inquiry.is_wanted[rank])
            continue;
        size_t own_count;
        const void *own = items_of(rank, sizeof *all, &own_count);
        if (!all || *count + own_count > room) {
            room = 2 * (*count + own_count);
            all = sl_resize(all, room, sizeof *all);
        }
        memcpy(all + *count, own, own_count * sizeof *all);
        *count += own_count;
    }
    return all;
}

/* `ender` points to the rank whose error is to end the job, or to NOBODY. */
static void send_verdict(int rank, const void *ender)
{
    size_t count;
    const struct sl_testimony *own = items_of(rank, sizeof *own, &count);
    bool is_spared = *(const int *)ender != NOBODY && *(const int *)ender != rank;
    struct sl_verdict verdict = {own[count - 1].await_number, inquiry.member_count,
                                 inquiry.is_proven, is_spared || standing_of(rank)->is_finalizing};
    send_to(rank, SL_LETTER_VERDICT, &verdict, sizeof verdict);
}

static void pronounce(void)
{
    size_t count;
    struct sl_testimony *testimonies = gather_testimonies(&count);
    sl_report_deadlock(testimonies, count, inquiry.is_proven);
    int ender = NOBODY;
    for (size_t i = 0; i < count && ender == NOBODY; i++)
        if (testimonies[i].is_fatal)
            ender = testimonies[i].rank;
    free(testimonies);
    visit_members(send_verdict, &ender);
}

static void conclude(void)
{
    if (inquiry.address.purpose == SL_TO_RELIEVE) {
        begin_round(SL_LETTER_RELIEVE);
        sl_inquiry_finding = SL_FOUND_RELIEF;
    } else if (inquiry.may_report) {
        pronounce();
    } else {
        sl_inquiry_finding = SL_FOUND_DEADLOCK;
    }
    end();
}

static bool is_unchanged(const struct sl_standing *before, const struct sl_standing *now)
{
    return now->is_blocked && now->version == before->version &&
           now->has_idle_threads <= before->has_idle_threads &&
           now->was_suspected == before->was_suspected;
}

static void hear_confirmation(struct sl_letter *answer)
{
    int rank = answer->address.from;
    bool holds = is_unchanged(standing_of(rank), (const struct sl_standing *)answer->body);
    free(inquiry.answers[rank]);
    inquiry.answers[rank] = answer;
    if (!holds)
        end();
    else if (inquiry.missing_count == 0)
        conclude();
}

/* An answer that is out of date frees its rank for the question that it could not be sent. */
static void hear_late_answer(int rank)
{
    if (inquiry.answers && inquiry.round == SL_LETTER_ASK && inquiry.is_asked[rank] &&
        !inquiry.answers[rank])
        send_ask(rank);
}

void sl_inquiry_hear(struct sl_letter *answer)
{
    int rank = answer->address.from;
    enum sl_letter_kind round = answer->address.round;
    if (round == SL_LETTER_ASK)
        owes_answer[rank] = false;
    if (answer->address.inquiry != inquiry.address.inquiry || round != inquiry.round) {
        free(answer);
        hear_late_answer(rank);
        return;
    }
    inquiry.heard_ns = sl_now_ns();
    inquiry.missing_count--;
    if (round == SL_LETTER_ASK) {
        inquiry.answers[rank] = answer;
        hear_first_answer(rank);
    } else if (round == SL_LETTER_CONFIRM) {
        hear_confirmation(answer);
    } else {
        free(answer);
        if (inquiry.missing_count == 0)
            begin_round(SL_LETTER_CONFIRM);
    }
}

static int64_t due_ns(void)
{
    bool is_calling_roll = sl_inquiry_is_roll_call() && inquiry.round == SL_LETTER_ASK;
    return inquiry.answers ? inquiry.heard_ns + (is_calling_roll ? ROLL_CALL_NS : PATIENCE_NS) : 0;
}

int64_t sl_inquiry_keep_time(int64_t now_ns)
{
    if (!inquiry.answers || now_ns < due_ns())
        return due_ns();
    if (!sl_inquiry_is_roll_call() || inquiry.round != SL_LETTER_ASK) {
        end();
        return 0;
    }
    /* The blocks whose heads are silent have yet to be asked. */
    memset(inquiry.is_wanted, true, (size_t)sl_job.size);
    inquiry.heard_ns = now_ns;
    if (!ask_more(sl_job.size))
        end_asking();
    return due_ns();
}

void sl_inquiry_abandon_own(void)
{
    if (!sl_inquiry_is_roll_call())
        end();
}

void sl_inquiry_stop(void)
{
    end();
    free(owes_answer);
    owes_answer = NULL;
}
