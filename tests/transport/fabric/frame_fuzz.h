/* The frame decoder's fuzz target. */
#ifndef TESTS_TRANSPORT_FABRIC_FRAME_FUZZ_H
#define TESTS_TRANSPORT_FABRIC_FRAME_FUZZ_H
#include <stddef.h>
#include <stdint.h>

enum { FUZZED_RANKS = 4 };

/* Aborts if an invariant breaks. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);

#endif
