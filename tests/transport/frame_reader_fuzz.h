#ifndef TESTS_TRANSPORT_FRAME_READER_FUZZ_H
#define TESTS_TRANSPORT_FRAME_READER_FUZZ_H
#include <stddef.h>
#include <stdint.h>

/* Aborts if the reader misbehaves on these bytes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
