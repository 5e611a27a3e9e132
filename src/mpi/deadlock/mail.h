/* The letters of inquiries. They spend no credit, and are read only while the program is stalled,
 * when no operation is half done. */
#ifndef SL_MPI_DEADLOCK_MAIL_H
#define SL_MPI_DEADLOCK_MAIL_H
#include "stream/outbox.h"

enum sl_letter_kind {
    SL_LETTER_ASK,     /* Answered with a standing and its terms. */
    SL_LETTER_FLUSH,   /* Has the members. Answered with nothing. */
    SL_LETTER_CONFIRM, /* Has the members. Answered with a standing and testimonies. */
    SL_LETTER_ANSWER,
    SL_LETTER_PING,
    SL_LETTER_PONG,
    SL_LETTER_PETITION,
    SL_LETTER_RELIEVE, /* Has the members. */
    SL_LETTER_MAKE_ROOM,
    SL_LETTER_VERDICT
};

enum sl_purpose {
    SL_TO_RELIEVE, /* A rank that the budget holds back looks for a cycle. */
    SL_TO_DIAGNOSE,
    SL_TO_REPORT /* The same, for a petition, and of all ranks. */
};

/* The ranks are cut into blocks, and one rank of a block may pass on the others' letters. That
 * spares whoever asks the whole job a connection to each. */
enum { SL_BLOCK_RANKS = 64 };

static inline int sl_block_head(int rank)
{
    return rank - rank % SL_BLOCK_RANKS;
}

struct sl_letterhead {
    int32_t from, via, to; /* `via` is one of the other two if the letter goes directly. */
    int32_t holder;        /* Of the inquiry. */
    uint32_t inquiry;      /* As its holder counts them. */
    /* A rank that has yet to finalize, and so one that finalizing ranks wait for. */
    int32_t suspect;
    uint32_t suspect_votes;
    uint8_t kind;     /* enum sl_letter_kind */
    uint8_t round;    /* For a reply, the kind of what it replies to. */
    uint16_t purpose; /* enum sl_purpose */
};

struct sl_letter {
    struct sl_link link;
    struct sl_letterhead address;
    union {
        struct sl_parcel parcel;
        struct sl_sink sink;
        int missing_pongs;
    };
    size_t bytes;
    _Alignas(uint64_t) char body[];
};

void sl_mail_start(void);
void sl_mail_stop(void);

/* A letter from this rank with a zeroed body. Release it with free, unless it is sent. */
struct sl_letter *sl_letter_new(struct sl_letterhead address, enum sl_letter_kind kind, int to,
                                size_t bytes);

/* The same, for going back the way that `question` came. */
struct sl_letter *sl_letter_in_reply(const struct sl_letter *question, enum sl_letter_kind kind,
                                     size_t bytes);

/* A letter that goes directly arrives after all that was sent to its receiver before. */
void sl_letter_send(struct sl_letter *letter);

extern struct sl_list sl_unread_letters;

/* The oldest unread letter, which the caller frees, or NULL. */
struct sl_letter *sl_letter_take(void);

/* Frees the letters of a list. */
void sl_letters_clear(struct sl_list *letters);

/* Grows with every message that this rank sends, letters aside. */
uint64_t sl_sends_but_letters(void);

#endif
