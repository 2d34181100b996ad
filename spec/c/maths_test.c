#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "formic/maths.h"

enum { SAMPLES = 100000 };

#define COUNT(array) (sizeof(array) / sizeof *(array))

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static double from_bits(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

#define assert_same(a, b) assert_int_equal(bits_of(a), bits_of(b))

static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    return x ^ x >> 32;
}

/* Inputs feed the checksum, so they avoid inexact library calls and never draw twice in one expression. */
static uint64_t draw(uint64_t *seed) { return mix(*seed += 0x9e3779b97f4a7c15); }
static double within(uint64_t *seed, double limit) { return ((double)(draw(seed) >> 11) * 0x1p-52 - 1) * limit; }

static double awkward(uint64_t *seed) {
    uint64_t choice = draw(seed), size = choice >> 8;
    switch (choice % 10) {
    case 0: return from_bits(draw(seed));
    case 1: return from_bits(draw(seed) >> (12 + size % 52)); /* subnormal */
    case 2: return within(seed, 1);
    case 3: return within(seed, 4);
    case 4: return within(seed, 45);
    case 5: return within(seed, 750);
    case 6: return ldexp(within(seed, 1), (int)(size % 70) - 35);
    case 7: return (size & 64 ? 1 : -1) + ldexp(within(seed, 1), -(int)(size % 54));
    case 8: return (double)(draw(seed) >> (40 + size % 24)) * M_PI_2;
    default: return (double)(size % 512) / 256 + within(seed, 1e-15); /* where table rows meet */
    }
}

typedef struct function {
    const char *name;
    double limit_ulps;
    double (*unary)(double);
    long double (*unary_truth)(long double);
    double (*binary)(double, double);
    long double (*binary_truth)(long double, long double);
} function;

static const function functions[] = {
    {"sin", 0.6, fm_sin, sinl, NULL, NULL},       {"cos", 0.6, fm_cos, cosl, NULL, NULL},
    {"tan", 0.6, fm_tan, tanl, NULL, NULL},       {"asin", 1, fm_asin, asinl, NULL, NULL},
    {"acos", 1, fm_acos, acosl, NULL, NULL},      {"atan", 1, fm_atan, atanl, NULL, NULL},
    {"sinh", 2, fm_sinh, sinhl, NULL, NULL},      {"cosh", 2, fm_cosh, coshl, NULL, NULL},
    {"tanh", 2, fm_tanh, tanhl, NULL, NULL},      {"exp", 0.8, fm_exp, expl, NULL, NULL},
    {"log", 0.6, fm_log, logl, NULL, NULL},       {"log2", 0.6, fm_log2, log2l, NULL, NULL},
    {"log10", 0.6, fm_log10, log10l, NULL, NULL}, {"atan2", 2, NULL, NULL, fm_atan2, atan2l},
    {"pow", 0.8, NULL, NULL, fm_pow, powl},
};

static double call(const function *f, double a, double b) { return f->unary ? f->unary(a) : f->binary(a, b); }

static double second_argument(const function *f, double first, uint64_t *seed) {
    if (f->binary != fm_pow || draw(seed) % 4 == 0) return awkward(seed);
    double y = within(seed, 750) / fm_log(fabs(first)); /* results from underflow to overflow */
    return first < 0 ? floor(y) : y;
}

/* Fails unless the result is within the function's limit, and returns its error in ulps. */
static double check(const function *f, double a, double b) {
    long double truth = f->unary ? f->unary_truth(a) : f->binary_truth(a, b);
    double got = call(f, a, b), rounded = (double)truth, error = INFINITY;
    if (isnan(rounded)) {
        if (bits_of(got) == 0x7ff8000000000000) error = 0;
    } else if (isinf(rounded) || truth == 0) {
        if (bits_of(got) == bits_of(rounded)) error = 0;
    } else if (!signbit(got) == !signbit(rounded)) {
        error = (double)ldexpl(fabsl(got - truth), 52 - ilogbl(fmaxl(fabsl(truth), DBL_MIN)));
    }
    if (!(error <= f->limit_ulps)) fail_msg("%s(%a, %a) is %a, not %a: %g ulps", f->name, a, b, got, rounded, error);
    return error;
}

static void stays_within_its_error_limits(void **state) {
    (void)state;
    if (LDBL_MANT_DIG < 64) skip();
    for (const function *f = functions; f < functions + COUNT(functions); f++) {
        uint64_t seed = 7;
        double worst = 0;
        for (int i = 0; i < SAMPLES; i++) {
            double a = awkward(&seed);
            worst = fmax(worst, check(f, a, second_argument(f, a, &seed)));
        }
        print_message("%-5s %.3f ulps\n", f->name, worst);
    }
}

/* The arguments that Annex F singles out, the limits of overflow and underflow, the points where a method changes, and
 * the double nearest to a multiple of pi / 2. */
