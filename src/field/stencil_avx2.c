#include "field/stencil.h"

#ifdef __x86_64__
#include <immintrin.h>

#define STENCIL fmi_stencil_avx2
#define TARGET __attribute__((target("avx2")))
#define LANES 8
#define WIDEN(bytes) _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(bytes)))
#define STREAM _mm256_stream_ps
#define FENCE _mm_sfence
#include "field/stencil_body.h"
#endif
