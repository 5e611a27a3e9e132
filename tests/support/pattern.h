/* Buffers whose every byte depends on a number and on its place, for MPI tests. */
#ifndef TESTS_SUPPORT_PATTERN_H
#define TESTS_SUPPORT_PATTERN_H
#include "support/job.h"

#include <stdlib.h>

static inline unsigned char pattern_byte(int number, size_t place)
{
    return (unsigned char)((size_t)number * 131 + place * 7 + place / 251);
}

/* The caller frees it. */
static inline unsigned char *pattern_new(int number, size_t bytes)
{
    unsigned char *buffer = malloc(bytes + 1);
    CHECK(buffer);
    for (size_t i = 0; i < bytes; i++)
        buffer[i] = pattern_byte(number, i);
    return buffer;
}

/* True if bytes [from, to) of the buffer are those of this pattern. */
static inline int pattern_holds(const unsigned char *buffer, int number, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        if (buffer[i] != pattern_byte(number, i))
            return 0;
    return 1;
}

static inline void pattern_send(int number, int bytes, int dest, int tag)
{
    unsigned char *buffer = pattern_new(number, (size_t)bytes);
    MPI_Send(buffer, bytes, MPI_BYTE, dest, tag, WORLD);
    free(buffer);
}

/* Checks the data and the status, and that the byte after the message is left alone. */
static inline void pattern_receive(int number, int bytes, int source, int tag)
{
    unsigned char *buffer = pattern_new(number + 1, (size_t)bytes + 1);
    MPI_Status status;
    int count;
    MPI_Recv(buffer, bytes + 1, MPI_BYTE, source, tag, WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, bytes);
    CHECK(source == MPI_ANY_SOURCE || status.MPI_SOURCE == source);
    CHECK(tag == MPI_ANY_TAG || status.MPI_TAG == tag);
    CHECK(pattern_holds(buffer, number, 0, (size_t)bytes));
    CHECK(pattern_holds(buffer, number + 1, (size_t)bytes, (size_t)bytes + 1));
    free(buffer);
}

#endif
