/* Finding entities and cells, with the answers and the order of src/world/{gather,query,cells,vacancies}.c.
 * A work-item has no room for a list of neighbours, so it walks the index, twice if it has to choose. */

enum { FMN_CHEBYSHEV, FMN_MANHATTAN, FMN_EUCLID, FMN_HEX_EVEN, FMN_HEX_ODD };

/* As in src/space/hex.h. */
FMN_INLINE int fmn_hex_steps(int metric, int dx, int dy) {
    return (int)max(abs(dy), abs(dx) + ((abs(dy) + ((dx > 0) != (metric == FMN_HEX_ODD))) >> 1));
}

FMN_INLINE int fmn_hex_way(int metric, int dx, int dy) {
    return WRAP && WIDTH % 2 == 0 && dy & 1 && dx == (metric == FMN_HEX_ODD ? -WIDTH : WIDTH) / 2 ? -dx : dx;
}

FMN_INLINE double fmn_gauge(int metric, fmn_point offset) {
    const double dx = fabs(offset.x), dy = fabs(offset.y), dz = fabs(offset.z);
    if (metric == FMN_EUCLID) return DEEP ? dx * dx + dy * dy + dz * dz : dx * dx + dy * dy;
    if (HEXAGONS && dy != 0) return fmn_hex_steps(metric, (int)offset.x, (int)offset.y);
    const double flat = metric == FMN_MANHATTAN ? dx + dy : dx > dy ? dx : dy;
    return !DEEP ? flat : metric == FMN_MANHATTAN ? flat + dz : flat > dz ? flat : dz;
}

FMN_INLINE double fmn_gauge_of_radius(int metric, double radius) { return fmn_gauge(metric, fmn_xyz(radius, 0, 0)); }

/* The bins in reach along one axis: `head` of them from 0 on, where the reach crosses a wrapped edge, then a run. */
typedef struct fmn_runs {
    int head, first, last;
} fmn_runs;

FMN_INLINE fmn_runs fmn_runs_in_reach(double at, double reach, double size, double scale, int bins) {
    const double low = at - reach, high = at + reach;
    fmn_runs runs = {0, 0, bins - 1};
    if (!WRAP || (low >= 0 && high < size)) {
        runs.first = low > 0 ? (int)(low * scale) : 0;
        runs.last = high * scale < bins - 1 ? (int)(high * scale) : bins - 1;
    } else if ((size - 2 * reach) * scale > 2) {
        runs.head = (int)((high >= size ? high - size : high) * scale) + 1;
        runs.first = min((int)((low < 0 ? low + size : low) * scale), bins - 1);
    }
    return runs;
}

/* The same where all stand on whole numbers, and the reach crosses no wrapped edge. */
FMN_INLINE fmn_runs fmn_runs_on_grid(int at, int reach, int size, int shift) {
    const fmn_runs runs = {0, max(at - reach, 0) >> shift, min(at + reach, size - 1) >> shift};
    return runs;
}

FMN_INLINE int fmn_run_count(fmn_runs runs) { return runs.head + runs.last - runs.first + 1; }
FMN_INLINE int fmn_nth_bin(fmn_runs runs, int n) { return n < runs.head ? n : n - runs.head + runs.first; }

typedef struct fmn_walk {
    /* The index, which the emitted code names. */
    global const uint *starts, *slots;
    fmn_points points;
    fmk_census census;
    /* The question. */
    bool whole; /* the asker and those it looks for all stand on whole numbers */
    fmn_point from;
    double radius;
    int metric;
    uint skip;
    global const void *field;
    int type; /* of that field, or -1 for no filter */
    double wanted;
    bool by_rows; /* each run is then a cell of the square in reach */
    /* Where it is. */
    fmn_runs across, down, up;
    double limit;
    fmn_point offset;
    int run, runs;
    uint at, end, slot;
} fmn_walk;

FMN_INLINE fmn_walk fmn_new_walk(global const uint *starts, global const uint *slots, fmn_points points,
                                 fmk_census census, bool whole, fmn_point from, double radius, int metric, uint skip,
                                 global const void *field, int type, double wanted) {
    const fmn_walk walk = {starts, slots, points, census, whole, from, radius, metric, skip, field, type, wanted};
    return walk;
}

/* See FMI_ROWS_RADIUS in src/world/core.h. */
FMN_INLINE fmn_walk fmn_by_rows(fmn_walk walk, int below) {
    walk.by_rows = walk.radius < below;
    return walk;
}