// clang-format off
static const double edges[] = {
    0, INFINITY, NAN, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, 0.5, 1, 1.5, 2, 3, 4, 0x1p52, 0x1p53, 0x1p64,
    1023, 1024, 1074, 1075, 709.782712893384, 710.4758600739439, 708.3964185322641, 745.1332191019411,
    746, 0x1p-27, 0.0625, 0.75, 20, 40, 0x1p20,
    M_PI_2, M_PI, 0x1.6ac5b262ca1ffp849,
};
// clang-format on

/* Each edge and its two neighbours, with both signs. */
enum { EDGE_CASES = COUNT(edges) * 6 };

static double edge_case(int i) {
    double x = edges[i / 6];
    if (i % 3) x = nextafter(x, i % 3 == 1 ? 0 : INFINITY);
    return i % 2 ? -x : x;
}

static void handles_special_arguments(void **state) {
    (void)state;
    if (LDBL_MANT_DIG < 64) skip();
    for (const function *f = functions; f < functions + COUNT(functions); f++) {
        for (int i = 0; i < EDGE_CASES; i++) {
            for (int j = 0; j < (f->binary ? EDGE_CASES : 1); j++) check(f, edge_case(i), edge_case(j));
        }
    }
}

static void simple_powers_match_their_operators(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (int i = 0; i < SAMPLES; i++) {
        double x = awkward(&seed);
        if (isnan(x)) continue;
        assert_same(fm_pow(x, 0), 1);
        assert_same(fm_pow(x, 1), x);
        assert_same(fm_pow(x, 2), x * x);
        assert_same(fm_pow(x, -1), 1 / x);
        if (x > 0) assert_same(fm_pow(x, 0.5), sqrt(x));
    }
}

static void representable_results_are_exact(void **state) {
    (void)state;
    for (int k = -1074; k <= 1023; k++) {
        assert_same(fm_pow(2, k), ldexp(1, k));
        assert_same(fm_pow(-0.5, -k), ldexp(k % 2 ? -1 : 1, k));
        assert_same(fm_log2(ldexp(1, k)), k);
    }
    double power = 1;
    for (int k = 0; k <= 22; k++) {
        assert_same(fm_pow(10, k), power);
        assert_same(fm_log10(power), k);
        power *= 10;
    }
    for (int base = 2; base < 20000; base++) {
        power = base;
        for (int k = 1; power < 0x1p53; k++) {
            assert_same(fm_pow(base, k), power);
            assert_same(fm_pow(-base, k), k % 2 ? -power : power);
            assert_same(fm_pow(ldexp(base, -1074 / k), k), ldexp(power, -1074 / k * k));
            power *= base;
        }
    }
    assert_same(fm_exp(0), 1);
    assert_same(fm_exp(-INFINITY), 0);
    assert_same(fm_log(1), 0);
    assert_same(fm_cos(0), 1);
    assert_same(fm_cosh(0), 1);
    assert_same(fm_tanh(-INFINITY), -1);
    assert_same(fm_pow(1, NAN), 1);
    assert_same(fm_pow(NAN, 0), 1);
    assert_same(fm_pow(-1, INFINITY), 1);
}

static void axes_and_diagonals_give_the_nearest_angle(void **state) {
    (void)state;
    const double sizes[] = {DBL_TRUE_MIN, 0.1, 1, 3, DBL_MAX, INFINITY};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        double size = sizes[i / 2], sign = i % 2 ? -1 : 1;
        assert_same(fm_atan2(sign * 0, size), sign * 0);
        assert_same(fm_atan2(sign * size, size), sign * M_PI_4);
        assert_same(fm_atan2(sign * size, 0), sign * M_PI_2);
        assert_same(fm_atan2(sign * size, -0.0), sign * M_PI_2);
        assert_same(fm_atan2(sign * size, -size), sign * 3 * M_PI_4);
        assert_same(fm_atan2(sign * 0, -size), sign * M_PI);
    }
    assert_same(fm_atan2(0, -0.0), M_PI);
    assert_same(fm_atan(1), M_PI_4);
    assert_same(fm_atan(INFINITY), M_PI_2);
    assert_same(fm_asin(1), M_PI_2);
    assert_same(fm_acos(0), M_PI_2);
    assert_same(fm_acos(-1), M_PI);
}

/* Saved runs depend on these bits. If this fails, mend the code or the compiler flags, never the number. */
static void results_never_change(void **state) {
    (void)state;
    uint64_t seed = 11, checksum = 0;
    for (const function *f = functions; f < functions + COUNT(functions); f++) {
        for (int i = 0; i < 100000; i++) {
            double a = i < EDGE_CASES ? edge_case(i) : awkward(&seed);
            checksum = mix(checksum + bits_of(call(f, a, second_argument(f, a, &seed))));
        }
    }
    assert_int_equal(checksum, 0x5b68800361a9a191);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stays_within_its_error_limits),
        cmocka_unit_test(handles_special_arguments),
        cmocka_unit_test(simple_powers_match_their_operators),
        cmocka_unit_test(representable_results_are_exact),
        cmocka_unit_test(axes_and_diagonals_give_the_nearest_angle),
        cmocka_unit_test(results_never_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
