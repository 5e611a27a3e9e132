/* Maps: how part of a datatype's layout travels to a target.
 *
 * A map is a series of records, each for some runs of one length that lie a stride apart:
 *
 *     offset from the last record's    length, doubled, plus 1 if two more numbers follow
 *     [count of runs    stride]
 *
 * Numbers are LEB128, and the signed ones zigzag. So a vector takes some 8 bytes in all, and a
 * block of an indexed type 2 to 4. A map has no nesting, and a layout too long for one is cut into
 * several, so a target checks and follows it in one pass and in constant memory. */
#ifndef SL_MPI_RMA_MAP_H
#define SL_MPI_RMA_MAP_H
#include "mpi/datatype/datatype.h"
#include "mpi/datatype/move.h"

enum { SL_LEAST_MAP_ROOM = 256 };

struct sl_map {
    const unsigned char *code;
    size_t code_bytes;
    sl_count offset; /* Where the elements' buffer is. */
    sl_count bytes;  /* Of all its runs. */
};

/* Writes the map of the packed bytes from `skip` on, in elements of this type. It covers `*bytes`
 * of them or, if the room runs out, fewer: that count is then a multiple of the size of `whole`, a
 * predefined type, and not zero. Returns the length of the code. */
size_t sl_map_write(const struct sl_datatype *type, sl_count skip, sl_count *bytes,
                    const struct sl_datatype *whole, unsigned char *code, size_t room);

/* Takes any code. True if it is a map of exactly its `bytes`, and `holds` accepts every run. */
bool sl_map_check(const struct sl_map *map,
                  bool (*holds)(const void *memory, sl_count offset, sl_count bytes),
                  const void *memory);

/* Packs or unpacks by a map that has been checked. Its offsets count from `base`. */
void sl_map_move(const struct sl_map *map, void *base, char *packed, enum sl_direction direction);

#endif
