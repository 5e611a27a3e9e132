/* One table of shapes stands for all the collectives: who sends to whom, and in what blocks. */
#include "mpi/coll/model.h"

#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct shape shapes[COLLECTIVE_COUNT] = {
    [BCAST] = {"bcast", FROM_ROOT, 0},
    [GATHER] = {"gather", TO_ROOT, COLLECTS},
    [GATHERV] = {"gatherv", TO_ROOT, COLLECTS | UNEVEN},
    [SCATTER] = {"scatter", FROM_ROOT, DEALS},
    [SCATTERV] = {"scatterv", FROM_ROOT, DEALS | UNEVEN},
    [ALLGATHER] = {"allgather", ALL_TO_ALL, COLLECTS},
    [ALLGATHERV] = {"allgatherv", ALL_TO_ALL, COLLECTS | UNEVEN},
    [ALLTOALL] = {"alltoall", ALL_TO_ALL, DEALS | COLLECTS},
    [ALLTOALLV] = {"alltoallv", ALL_TO_ALL, DEALS | COLLECTS | UNEVEN},
    [ALLTOALLW] = {"alltoallw", ALL_TO_ALL, DEALS | COLLECTS | UNEVEN},
    [REDUCE] = {"reduce", TO_ROOT, REDUCES},
    [ALLREDUCE] = {"allreduce", ALL_TO_ALL, REDUCES},
    [REDUCE_SCATTER] = {"reduce_scatter", ALL_TO_ALL, REDUCES | DEALS | UNEVEN},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", ALL_TO_ALL, REDUCES | DEALS},
    [SCAN] = {"scan", UPWARD, REDUCES},
    [EXSCAN] = {"exscan", STRICTLY_UPWARD, REDUCES},
};

const struct placement placements[LAYOUT_COUNT] = {
    [PLAIN] = {0, 1}, [SHIFTED] = {3, 1}, [SPACED] = {-1, 2}, [BACKWARD] = {0, -1}};

uint64_t compose(uint64_t left, uint64_t right)
{
    uint32_t left_factor = (uint32_t)(left >> 32), right_factor = (uint32_t)(right >> 32);
    return (uint64_t)(left_factor * right_factor) << 32 |
           (left_factor * (uint32_t)right + (uint32_t)left);
}

static uint64_t *displace(const void *buffer, int64_t bytes)
{
    return (uint64_t *)((uintptr_t)buffer + (uintptr_t)bytes);
}

void compose_all(const void *in, void *inout, int64_t count, int64_t true_lb, int64_t extent)
{
    for (int64_t i = 0; i < count; i++) {
        uint64_t *right = displace(inout, true_lb + i * extent);
        *right = compose(*displace(in, true_lb + i * extent), *right);
    }
}

static bool has(const struct trial *trial, unsigned trait)
{
    return shapes[trial->collective].traits & trait;
}

static bool flows(const struct trial *trial, int from, int to)
{
    switch (shapes[trial->collective].flow) {
    case FROM_ROOT:
        return from == trial->root;
    case TO_ROOT:
        return to == trial->root;
    case UPWARD:
        return from <= to;
    case STRICTLY_UPWARD:
        return from < to;
    default:
        return true;
    }
}

/* An exchange in place needs the same length both ways. */
static int units_between(const struct trial *trial, int from, int to)
{
    if (!has(trial, UNEVEN))
        return 1;
    int skew = trial->in_place ? 1 : 2;
    return (1 + (has(trial, COLLECTS) ? from : 0) + (has(trial, DEALS) ? skew * to : 0)) % 3;
}

/* Word i of a block is this plus i steps. Its upper half is odd, so products never decay to 0. */
static uint64_t first_word(const struct trial *trial, int from, int to)
{
    uint64_t label = (trial->salt * MAX_RANKS + (uint64_t)from) * MAX_RANKS +
                     (uint64_t)(has(trial, DEALS) ? to : 0);
    return label * UINT64_C(0x9e3779b97f4a7c15) | UINT64_C(1) << 32;
}

#define WORD_STEP UINT64_C(0x9e3779b200000000)

static void write_block(const struct trial *trial, int from, int to, uint64_t *words)
{
    uint64_t word = first_word(trial, from, to);
    for (int i = units_between(trial, from, to) * trial->unit_words; i > 0; i--, word += WORD_STEP)
        *words++ = word;
}

static void reduce_block(const struct trial *trial, int from, int to, uint64_t *words)
{
    uint64_t word = first_word(trial, from, to);
    int count = units_between(trial, from, to) * trial->unit_words;
    for (int i = 0; i < count; i++, word += WORD_STEP)
        words[i] = trial->ordered ? compose(words[i], word) : words[i] + word;
}

static uint64_t *new_words(int count)
{
    size_t bytes = (size_t)count * sizeof(uint64_t);
    return memset(malloc(bytes ? bytes : 1), (unsigned char)UNTOUCHED, bytes);
}

