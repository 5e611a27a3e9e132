/* Feeds any bytes to the PMI parsers and server. Link with -fsanitize=fuzzer, or call it. */
#ifndef TESTS_BOOT_PMI_FUZZ_H
#define TESTS_BOOT_PMI_FUZZ_H
#include <stddef.h>
#include <stdint.h>

/* Aborts if an invariant breaks. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);

#endif
