/* On arm64, GCC's atomics ask for the processor's features by a name that only glibc has. */
#include <sys/auxv.h>

__attribute__((weak)) unsigned long __getauxval(unsigned long type) { return getauxval(type); }