/* Where the caller may place the blocks, they are rotated, and every other one has a gap after. */
static void place_blocks(struct side *side, const struct trial *trial, int block_count)
{
    bool is_free = block_count > 1 && has(trial, UNEVEN) && !has(trial, REDUCES);
    int end = 0;
    for (int i = 0; i < block_count; i++) {
        int block = is_free ? (i + 1) % block_count : i;
        side->displacements[block] = end;
        end += side->units[block] + (is_free && i % 2);
    }
    side->word_count = end * trial->unit_words;
    side->words = new_words(side->word_count);
}

static uint64_t *block_in(uint64_t *words, const struct side *side, const struct trial *trial,
                          int block)
{
    return words + (size_t)side->displacements[block] * (size_t)trial->unit_words;
}

static void move_in_place(struct party *party, const struct trial *trial, int rank)
{
    struct side *send = &party->send, *receive = &party->receive;
    if (has_root(trial->collective) && rank != trial->root)
        return;
    if (trial->collective == SCATTER || trial->collective == SCATTERV) {
        receive->in_place = true;
        return;
    }
    send->in_place = true;
    if (has(trial, COLLECTS) && !has(trial, DEALS)) {
        write_block(trial, rank, rank, block_in(receive->words, receive, trial, rank));
        return;
    }
    free(receive->words);
    receive->word_count = send->word_count;
    receive->words = memcpy(new_words(send->word_count), send->words,
                            (size_t)send->word_count * sizeof(uint64_t));
}

static void expect(struct party *party, const struct trial *trial, int rank)
{
    struct side *receive = &party->receive;
    party->expected = memcpy(new_words(receive->word_count), receive->words,
                             (size_t)receive->word_count * sizeof(uint64_t));
    for (int from = 0; from < trial->size && !receive->in_place; from++) {
        if (!flows(trial, from, rank))
            continue;
        if (has(trial, REDUCES) && from > 0)
            reduce_block(trial, from, rank, party->expected);
        else
            write_block(trial, from, rank,
                        block_in(party->expected, receive, trial, has(trial, COLLECTS) ? from : 0));
    }
}

/* Replaces an array of consecutive words with one in this layout. Returns where word 0 went. */
static int lay_out(uint64_t **words, int count, enum layout layout)
{
    int stride = placements[layout].stride, first = stride < 0 ? count - 1 : 0;
    if (stride == 1)
        return first;
    uint64_t *memory = new_words(count * abs(stride));
    for (int i = 0; i < count; i++)
        memcpy(&memory[first + i * stride], *words + i, sizeof *memory);
    free(*words);
    *words = memory;
    return first;
}

static void lay_out_side(struct side *side, enum layout layout)
{
    int64_t first = lay_out(&side->words, side->word_count, layout);
    side->layout = layout;
    side->buffer = displace(side->words, (first - placements[layout].shift) * 8);
}

static void lay_out_party(struct party *party, const struct trial *trial, int rank)
{
    uint64_t seed = trial->salt + (uint64_t)rank;
    int choices = trial->scrambled ? LAYOUT_COUNT : 1;
    enum layout layout = (enum layout)random_below(&seed, choices);
    lay_out_side(&party->send, layout);
    if (!has(trial, REDUCES))
        layout = (enum layout)random_below(&seed, choices);
    lay_out_side(&party->receive, layout);
    lay_out(&party->expected, party->receive.word_count, layout);
    if (layout == BACKWARD)
        party->expected_first = party->receive.word_count - party->expected_count;
    party->expected_count *= abs(placements[layout].stride);
}

void party_prepare(struct party *party, const struct trial *trial, int rank)
{
    *party = (struct party){0};
    struct side *send = &party->send, *receive = &party->receive;
    for (int peer = 0; peer < trial->size; peer++) {
        send->units[peer] = units_between(trial, rank, peer);
        receive->units[peer] = units_between(trial, peer, rank);
    }
    int send_blocks = has(trial, DEALS) ? trial->size : 1;
    place_blocks(send, trial, send_blocks);
    place_blocks(receive, trial, has(trial, COLLECTS) ? trial->size : 1);
    party->expected_count = receive->word_count;
    for (int to = 0; to < send_blocks; to++)
        write_block(trial, rank, to, block_in(send->words, send, trial, to));
    if (trial->in_place || trial->collective == BCAST)
        move_in_place(party, trial, rank);
    expect(party, trial, rank);
    lay_out_party(party, trial, rank);
}

void party_free(struct party *party)
{
    free(party->send.words);
    free(party->receive.words);
    free(party->expected);
}

const char *party_fault(const struct party *party, const struct trial *trial, int rank)
{
    static char text[256];
    const uint64_t *got = party->receive.words + party->expected_first;
    const uint64_t *want = party->expected + party->expected_first;
    if (memcmp(got, want, (size_t)party->expected_count * sizeof *got) == 0)
        return NULL;
    int i = 0;
    while (got[i] == want[i])
        i++;
    snprintf(text, sizeof text,
             "%s%s%s%s of %d words, root %d: word %d on rank %d of %d is %" PRIx64 ", not %" PRIx64,
             trial->scrambled ? "scrambled " : "", trial->ordered ? "ordered " : "",
             shapes[trial->collective].name, trial->in_place ? " in place" : "", trial->unit_words,
             trial->root, i, rank, trial->size, got[i], want[i]);
    return text;
}
