/* When this rank holds an inquiry. */
#include "mpi/deadlock/deadlock.h"

#include "base/futex.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/deadlock/inquiry.h"
#include "mpi/deadlock/standing.h"
#include "mpi/deadlock/witness.h"
#include "stream/vote.h"

#include <stdlib.h>

enum {
    /* By now the stall rule has pulled what the receiver's budget can hold. */
    RELIEF_NS = 10 * SL_NS_PER_MS,
    LONGEST_PAUSE_NS = 2 * SL_NS_PER_S,
    /* For rank 0 to answer a petition. */
    GRACE_NS = 2 * SL_NS_PER_S,
    /* A look at a million requests takes a while, so the next is put off in proportion. */
    PAUSE_PER_LOOK = 50
};

/* For the present set of waits. */
static struct schedule {
    uint64_t await_changes;
    int64_t since_ns, next_ns;
    int64_t relief_pause_ns;
    int64_t grace_ends_ns; /* Zero until this rank has petitioned. */
} schedule;

static bool is_never_over(void *unused SL_UNUSED)
{
    return false;
}

static void need_all_to_finalize(void *unused SL_UNUSED, struct sl_need_visitor *visitor)
{
    visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_FINALIZE, .peer = SL_ANY_SOURCE});
}

static const struct sl_await_class finalizing = {.is_over = is_never_over,
                                                 .visit_needs = need_all_to_finalize};

bool sl_vote_to_finalize(bool yes)
{
    struct sl_await await;
    sl_finalizing_votes++;
    sl_await_begin(&await, &finalizing, NULL);
    bool outcome = sl_vote(yes);
    sl_await_end(&await);
    return outcome;
}

static void petition(void)
{
    struct sl_letterhead address = {.suspect = sl_job.rank, .suspect_votes = sl_finalizing_votes};
    struct sl_letter *letter = sl_letter_new(address, SL_LETTER_PETITION, 0, 0);
    letter->address.via = sl_block_head(sl_job.rank);
    sl_letter_send(letter);
    schedule.next_ns = schedule.grace_ends_ns = sl_now_ns() + GRACE_NS;
}

static void follow_up_finding(void)
{
    if (sl_inquiry_finding == SL_FOUND_DEADLOCK) {
        petition();
    } else if (sl_inquiry_finding == SL_FOUND_RELIEF) {
        schedule.next_ns = SL_MIN(schedule.next_ns, sl_now_ns() + schedule.relief_pause_ns / 2);
    }
    sl_inquiry_finding = SL_FOUND_NOTHING;
}

static void read_letters(void)
{
    for (struct sl_letter *letter; (letter = sl_letter_take());) {
        if (letter->address.purpose == SL_TO_REPORT && schedule.grace_ends_ns != 0)
            schedule.next_ns = schedule.grace_ends_ns = sl_now_ns() + GRACE_NS;
        if (letter->address.kind == SL_LETTER_ANSWER) {
            sl_inquiry_hear(letter);
            follow_up_finding();
        } else if (letter->address.kind == SL_LETTER_PETITION) {
            sl_inquiry_grant(&letter->address);
            free(letter);
        } else {
            sl_witness_read(letter);
        }
    }
}

struct flag {
    struct sl_need_visitor visitor;
    bool is_set;
};

static void set_flag(struct sl_need_visitor *visitor, struct sl_need need SL_UNUSED)
{
    SL_CONTAINER_OF(visitor, struct flag, visitor)->is_set = true;
}

/* Begins an inquiry if there is a reason to, and returns the pause until the next. */
static int64_t consider_inquiry(int64_t now_ns)
{
    struct flag held_back = {.visitor.visit = set_flag};
    sl_visit_held_back_sends(&held_back.visitor);
    if (held_back.is_set) {
        sl_inquiry_begin(SL_TO_RELIEVE, false);
        schedule.relief_pause_ns = SL_MIN(2 * schedule.relief_pause_ns, LONGEST_PAUSE_NS);
        return schedule.relief_pause_ns;
    }
    int64_t threshold_ns = sl_settings.deadlock_ms * SL_NS_PER_MS;
    int64_t waited_ns = now_ns - schedule.since_ns;
    if (threshold_ns == 0)
        return LONGEST_PAUSE_NS;
    if (waited_ns < threshold_ns)
        return SL_MIN(threshold_ns - waited_ns, LONGEST_PAUSE_NS);
    sl_inquiry_begin(SL_TO_DIAGNOSE, schedule.grace_ends_ns != 0);
    return SL_MIN(waited_ns, LONGEST_PAUSE_NS);
}

static void keep_schedule(int64_t now_ns)
{
    if (schedule.await_changes != sl_await_changes) {
        schedule = (struct schedule){.await_changes = sl_await_changes,
                                     .since_ns = now_ns,
                                     .next_ns = now_ns + RELIEF_NS / 2,
                                     .relief_pause_ns = RELIEF_NS / 2};
    }
    if (now_ns >= schedule.next_ns && sl_inquiry_keep_time(now_ns) == 0) {
        int64_t pause_ns = consider_inquiry(now_ns);
        schedule.next_ns = now_ns + SL_MAX(pause_ns, PAUSE_PER_LOOK * (sl_now_ns() - now_ns));
    }
}

SL_NOINLINE static int64_t attend(const struct sl_await *await)
{
    bool has_lasted = await && await->is_listed && await->is_noted;
    bool is_finalizing = await && await->class == &finalizing;
    /* Those who wrote to a rank that is about to finish have gone on, and may have finished. */
    if (is_finalizing && !has_lasted)
        return SL_FOREVER;
    /* A late answer must not lead to more questions, perhaps to ranks that are about to exit. */
    if (schedule.await_changes != sl_await_changes)
        sl_inquiry_abandon_own();
    read_letters();
    int64_t now_ns = sl_now_ns();
    bool may_inquire = has_lasted && !is_finalizing;
    if (may_inquire)
        keep_schedule(now_ns);
    int64_t due_ns;
    do {
        read_letters();
        due_ns = sl_inquiry_keep_time(now_ns);
    } while (sl_unread_letters.first);
    if (!is_finalizing)
        sl_witness_obey();
    if (due_ns == 0 && may_inquire)
        due_ns = schedule.next_ns;
    return due_ns == 0 ? SL_FOREVER : SL_MAX(due_ns - now_ns, 0);
}

int64_t sl_deadlock_watch(void)
{
    const struct sl_await *await = sl_awaited;
    bool has_business = sl_unread_letters.first || sl_inquiry_is_roll_call() ||
                        (await && await->is_listed && await->is_noted);
    return SL_UNLIKELY(has_business) ? attend(await) : SL_FOREVER;
}

void sl_deadlock_start(void)
{
    sl_mail_start();
}

void sl_deadlock_stop(void)
{
    sl_inquiry_stop();
    sl_witness_stop();
    sl_mail_stop();
}
