/* The arithmetic that emitted code calls, with the results of src/backend/native/numbers.h and src/world/inline.h. */

#define FMN_CONSTANT constant
#define FMN_UNLIKELY(condition) (condition)
#define FMN_NAN as_double(0x7ff8000000000000UL)
#define FMN_INFINITY as_double(0x7ff0000000000000UL)

#define fmn_unit fmi_unit
#define fmn_below fmi_below

/* OpenCL's own are overloaded, and would not take a whole number. */
FMN_INLINE double fmn_abs(double x) { return fabs(x); }
FMN_INLINE double fmn_floor(double x) { return floor(x); }
FMN_INLINE double fmn_sqrt(double x) { return sqrt(x); }
FMN_INLINE double fmn_trunc(double x) { return trunc(x); }
FMN_INLINE double fmn_fmod(double a, double b) { return fmod(a, b); }

FMN_INLINE bool fmn_finite(double x) { return fabs(x) < FMN_INFINITY; }
FMN_INLINE bool fmn_whole(double x) { return fabs(x) <= 0x1p53 && (double)(long)x == x; }
FMN_INLINE double fmn_canonical(double x) { return x == x ? x : FMN_NAN; }
FMN_INLINE double fmn_min(double a, double b) { return b != b ? b : (b < a ? b : a) + 0.0; }
FMN_INLINE double fmn_max(double a, double b) { return b != b ? b : (b > a ? b : a) + 0.0; }
FMN_INLINE double fmn_fraction(double x) { return copysign(fabs(x) == FMN_INFINITY ? 0 : x - trunc(x), x); }
FMN_INLINE uint fmn_bits(double x) { return (uint)as_ulong(x + 0x1.8p52); }

/* The small numbers are settled in double, because a device may flush an f32 before it rounds it. */
FMN_INLINE double fmn_round_f32(double x) {
    if (fabs(x) < 0x1p-126) return fabs(x) < 0x1p-126 - 0x1p-150 ? 0 : copysign(0x1p-126, x);
    return (float)x;
}

/* Devices differ in the NaN that a conversion gives. */
FMN_INLINE float fmn_as_f32(double x) { return x == x ? (float)x : as_float(0x7fc00000); }
FMN_INLINE bool fmn_overflows_f32(double x) { return fmn_finite(x) && fabs(x) >= 0x1p128 - 0x1p103; }

FMN_INLINE double fmn_short_way(double offset, double size) {
    return offset > size / 2 ? offset - size : offset < -size / 2 ? offset + size : offset;
}

static double fmn_bring_in(double at, int size, bool wrap, bool continuous) {
    if (!wrap) return at < 0 ? 0 : continuous ? as_double(as_long((double)size) - 1) : size - 1;
    double wrapped = at >= -size && at < 0 ? at : at >= size && at < 2.0 * size ? at - size : fmn_fmod(at, size);
    if (wrapped < 0) wrapped += size;
    return wrapped < size ? wrapped + 0.0 : 0;
}

FMN_INLINE double fmn_confine(double at, int size, bool wrap, bool continuous) {
    return at >= 0 && at < size ? at + 0.0 : fmn_bring_in(at, size, wrap, continuous);
}

/* A coordinate inside the space, or -1. */
FMN_INLINE int fmn_locate_int(long at, int size, bool wrap) {
    if ((ulong)at < (ulong)size) return (int)at;
    return wrap ? (int)((at % size + size) % size) : -1;
}

FMN_INLINE int fmn_locate_real(double at, int size, bool wrap) {
    if (at >= 0 && at < size) return (int)at;
    return wrap ? (int)fmn_bring_in(floor(at), size, true, false) : -1;
}
