/* The distinct indices of a list, numbered in the order of their first appearance. */
#ifndef SL_MPI_SPARSE_INDEX_SET_H
#define SL_MPI_SPARSE_INDEX_SET_H
#include <stddef.h>
#include <stdint.h>

struct sl_index_set {
    size_t count;
    int64_t *indices; /* By number. */
    size_t entry_count;
    size_t *number_of; /* For each entry of the list. */
    size_t *slots;     /* A hash table of numbers, each plus one. */
    size_t slot_mask;
};

/* SplitMix64's mixer: every bit depends on all of the index, however regular the indices are.
 * Tables use the low bits, and the butterfly the high ones. */
static inline uint64_t sl_index_hash(int64_t index)
{
    uint64_t bits = (uint64_t)index + UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

struct sl_index_set sl_index_set_of(const int64_t *list, size_t entry_count);

/* The index's number, or set->count if it has none. */
size_t sl_index_set_find(const struct sl_index_set *set, int64_t index);

void sl_index_set_free(struct sl_index_set *set);

#endif
