/* Feeds any bytes to a decoder. Link with -fsanitize=fuzzer, or call it. */
#ifndef TESTS_LAUNCH_FUZZ_TARGET_H
#define TESTS_LAUNCH_FUZZ_TARGET_H
#include <stddef.h>
#include <stdint.h>

/* Aborts if an invariant breaks. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);

#endif
