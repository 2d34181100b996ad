/* Four lanes in the compiler's own vector types, which become SSE2, NEON or plain arithmetic. */
#include <stdint.h>
#include <string.h>

typedef int32_t four_words __attribute__((vector_size(16)));
typedef int8_t sixteen_bytes __attribute__((vector_size(16)));

/* SSE2 cannot sign-extend, so every lane gets all four bytes and tests its own. */
static inline four_words widen(const int8_t *bytes) {
    const sixteen_bytes own = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return ((four_words)own & word) != 0;
}

#define STENCIL fmi_stencil_portable
#define TARGET
#define LANES 4
#define WIDEN widen
#define STREAM(to, v) (*(floats *)(to) = (v))
#define FENCE() ((void)0)
#include "field/stencil_body.h"
