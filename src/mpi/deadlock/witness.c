#include "mpi/deadlock/witness.h"

#include "boot/boot.h"
#include "mpi/deadlock/standing.h"
#include "mpi/deadlock/testimony.h"
#include "mpi/p2p/stall.h"
#include "mpi/phase/phase.h"

#include <stdlib.h>
#include <string.h>

static struct sl_list flushes; /* The letters, at most one for each holder. */
static struct sl_verdict sentence;

static struct sl_letter *new_answer(const struct sl_letter *question, struct sl_standing standing,
                                    size_t more_bytes)
{
    struct sl_letter *answer =
        sl_letter_in_reply(question, SL_LETTER_ANSWER, sizeof standing + more_bytes);
    memcpy(answer->body, &standing, sizeof standing);
    return answer;
}

static void answer_ask(const struct sl_letter *question)
{
    struct sl_term *terms;
    size_t count;
    struct sl_standing standing = sl_find_standing(&question->address, &terms, &count);
    struct sl_letter *answer = new_answer(question, standing, count * sizeof *terms);
    if (count > 0)
        memcpy(answer->body + sizeof standing, terms, count * sizeof *terms);
    free(terms);
    sl_letter_send(answer);
}

static void answer_confirm(const struct sl_letter *question)
{
    struct sl_standing standing = sl_find_standing(&question->address, NULL, NULL);
    bool testifies = standing.is_blocked && question->address.purpose != SL_TO_RELIEVE;
    struct sl_link *first = testifies ? sl_long_awaits.first : NULL;
    size_t count = 0;
    for (const struct sl_link *link = first; link; link = link->next)
        count++;
    struct sl_letter *answer = new_answer(question, standing, count * sizeof(struct sl_testimony));
    struct sl_testimony *testimony = (struct sl_testimony *)(answer->body + sizeof standing);
    for (struct sl_link *link = first; link; link = link->next)
        sl_testify(SL_CONTAINER_OF(link, struct sl_await, link), (const bool *)question->body,
                   testimony++);
    sl_letter_send(answer);
}

static struct sl_letter *flush_for(int holder)
{
    for (struct sl_link *link = flushes.first; link; link = link->next)
        if (SL_CONTAINER_OF(link, struct sl_letter, link)->address.holder == holder)
            return SL_CONTAINER_OF(link, struct sl_letter, link);
    return NULL;
}

static void drop_flush(struct sl_letter *flush)
{
    sl_list_remove(&flushes, &flush->link);
    free(flush);
}

static void end_flush_if_done(struct sl_letter *flush)
{
    if (flush->missing_pongs > 0)
        return;
    sl_letter_send(sl_letter_in_reply(flush, SL_LETTER_ANSWER, 0));
    drop_flush(flush);
}

/* A ping follows only where a message has gone before, and so opens no connection. */
static void begin_flush(struct sl_letter *flush)
{
    struct sl_letter *earlier = flush_for(flush->address.holder);
    sl_list_append(&flushes, &flush->link);
    if (earlier)
        drop_flush(earlier);
    flush->missing_pongs = 0;
    for (int peer = 0; peer < sl_job.size; peer++) {
        if (flush->body[peer] && (sl_tallies[peer].sent != 0 || sl_outbox_has_served[peer])) {
            flush->missing_pongs++;
            sl_letter_send(sl_letter_new(flush->address, SL_LETTER_PING, peer, 0));
        }
    }
    end_flush_if_done(flush);
}

static void count_pong(const struct sl_letter *pong)
{
    struct sl_letter *flush = flush_for(pong->address.holder);
    if (flush && flush->address.inquiry == pong->address.inquiry) {
        flush->missing_pongs--;
        end_flush_if_done(flush);
    }
}

struct relief {
    struct sl_need_visitor visitor;
    struct sl_letter *order; /* Its members are struck off as they are asked. */
};

static void ask_for_room(struct sl_need_visitor *visitor, struct sl_need need)
{
    struct sl_letter *order = SL_CONTAINER_OF(visitor, struct relief, visitor)->order;
    if (!need.request || need.peer >= sl_job.size || !order->body[need.peer])
        return;
    order->body[need.peer] = false;
    uint32_t send = need.request->object.index;
    struct sl_letter *plea =
        sl_letter_new(order->address, SL_LETTER_MAKE_ROOM, need.peer, sizeof send);
    memcpy(plea->body, &send, sizeof send);
    sl_letter_send(plea);
}

/* Describes the wait, as sl_fail does. */
static sl_status fail_as_deadlocked(const struct sl_await *await, int rank_count, int *peer)
{
    struct sl_wait_note note;
    sl_await_describe(await, NULL, &note);
    *peer = note.kind == SL_NEED_UNKNOWN ? -1 : note.peer;
    char text[SL_FAILURE_TEXT_BYTES] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (out) {
        sl_wait_note_print(out, &note, NULL);
        fclose(out);
    }
    return sl_fail(SL_ERR_OTHER, "deadlock of %d rank%s: this one would wait for ever %s",
                   rank_count, rank_count == 1 ? "" : "s", text);
}

static void hear_verdict(const struct sl_verdict *verdict)
{
    if (!verdict->is_proven) {
        sl_last_suspected_await = verdict->last_await;
        return;
    }
    const struct sl_await *await = sl_awaited;
    if (await && await->is_listed && await->number <= verdict->last_await &&
        !await->class->is_over(await->object)) {
        int peer;
        fail_as_deadlocked(await, verdict->rank_count, &peer);
        sl_logbook_fail(SL_CAUSE_DEADLOCK, peer, sl_failure_text());
    }
    if (!verdict->is_spared) {
        sentence = *verdict;
        sl_engine_wake_sleepers();
    }
}

void sl_witness_obey(void)
{
    const struct sl_await *await = sl_awaited;
    if (!await || !await->is_listed || await->number > sentence.last_await ||
        await->interruption != SL_OK || await->class->is_over(await->object))
        return;
    int peer;
    if (!sl_await_interrupt(fail_as_deadlocked(await, sentence.rank_count, &peer))) {
        sl_warn("%s; that cannot be taken back, so the job ends", sl_failure_text());
        sl_end_job(EXIT_FAILURE);
    }
}

void sl_witness_read(struct sl_letter *letter)
{
    switch (letter->address.kind) {
    case SL_LETTER_ASK:
        answer_ask(letter);
        break;
    case SL_LETTER_FLUSH:
        begin_flush(letter);
        return;
    case SL_LETTER_PING:
        sl_letter_send(sl_letter_in_reply(letter, SL_LETTER_PONG, 0));
        break;
    case SL_LETTER_PONG:
        count_pong(letter);
        break;
    case SL_LETTER_CONFIRM:
        answer_confirm(letter);
        break;
    case SL_LETTER_RELIEVE:
        sl_visit_held_back_sends(&(struct relief){{.visit = ask_for_room}, letter}.visitor);
        break;
    case SL_LETTER_MAKE_ROOM:
        sl_stall_make_room(letter->address.from, *(const uint32_t *)letter->body);
        break;
    default:
        hear_verdict((const struct sl_verdict *)letter->body);
    }
    free(letter);
}

void sl_witness_stop(void)
{
    sl_letters_clear(&flushes);
}
