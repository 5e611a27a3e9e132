#include "mpi/io/pieces.h"

#include "mpi/datatype/move.h"

#include <string.h>

/* A system call costs as much as copying this much from or into the page cache. A sieved write
 * copies its span twice, but a short write costs twice what a short read does, and more. */
enum { CALL_BYTES = 4 * SL_KIB, WRITE_CALL_BYTES = 8 * SL_KIB };

void sl_pieces_copy(const struct sl_file_piece *pieces, uint32_t count, enum sl_way way,
                    char *window, char *data)
{
    for (const struct sl_file_piece *piece = pieces; piece < pieces + count; piece++) {
        char *place = window + piece->offset;
        if (way == SL_WRITING)
            sl_move_strided(place, piece->stride, data, piece->bytes, piece->bytes, piece->count);
        else
            sl_move_strided(data, piece->bytes, place, piece->stride, piece->bytes, piece->count);
        data += (size_t)piece->bytes * piece->count;
    }
}

void sl_pieces_mark(const struct sl_file_piece *pieces, uint32_t count, int shift, char *marks)
{
    static const char ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    for (const struct sl_file_piece *piece = pieces; piece < pieces + count; piece++) {
        char *first = marks + (piece->offset >> shift);
        uint32_t length = piece->bytes >> shift, stride = piece->stride >> shift;
        if (length <= sizeof ones)
            sl_move_strided(first, stride, ones, 0, length, piece->count);
        else
            for (size_t run = 0; run < piece->count; run++)
                memset(first + run * stride, 1, length);
    }
}

bool sl_sieving_pays(enum sl_way way, sl_count runs, sl_count span_bytes)
{
    return (runs - 1) * (way == SL_READING ? CALL_BYTES : WRITE_CALL_BYTES) > span_bytes;
}