FMN_INLINE int2 fmn_offset_of_run(const fmn_walk *walk) {
    const int r = (int)walk->limit;
    return (int2)(walk->run % (2 * r + 1) - r, walk->run / (2 * r + 1) - r);
}

FMN_INLINE void fmn_walk_begin(fmn_walk *walk, double radius) {
    const fmn_point from = walk->from;
    const fmk_census census = walk->census;
    const int x = (int)from.x, y = (int)from.y, z = (int)from.z, r = radius < 0x1p20 ? (int)radius : 1 << 20;
    const double reach = walk->whole ? radius : radius + 1e-5; /* for the rounding of an offset */
    walk->limit = fmn_gauge_of_radius(walk->metric, radius);
    const bool near_edge = x < r || y < r || x >= WIDTH - r || y >= HEIGHT - r || (DEEP && (z < r || z >= DEPTH - r));
    if (walk->whole && !(WRAP && near_edge)) {
        walk->across = fmn_runs_on_grid(x, r, WIDTH, census.shift);
        walk->down = fmn_runs_on_grid(y, r, HEIGHT, census.shift);
        if (DEEP) walk->up = fmn_runs_on_grid(z, r, DEPTH, census.shift);
    } else {
        walk->across = fmn_runs_in_reach(from.x, reach, WIDTH, census.scale, census.columns);
        walk->down = fmn_runs_in_reach(from.y, reach, HEIGHT, census.scale, census.rows);
        if (DEEP) walk->up = fmn_runs_in_reach(from.z, reach, DEPTH, census.scale, census.planes);
    }
    walk->runs = fmn_run_count(walk->down) * (DEEP ? fmn_run_count(walk->up) : 1) << (walk->across.head > 0);
    if (HEXAGONS && walk->by_rows) walk->runs = (2 * r + 1) * (2 * r + 1);
    walk->run = 0;
}

FMN_INLINE void fmn_walk_enter(fmn_walk *walk) {
    if (HEXAGONS && walk->by_rows) {
        const int2 to = fmn_offset_of_run(walk);
        const int x = fmn_locate_int((int)walk->from.x + to.x, WIDTH, WRAP), shift = walk->census.shift;
        const int y = fmn_locate_int((int)walk->from.y + to.y, HEIGHT, WRAP);
        const int bin = (x | y) < 0 ? 0 : (y >> shift) * walk->census.columns + (x >> shift);
        walk->at = walk->starts[bin];
        walk->end = (x | y) < 0 ? walk->at : walk->starts[bin + 1];
        return;
    }
    const bool split = walk->across.head > 0, head = split && !(walk->run & 1);
    const int step = walk->run >> split, rows = fmn_run_count(walk->down);
    const int row = DEEP ? fmn_nth_bin(walk->up, step / rows) * walk->census.rows + fmn_nth_bin(walk->down, step % rows)
                         : fmn_nth_bin(walk->down, step);
    global const uint *starts = walk->starts + row * walk->census.columns;
    walk->at = starts[head ? 0 : walk->across.first];
    walk->end = starts[head ? walk->across.head : walk->across.last + 1];
}

FMN_INLINE bool fmn_walk_meets(fmn_walk *walk) {
    const fmn_point at = fmn_point_of(walk->points, walk->at);
    const double dx = at.x - walk->from.x, dy = at.y - walk->from.y, dz = at.z - walk->from.z;
    walk->offset = fmn_xyz(dx, dy, dz);
    if (WRAP && !(fabs(dx) <= WIDTH / 2.0 && fabs(dy) <= HEIGHT / 2.0 && (!DEEP || fabs(dz) <= DEPTH / 2.0))) {
        walk->offset = fmn_xyz(fmn_short_way(dx, WIDTH), fmn_short_way(dy, HEIGHT), fmn_short_way(dz, DEPTH));
    }
    if (HEXAGONS) walk->offset.x = fmn_hex_way(walk->metric, (int)walk->offset.x, (int)walk->offset.y);
    if (HEXAGONS && walk->by_rows) {
        const int2 to = fmn_offset_of_run(walk);
        if (walk->offset.x != to.x || walk->offset.y != to.y) return false;
    }
    walk->slot = walk->slots[walk->at];
    return (fmn_gauge(walk->metric, walk->offset) <= walk->limit) & (walk->slot != walk->skip) &&
           (walk->type < 0 || fmn_load(walk->field, walk->type, walk->slot) == walk->wanted);
}

