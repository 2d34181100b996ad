/* The range of a field's values, and what compiled code shares with the core. */
#ifndef FORMIC_FIELD_LIMITS_H
#define FORMIC_FIELD_LIMITS_H

/* Smaller values become 0. A difference of two values is then never denormal, and a denormal product is too small to
 * change the value it is added to, so it does not matter whether a processor flushes denormals. */
#define FMI_FIELD_CUTOFF 1e-20F

/* No deposit may take a cell past this. Diffusion only averages, so its sums stay far from infinity. */
#define FMI_FIELD_LIMIT 1e30F

/* A deposit below this cannot, since at the limit it is lost in rounding. */
#define FMI_FIELD_SMALL 1e22

static inline float fmi_field_cut(float value) { return __builtin_fabsf(value) < FMI_FIELD_CUTOFF ? 0 : value; }

/* What the difference between the two neighbours below a hexagon and the two above adds to its gradient. */
#define FMI_HEX_RISE 0.28867513459481288225 /* the root of 3, over 6 */

#endif
