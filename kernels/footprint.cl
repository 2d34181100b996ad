/* Lists an action for the chains of resolve.cl. A deposit with a radius, which is below 32, is listed for each cell
 * that it reaches, in the order of src/field/footprint.h. */

FMN_INLINE ulong fmn_rank(const fmn_turn *turn, uint source) {
    return fmi_mix(turn->frame.of.rank_key + fmn_owner(turn, source) * FMI_STEP_OWNER);
}

FMN_INLINE void fmn_list(fmn_turn *turn, uint at, uint ordinal, int place) {
    if (at >= turn->frame.of.room) return;
    turn->keys[at] = place;
    turn->ranks[at] = fmn_rank(turn, turn->source);
    turn->items[at] = (uint4)(turn->source, turn->record, ordinal, place);
}

/* With no `total`, a walk only adds up the weights in `sum` and counts the cells in `at`. */
typedef struct fmn_spreading {
    uint ordinal, at;
    double radius, total, sum;
} fmn_spreading;

FMN_INLINE void fmn_spread_to(fmn_turn *turn, fmn_spreading *s, int cell, int distance) {
    const double weight = s->radius + 1 - distance;
    s->sum += weight;
    if (s->total > 0) fmn_list(turn, s->at, s->ordinal, cell);
    if (s->total > 0 && s->at < turn->frame.of.room) turn->parts[s->at] = weight / s->total;
    s->at++;
}

FMN_INLINE void fmn_spread_over_squares(fmn_turn *turn, fmn_spreading *s, int cell) {
    const int x = fmn_cell_x(cell), y = fmn_cell_y(cell);
    const int left = -fmn_reach_back(x, WIDTH, s->radius), right = fmn_reach_on(x, WIDTH, s->radius);
    const int top = -fmn_reach_back(y, HEIGHT, s->radius), bottom = fmn_reach_on(y, HEIGHT, s->radius);
    ulong reached = 1UL << -left, middle = 0; /* a bit for each column */
    for (int i = 0; i <= bottom - top; i++) {
        const int dy = i <= bottom ? i : bottom - i, row = fmn_locate_int(y + dy, HEIGHT, WRAP) * WIDTH;
        if (dy == -1) reached = middle;
        for (int j = 0; j <= right - left; j++) {
            const int dx = j <= right ? j : right - j, place = row + fmn_locate_int(x + dx, WIDTH, WRAP);
            const ulong own = 1UL << (dx - left), inner = dx > 0 ? own >> 1 : dx < 0 ? own << 1 : 0;
            reached = reached & (own | inner) && !fmn_is_rock(turn, place) ? reached | own : reached & ~own;
            if (reached & own) fmn_spread_to(turn, s, place, max(abs(dx), abs(dy)));
        }
        if (dy == 0) middle = reached;
    }
}

FMN_INLINE int fmn_reach_towards(bool back, int at, int size, double radius) {
    return back ? fmn_reach_back(at, size, radius) : fmn_reach_on(at, size, radius);
}

FMN_INLINE void fmn_spread_over_octant(fmn_turn *turn, fmn_spreading *s, int cell, int octant) {
    const int back_x = octant & 1, back_y = octant >> 1 & 1, back_z = octant >> 2;
    const int wide = fmn_reach_towards(back_x, fmn_cell_x(cell), WIDTH, s->radius);
    const int high = fmn_reach_towards(back_y, fmn_cell_y(cell), HEIGHT, s->radius);
    const int deep = fmn_reach_towards(back_z, fmn_cell_z(cell), DEPTH, s->radius);
    uint reached[32]; /* a bit for each column */
    for (int k = 0; k <= deep; k++) {
        for (int j = 0; j <= high; j++) {
            const uint adjoining = (k ? reached[j] : !j) | (j ? reached[j - 1] : 0);
            uint row = 0;
            for (int i = 0; i <= wide; i++) {
                const int place = fmn_floor_beside(turn, cell, back_x ? -i : i, back_y ? -j : j, back_z ? -k : k);
                if (place < 0 || !((adjoining | row << 1) >> i & 1)) continue;
                row |= 1U << i;
                if (i >= back_x && j >= back_y && k >= back_z) fmn_spread_to(turn, s, place, max(i, max(j, k)));
            }
            reached[j] = row;
        }
    }
}

FMN_INLINE void fmn_spread_over_sextant(fmn_turn *turn, fmn_spreading *s, int cell, int sextant) {
    const int reach = (int)s->radius, odd = fmn_cell_y(cell) & 1, next = (sextant + 1) % 6;
    const int first_dy = FMN_HEX_DY[sextant], next_dy = FMN_HEX_DY[next];
    const int first_halves = 2 * FMN_HEX_DX[sextant] + (first_dy & 1),
              next_halves = 2 * FMN_HEX_DX[next] + (next_dy & 1);
    uint adjoining = 1; /* a bit for each number of steps in the first direction */
    for (int b = 0; b < reach; b++) {
        uint row = 0;
        for (int a = 0; a + b <= reach; a++) {
            const int halves = a * first_halves + b * next_halves, dy = a * first_dy + b * next_dy;
            const int place = fmn_floor_beside(turn, cell, (halves + odd - ((odd + dy) & 1)) / 2, dy, 0);
            if (place < 0 || !((adjoining | row << 1) >> a & 1)) continue;
            row |= 1U << a;
            const bool shortest = !WRAP || (2 * dy > -HEIGHT && 2 * dy <= HEIGHT && halves > -WIDTH && halves <= WIDTH);
            if (a && shortest) fmn_spread_to(turn, s, place, a + b);
        }
        adjoining = row;
    }
}

FMN_INLINE void fmn_spread(fmn_turn *turn, fmn_spreading *s, int cell) {
    if (HEXAGONS) {
        fmn_spread_to(turn, s, cell, 0);
        for (int sextant = 0; sextant < 6; sextant++) fmn_spread_over_sextant(turn, s, cell, sextant);
    } else if (DEEP) {
        for (int octant = 0; octant < 8; octant++) fmn_spread_over_octant(turn, s, cell, octant);
    } else {
        fmn_spread_over_squares(turn, s, cell);
    }
}
