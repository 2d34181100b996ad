#include "world/areas.h"

#include "world/internal.h"

double fmi_random_point(fm_context *context, const void *area) {
    const fmi_trapezoid *pieces = ((const fmi_trapezoids *)area)->pieces;
    uint64_t low = 0, high = ((const fmi_trapezoids *)area)->count - 1;
    const double pick = fm_random(context) * pieces[high].total;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (pick < pieces[middle].total) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    const fmi_trapezoid *piece = &pieces[low];
    const double before = low ? piece[-1].total : 0;
    const double upper = piece->top_right - piece->top_left, lower = piece->bottom_right - piece->bottom_left;
    double along = fm_random(context), away = fm_random(context);
    if (along + away > 1) along = 1 - along, away = 1 - away;

    /* A diagonal makes two triangles, one on each level side, whose areas are as those sides. */
    if ((pick - before) * (upper + lower) < (piece->total - before) * upper) {
        context->second = piece->top + away * (piece->bottom - piece->top);
        return piece->top_left + along * upper + away * (piece->bottom_left - piece->top_left);
    }
    context->second = piece->bottom - away * (piece->bottom - piece->top);
    return piece->bottom_left + along * lower + away * (piece->top_right - piece->bottom_left);
}