#define FMN_EACH_WITHIN(walk, reach)                                                                                   \
    for (fmn_walk_begin(&walk, reach); walk.run < walk.runs; walk.run++)                                               \
        for (fmn_walk_enter(&walk); walk.at < walk.end; walk.at++)                                                     \
            if (fmn_walk_meets(&walk))

#define FMN_EACH_NEIGHBOUR(walk) FMN_EACH_WITHIN(walk, walk.radius)

#define FMN_EACH_IN_CELL(walk)                                                                                         \
    FMN_EACH_NEIGHBOUR(walk)                                                                                           \
    if (fmn_cell_under(fmn_point_of(walk.points, walk.at)) == fmn_cell_under(walk.from))

FMN_INLINE int fmn_count(fmn_turn *turn, fmn_walk walk) {
    int count = 0;
    FMN_EACH_NEIGHBOUR(walk) count++;
    return count;
}

FMN_INLINE int fmn_keep(fmn_turn *turn, const fmn_walk *walk) {
    turn->found = walk->slot;
    turn->found_offset = walk->offset;
    return 1;
}

FMN_INLINE int fmn_pick(fmn_turn *turn, fmn_walk walk) {
    uint count = 0;
    FMN_EACH_NEIGHBOUR(walk) count += fmn_keep(turn, &walk);
    uint chosen = fmn_choose(turn, count);
    if (chosen + 1 >= count) return count > 0;
    FMN_EACH_NEIGHBOUR(walk) {
        if (chosen-- == 0) return fmn_keep(turn, &walk);
    }
    return 0;
}

/* It looks close by first, so that a long sight costs no more than the distance to what it finds. */
FMN_INLINE int fmn_nearest(fmn_turn *turn, fmn_walk walk) {
    double reach = walk.radius * walk.census.scale <= 2 ? walk.radius : 1 / walk.census.scale, least = FMN_INFINITY;
    uint ties = 0;
    for (;; reach = 2 * reach < walk.radius ? 2 * reach : walk.radius) {
        FMN_EACH_WITHIN(walk, reach) {
            const double gauge = fmn_gauge(walk.metric, walk.offset);
            if (gauge <= least) ties = (gauge < least ? 0 : ties) + fmn_keep(turn, &walk);
            least = gauge < least ? gauge : least;
        }
        if (ties || reach >= walk.radius || reach >= (double)WIDTH + HEIGHT + DEEP * DEPTH) break;
    }
    uint chosen = fmn_choose(turn, ties);
    if (chosen + 1 >= ties) return ties > 0;
    FMN_EACH_WITHIN(walk, reach) {
        if (fmn_gauge(walk.metric, walk.offset) == least && chosen-- == 0) return fmn_keep(turn, &walk);
    }
    return 0;
}

FMN_INLINE int fmn_find(global const long *ids, uint used, double id) {
    if (used == 0 || !fmn_whole(id)) return -1;
    uint at = 0;
    for (uint left = used; left > 1; left -= left / 2) at += ids[at + left / 2] <= (long)id ? left / 2 : 0;
    return ids[at] == (long)id ? (int)at : -1;
}

/* The row of the link to `other` among those from `at` to `stop` - 1, or -1. */
FMN_INLINE int fmn_find_link(global const uint *others, global const uint *rows, uint at, uint stop, uint other) {
    if (at == stop) return -1;
    for (uint left = stop - at; left > 1; left -= left / 2) at += others[at + left / 2] <= other ? left / 2 : 0;
    return others[at] == other ? (int)rows[at] : -1;
}

/* The first and the last coordinate within `r` of one, before they are wrapped. */
FMN_INLINE int fmn_first_within(int at, int r) { return WRAP ? at - r : max(at - r, 0); }
FMN_INLINE int fmn_last_within(int at, int r, int size) { return WRAP ? at + r : min(at + r, size - 1); }

FMN_INLINE int fmn_cell_count(global const void *values, int type, double wanted, int x, int y, int z, double radius,
                              bool manhattan) {
    const int r = (int)(WRAP ? radius : fmin(radius, WIDTH + HEIGHT + DEPTH - 3.0)), deep = DEEP ? r : 0;
    int count = -(fmn_load(values, type, fmn_cell_index(x, y, z)) == wanted);
    for (int plane = fmn_first_within(z, deep); plane <= fmn_last_within(z, deep, DEPTH); plane++) {
        const int reach = manhattan ? r - (int)abs(plane - z) : r;
        for (int row = fmn_first_within(y, reach); row <= fmn_last_within(y, reach, HEIGHT); row++) {
            const int first = fmn_cell_index(0, fmn_locate_int(row, HEIGHT, WRAP), fmn_locate_int(plane, DEPTH, WRAP));
            const int down = (int)abs(row - y), indent = manhattan ? down : 0;
            const int left = x - reach + (HEXAGONS ? (down + (y & 1)) >> 1 : indent);
            const int right = left + 2 * reach - (HEXAGONS ? down : 2 * indent);
            for (int at = WRAP ? left : max(left, 0); at <= (WRAP ? right : min(right, WIDTH - 1)); at++) {
                count += fmn_load(values, type, first + fmn_locate_int(at, WIDTH, WRAP)) == wanted;
            }
        }
    }
    return count;
}

