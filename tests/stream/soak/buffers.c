/* Buffers, and the requests that are left to work on them. */
#include "stream/soak/soak.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLOCKS = 4096,
    LONGEST_BLOCK = 1 << 16,
    LONGEST_GAP = 64,
    GUARD_BYTES = 8,
    BLANK = 0xee
};

static struct buffer new_buffer(int bytes, int block, int stride, const char *purpose)
{
    size_t extent =
        (size_t)(bytes / block) * (size_t)stride + (size_t)(bytes % block) + GUARD_BYTES;
    struct buffer buffer = {malloc(extent), malloc(extent), extent,   bytes,  block,
                            stride,         bytes,          MPI_BYTE, purpose};
    CHECK(buffer.memory && buffer.expected);
    memset(buffer.memory, BLANK, extent);
    memset(buffer.expected, BLANK, extent);
    return buffer;
}

struct buffer contiguous_buffer(int bytes, const char *purpose)
{
    return new_buffer(bytes, bytes + 1, bytes + 1, purpose);
}

/* The whole blocks, in one of three descriptions. */
static MPI_Datatype describe_blocks(int blocks, int block, int stride)
{
    static int places[MOST_BLOCKS];
    MPI_Datatype type, bare, padded;
    switch (random_below(&own, 3)) {
    case 0:
        MPI_Type_vector(blocks, block, stride, MPI_BYTE, &type);
        break;
    case 1:
        for (int i = 0; i < blocks; i++)
            places[i] = i * stride;
        MPI_Type_create_indexed_block(blocks, block, places, MPI_BYTE, &type);
        break;
    default:
        MPI_Type_contiguous(block, MPI_BYTE, &bare);
        MPI_Type_create_resized(bare, 0, stride, &padded);
        MPI_Type_contiguous(blocks, padded, &type);
        MPI_Type_free(&bare);
        MPI_Type_free(&padded);
    }
    return type;
}

struct buffer random_buffer(int bytes, const char *purpose)
{
    if (random_below(&own, 2))
        return contiguous_buffer(bytes, purpose);
    int block = 1 + bytes / MOST_BLOCKS + draw_length(&own, LONGEST_BLOCK);
    int stride = block + draw_length(&own, LONGEST_GAP), blocks = bytes / block;
    struct buffer buffer = new_buffer(bytes, block, stride, purpose);
    MPI_Datatype parts[] = {describe_blocks(blocks, block, stride), MPI_BYTE};
    MPI_Type_create_struct(2, (int[]){1, bytes % block}, (MPI_Aint[]){0, (MPI_Aint)blocks * stride},
                           parts, &buffer.type);
    MPI_Type_commit(&buffer.type);
    MPI_Type_free(&parts[0]);
    buffer.count = 1;
    return buffer;
}

void buffer_expect(struct buffer *buffer, const unsigned char *payload)
{
    unsigned char *place = buffer->expected;
    int left = buffer->bytes;
    for (; left >= buffer->block; left -= buffer->block) {
        memcpy(place, payload, (size_t)buffer->block);
        place += buffer->stride;
        payload += buffer->block;
    }
    memcpy(place, payload, (size_t)left);
}

void buffer_fill(struct buffer *buffer, const unsigned char *payload)
{
    buffer_expect(buffer, payload);
    memcpy(buffer->memory, buffer->expected, buffer->extent);
}

void buffer_check(const struct buffer *buffer)
{
    if (memcmp(buffer->memory, buffer->expected, buffer->extent) == 0)
        return;
    size_t place = 0;
    while (place < buffer->extent - 1 && buffer->memory[place] == buffer->expected[place])
        place++;
    job_fail(__FILE__, __LINE__, "%s: %s of %d bytes, in blocks of %d every %d, is wrong at %zu",
             whereabouts, buffer->purpose, buffer->bytes, buffer->block, buffer->stride, place);
}

void exclusive_or(unsigned char *sum, const unsigned char *term, int bytes)
{
    uint64_t words[2];
    int i = 0;
    for (; i + (int)sizeof *words <= bytes; i += sizeof *words) {
        memcpy(&words[0], sum + i, sizeof *words);
        memcpy(&words[1], term + i, sizeof *words);
        words[0] ^= words[1];
        memcpy(sum + i, words, sizeof *words);
    }
    for (; i < bytes; i++)
        sum[i] ^= term[i];
}

static struct buffer without_type(struct buffer buffer)
{
    if (buffer.type != MPI_BYTE)
        MPI_Type_free(&buffer.type);
    buffer.type = MPI_BYTE;
    return buffer;
}

void buffer_check_and_free(struct buffer *buffer)
{
    *buffer = without_type(*buffer);
    buffer_check(buffer);
    free(buffer->memory);
    free(buffer->expected);
    buffer->memory = buffer->expected = NULL;
}

static MPI_Request requests[MOST_PENDING];
static struct buffer pending[MOST_PENDING], kept[MOST_PENDING];
static int pending_count, kept_count;

void leave_pending(MPI_Request request, struct buffer buffer)
{
    CHECK(pending_count < MOST_PENDING);
    requests[pending_count] = request;
    pending[pending_count++] = without_type(buffer);
}

void keep_for_round(struct buffer buffer)
{
    CHECK(kept_count < MOST_PENDING);
    kept[kept_count++] = without_type(buffer);
}

static void retire(int index)
{
    if (requests[index] != MPI_REQUEST_NULL)
        MPI_Request_free(&requests[index]);
    if (pending[index].memory)
        buffer_check_and_free(&pending[index]);
}

/* Returns false once no request is active. */
static bool complete_some(void)
{
    static int indices[MOST_PENDING];
    int count = 1;
    switch (random_below(&own, 4)) {
    case 0:
        MPI_Waitany(pending_count, requests, indices, MPI_STATUS_IGNORE);
        count = indices[0] == MPI_UNDEFINED ? MPI_UNDEFINED : 1;
        break;
    case 1:
        MPI_Waitsome(pending_count, requests, &count, indices, MPI_STATUSES_IGNORE);
        break;
    default:
        MPI_Testsome(pending_count, requests, &count, indices, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < count; i++)
        retire(indices[i]);
    return count != MPI_UNDEFINED;
}

void end_round(void)
{
    while (random_below(&own, 8) > 0 && complete_some())
        dawdle();
    MPI_Waitall(pending_count, requests, MPI_STATUSES_IGNORE);
    while (pending_count > 0)
        retire(--pending_count);
    MPI_Barrier(WORLD);
    while (kept_count > 0)
        buffer_check_and_free(&kept[--kept_count]);
}
