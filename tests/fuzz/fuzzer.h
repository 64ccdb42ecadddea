/* What each fuzzer defines, and how it states a property. */
#ifndef FUZZ_FUZZER_H
#define FUZZ_FUZZER_H

#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