FMN_INLINE bool fmn_is_blocked(const fmn_turn *turn, int cell) { return HAS_OBSTACLES && turn->blocked[cell]; }

/* Where guessing would take too long, the host has listed the free cells in `vacancies`. */
FMN_INLINE int fmn_random_empty(fmn_turn *turn) {
    const uint cells = (uint)WIDTH * HEIGHT * DEPTH, vacant = turn->frame.of.vacant;
    if (!HAS_OBSTACLES) return (int)fmn_below(fmn_draw(turn), cells);
    if (vacant == 0) return -1;
    if ((ulong)vacant * 16 < cells) return turn->vacancies[fmn_choose(turn, vacant)];
    int found = -1;
    while (found < 0) {
        for (int i = 0; i < 4; i++) {
            const ulong bits = fmn_draw(turn);
            const int first = (int)fmn_below(bits, cells), second = (int)((bits & 0xffffffff) * cells >> 32);
            if (cells <= 1 << 20 && !turn->blocked[second]) found = second;
            if (!turn->blocked[first]) found = first;
        }
    }
    return found;
}

typedef struct fmn_area {
    int x, y, z, left, top, lowest, width, height, metric;
    double limit;
} fmn_area;

FMN_INLINE int fmn_free_cell(const fmn_turn *turn, fmn_area area, uint n) {
    const uint row = n / area.width;
    const int dx = area.left + (int)(n % area.width), dy = area.top + (int)(DEEP ? row % area.height : row);
    const int dz = DEEP ? area.lowest + (int)(row / area.height) : 0;
    if (fmn_gauge(area.metric, fmn_xyz(HEXAGONS ? fmn_hex_way(area.metric, dx, dy) : dx, dy, dz)) > area.limit)
        return -1;
    const int cell = fmn_cell_index(fmn_locate_int(area.x + dx, WIDTH, WRAP), fmn_locate_int(area.y + dy, HEIGHT, WRAP),
                                    fmn_locate_int(area.z + dz, DEPTH, WRAP));
    return fmn_is_blocked(turn, cell) ? -1 : cell;
}

FMN_INLINE int fmn_reach_back(int at, int size, double radius) {
    return (int)fmin(radius, (double)(WRAP ? (size - 1) / 2 : at));
}

FMN_INLINE int fmn_reach_on(int at, int size, double radius) {
    return (int)fmin(radius, (double)(WRAP ? size / 2 : size - 1 - at));
}

FMN_INLINE int fmn_random_empty_near(fmn_turn *turn, fmn_point from, double radius, int metric) {
    const int x = (int)from.x, y = (int)from.y, z = (int)from.z;
    const int left = -fmn_reach_back(x, WIDTH, radius), top = -fmn_reach_back(y, HEIGHT, radius);
    const int width = fmn_reach_on(x, WIDTH, radius) - left + 1, height = fmn_reach_on(y, HEIGHT, radius) - top + 1;
    const int lowest = DEEP ? -fmn_reach_back(z, DEPTH, radius) : 0;
    const fmn_area area = {x, y, z, left, top, lowest, width, height, metric, fmn_gauge_of_radius(metric, radius)};
    const uint size = (uint)width * height * (DEEP ? fmn_reach_on(z, DEPTH, radius) - lowest + 1 : 1);
    for (int i = 0; i < 8; i++) {
        const int cell = fmn_free_cell(turn, area, fmn_choose(turn, size));
        if (cell >= 0) return cell;
    }
    uint vacant = 0;
    for (uint n = 0; n < size; n++) vacant += fmn_free_cell(turn, area, n) >= 0;
    uint chosen = fmn_choose(turn, vacant);
    for (uint n = 0; n < size; n++) {
        const int cell = fmn_free_cell(turn, area, n);
        if (cell >= 0 && chosen-- == 0) return cell;
    }
    return -1;
}
