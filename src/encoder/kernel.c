#include "encoder/kernel.h"

const struct kernel *const kernels[] = {
#if defined(__x86_64__)
    &kernel_avx512_vnni,
    &kernel_avx2,
#elif defined(__aarch64__)
    &kernel_neon_dot,
    &kernel_neon,
#endif
    &kernel_float,
    NULL,
};
