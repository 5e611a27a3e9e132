#ifndef TESTS_TCP_WIRE_FUZZ_H
#define TESTS_TCP_WIRE_FUZZ_H
#include <stddef.h>
#include <stdint.h>

/* Aborts if the decoders misbehave on these bytes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
