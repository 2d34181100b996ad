#include "field/stencil.h"

#ifdef __x86_64__
#include <immintrin.h>

#define STENCIL fmi_stencil_avx512
#define TARGET __attribute__((target("avx512f")))
#define LANES 16
#define WIDEN(bytes) _mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)(bytes)))
#define STREAM _mm512_stream_ps
#define FENCE _mm_sfence
#include "field/stencil_body.h"
#endif
