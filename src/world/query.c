/* The questions an entity can ask about those around it. */
#include <math.h>

#include "world/internal.h"

int32_t fmi_bad_radius(fm_context *context, double radius) {
    return FMI_RAISE(context, FM_INVALID, "a radius must be 0 or more, got %s", FMI_SHOWN(radius));
}

FMI_INLINE uint32_t in_reach(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                             bool manhattan) {
    const uint32_t skip = from == kind ? (uint32_t)slot : UINT32_MAX;
    const bool whole = !from->continuous && !kind->continuous;
    if (whole && radius < 64) {
        const int32_t x = ((const int32_t *)from->x)[slot], y = ((const int32_t *)from->y)[slot];
        if (radius < 1) return fmi_gather_cell(context, kind, x, y, skip);
        if (from != kind && fmi_none_near(&kind->index, context->world->space, x, y, (int32_t)radius)) return 0;
    }
    const fmi_search search = {
        fmi_x(from, slot), fmi_y(from, slot), radius, fmi_metric_of(from, manhattan), skip, whole};
    return fmi_gather(context, kind, &search);
}

FMI_INLINE uint32_t matching(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                             bool manhattan, const fmi_column *column, double value) {
    const uint32_t count = in_reach(context, from, slot, kind, radius, manhattan);
    if (!column) return count;
    const fmi_entries found = fmi_found(context);
    value = fmi_comparable(column->type, value);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept = fmi_keep(found, i, kept, fmi_load(column->seen, column->type, found.slot[i]) == value);
    }
    return kept;
}

/* Leaves one of the first `count` found, chosen at random. */
FMI_INLINE int32_t choose_one(fm_context *context, uint32_t count) {
    if (count > 1) fmi_keep(fmi_found(context), fmi_choose(context, count), 0, true);
    return count > 0;
}

int32_t fmi_neighbours(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                       bool manhattan, fmi_column *column, double value) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    return (int32_t)matching(context, from, slot, kind, radius, manhattan, column, value);
}

int32_t fmi_count(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                  bool manhattan, fmi_column *column, double value) {
    if (kind->presence.cells && !from->continuous && radius >= 0) {
        int32_t count = fmi_mirror_count(context->world, kind, ((const int32_t *)from->x)[slot],
                                         ((const int32_t *)from->y)[slot], radius, manhattan, column, value);
        if (count != FM_NONE) {
            if (from != kind || !fmi_alive(kind, slot)) return count;
            return count - (!column || ((const uint8_t *)column->seen)[slot] == value);
        }
    }
    return fmi_neighbours(context, from, slot, kind, radius, manhattan, column, value);
}

int32_t fmi_pick(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius, bool manhattan,
                 fmi_column *column, double value) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    return choose_one(context, matching(context, from, slot, kind, radius, manhattan, column, value));
}

int32_t fmi_nearest(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                    bool manhattan, fmi_column *column, double value) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    fmi_index_use(context->world, kind);
    /* Look close by first, so that a long sight costs no more than the distance to what it finds. */
    const double everywhere = (double)context->world->space.width + context->world->space.height;
    double reach = radius * kind->index.scale <= 2 ? radius : 1 / kind->index.scale;
    uint32_t count = matching(context, from, slot, kind, reach, manhattan, column, value);
    while (count == 0 && reach < radius && reach < everywhere) {
        reach = 2 * reach < radius ? 2 * reach : radius;
        count = matching(context, from, slot, kind, reach, manhattan, column, value);
    }
    if (count <= 1) return (int32_t)count;

    const fmi_entries found = fmi_found(context);
    const fmi_metric metric = fmi_metric_of(from, manhattan);
    double least = INFINITY;
    uint32_t ties = 0;
    for (uint32_t i = 0; i < count; i++) {
        double gauge = fmi_gauge(metric, found.x[i], found.y[i]);
        ties = fmi_keep(found, i, gauge < least ? 0 : ties, gauge <= least);
        least = gauge < least ? gauge : least;
    }
    return choose_one(context, ties);
}

int32_t fmi_in_cell(fm_context *context, int32_t x, int32_t y, fmi_kind *kind) {
    if (!kind->continuous) return (int32_t)fmi_gather_cell(context, kind, x, y, UINT32_MAX);
    const fmi_search search = {x + 0.5, y + 0.5, 0.5, FMI_CHEBYSHEV, UINT32_MAX, false};
    const uint32_t count = fmi_gather(context, kind, &search);
    const fmi_entries found = fmi_found(context);
    const fmi_space space = context->world->space;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept = fmi_keep(found, i, kept, fmi_cell_of(space, kind, found.slot[i]) == y * space.width + x);
    }
    return (int32_t)kept;
}

double fmi_distance(const fm_world *world, const fmi_kind *from, int32_t slot, const fmi_kind *kind, int32_t other) {
    double dx = fmi_x(kind, other) - fmi_x(from, slot), dy = fmi_y(kind, other) - fmi_y(from, slot);
    if (world->space.wrap) {
        dx = fmi_short_way(dx, world->space.width);
        dy = fmi_short_way(dy, world->space.height);
    }
    return from->continuous ? sqrt(fmi_gauge(FMI_EUCLID, dx, dy)) : fmi_gauge(FMI_CHEBYSHEV, dx, dy);
}
