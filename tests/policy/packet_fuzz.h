#ifndef TESTS_POLICY_PACKET_FUZZ_H
#define TESTS_POLICY_PACKET_FUZZ_H
#include <stddef.h>
#include <stdint.h>

/* Aborts if either end of a stream misbehaves on these packets. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
