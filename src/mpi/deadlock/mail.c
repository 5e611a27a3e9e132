#include "mpi/deadlock/mail.h"

#include "base/counters.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/p2p/protocol.h"

#include <stdlib.h>

_Static_assert(sizeof(struct sl_letterhead) <= SL_HEAD_BYTES, "an address is a message's head");

struct sl_list sl_unread_letters;
static struct sl_list in_transit;
static uint64_t letters_sent;

static struct sl_letter *allocate(struct sl_letterhead address, size_t bytes)
{
    struct sl_letter *letter = sl_alloc_zeroed(1, sizeof *letter + bytes);
    letter->address = address;
    letter->bytes = bytes;
    return letter;
}

struct sl_letter *sl_letter_new(struct sl_letterhead address, enum sl_letter_kind kind, int to,
                                size_t bytes)
{
    address.kind = (uint8_t)kind;
    address.from = sl_job.rank;
    address.via = address.to = to;
    return allocate(address, bytes);
}

struct sl_letter *sl_letter_in_reply(const struct sl_letter *question, enum sl_letter_kind kind,
                                     size_t bytes)
{
    struct sl_letter *reply = sl_letter_new(question->address, kind, question->address.from, bytes);
    reply->address.via = question->address.via;
    reply->address.round = question->address.kind;
    return reply;
}

static void note_sent(struct sl_parcel *parcel)
{
    struct sl_letter *letter = SL_CONTAINER_OF(parcel, struct sl_letter, parcel);
    sl_list_remove(&in_transit, &letter->link);
    free(letter);
}

void sl_letter_send(struct sl_letter *letter)
{
    const struct sl_letterhead *address = &letter->address;
    int next = address->via == sl_job.rank ? address->to : address->via;
    if (next == sl_job.rank && address->kind != SL_LETTER_PING) {
        sl_list_append(&sl_unread_letters, &letter->link);
        return;
    }
    letters_sent++;
    sl_list_append(&in_transit, &letter->link);
    sl_parcel_address(&letter->parcel, SL_HANDLER_LETTER, address, sizeof *address,
                      (struct sl_body){letter->body, letter->bytes, NULL}, note_sent);
    sl_outbox_send(next, &letter->parcel);
}

static void note_arrived(struct sl_sink *sink)
{
    struct sl_letter *letter = SL_CONTAINER_OF(sink, struct sl_letter, sink);
    sl_list_remove(&in_transit, &letter->link);
    if (letter->address.to != sl_job.rank) {
        sl_letter_send(letter);
        return;
    }
    sl_list_append(&sl_unread_letters, &letter->link);
    sl_engine_wake_sleepers();
}

static struct sl_sink *on_letter(int peer SL_UNUSED, const void *head,
                                 const void *whole_body SL_UNUSED, size_t body_bytes)
{
    struct sl_letter *letter = allocate(*(const struct sl_letterhead *)head, body_bytes);
    sl_list_append(&in_transit, &letter->link);
    letter->sink = (struct sl_sink){{letter->body, body_bytes, NULL}, note_arrived};
    if (body_bytes > 0)
        return &letter->sink;
    note_arrived(&letter->sink);
    return NULL;
}

struct sl_letter *sl_letter_take(void)
{
    struct sl_link *link = sl_unread_letters.first;
    if (!link)
        return NULL;
    sl_list_remove_first(&sl_unread_letters);
    return SL_CONTAINER_OF(link, struct sl_letter, link);
}

uint64_t sl_sends_but_letters(void)
{
    return sl_counters[SL_MESSAGES_SENT] + sl_outbox_sends - letters_sent;
}

void sl_mail_start(void)
{
    sl_handlers[SL_HANDLER_LETTER] = on_letter;
}

void sl_letters_clear(struct sl_list *letters)
{
    for (struct sl_link *link = letters->first, *next; link; link = next) {
        next = link->next;
        free(SL_CONTAINER_OF(link, struct sl_letter, link));
    }
    *letters = (struct sl_list){0};
}

void sl_mail_stop(void)
{
    sl_letters_clear(&sl_unread_letters);
    sl_letters_clear(&in_transit);
}
