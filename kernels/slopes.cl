/* What reads the cells next to a point: a channel's sample and gradient, and the best step down a field. */

FMN_INLINE bool fmn_is_usable_point(fmn_turn *turn, fmn_point at) {
    return (fmn_finite(at.x) && fmn_finite(at.y) && fmn_finite(at.z)) ||
           fmn_blame_point(turn, FMK_BAD_SAMPLE, 0, at) >= 0;
}

/* The cell at an offset from one, or -1 for rock and past a wall. */
FMN_INLINE int fmn_floor_beside(const fmn_turn *turn, int cell, int dx, int dy, int dz) {
    const int x = fmn_locate_int(fmn_cell_x(cell) + dx, WIDTH, WRAP),
              y = fmn_locate_int(fmn_cell_y(cell) + dy, HEIGHT, WRAP);
    const int z = DEEP ? fmn_locate_int(fmn_cell_z(cell) + dz, DEPTH, WRAP) : 0;
    return (x | y | z) < 0 || fmn_is_rock(turn, fmn_cell_index(x, y, z)) ? -1 : fmn_cell_index(x, y, z);
}

FMN_INLINE double fmn_sample(fmn_turn *turn, global const float *values, bool rally, fmn_point at) {
    if (!fmn_is_usable_point(turn, at)) return FMN_NAN;
    const int cell = fmn_cell_at(at), first = rally ? FMN_AXES * cell : cell;
    turn->second = cell >= 0 && rally ? values[first + 1] : 0;
    turn->third = DEEP && cell >= 0 && rally ? values[first + 2] : 0;
    return cell >= 0 ? values[first] : 0;
}

FMN_INLINE double fmn_beside(const fmn_turn *turn, global const float *values, int cell, int dx, int dy, int dz) {
    const int other = fmn_floor_beside(turn, cell, dx, dy, dz);
    return values[other < 0 ? cell : other];
}

/* As fmi_field_gradient in src/field/field.c. */
FMN_INLINE double fmn_gradient(fmn_turn *turn, global const float *values, bool rally, fmn_point at) {
    if (!fmn_is_usable_point(turn, at)) return FMN_NAN;
    const int cell = fmn_cell_at(at);
    turn->second = turn->third = 0;
    if (rally || cell < 0 || fmn_is_rock(turn, cell)) return 0;
    const double across = fmn_beside(turn, values, cell, 1, 0, 0) - fmn_beside(turn, values, cell, -1, 0, 0);
    const double south = fmn_beside(turn, values, cell, 0, 1, 0), north = fmn_beside(turn, values, cell, 0, -1, 0);
    if (HEXAGONS) {
        const int dx = fmn_cell_y(cell) & 1 ? 1 : -1;
        const double below = fmn_beside(turn, values, cell, dx, 1, 0),
                     above = fmn_beside(turn, values, cell, dx, -1, 0);
        const double straight = south + north, aside = below + above;
        turn->second = (south + below - (north + above)) * 0.28867513459481288225;
        return (across + (dx > 0 ? aside - straight : straight - aside) / 2) / 3;
    }
    turn->second = (south - north) / 2;
    if (DEEP) turn->third = (fmn_beside(turn, values, cell, 0, 0, 1) - fmn_beside(turn, values, cell, 0, 0, -1)) / 2;
    return across / 2;
}

/* As fmi_step_offsets in src/space/steps.h. The first eight lie in a plane, and the ninth is none. */
constant int FMN_DX[] = {1, 0, -1, 0, 1, -1, -1, 1, 0}, FMN_DY[] = {0, 1, 0, -1, 1, 1, -1, -1, 0};
constant int FMN_HEX_DX[] = {1, 0, -1, -1, -1, 0}, FMN_HEX_DY[] = {0, 1, 1, 0, -1, -1};

FMN_INLINE int3 fmn_step_offsets(int y, int direction) {
    if (HEXAGONS) return (int3)(FMN_HEX_DX[direction] + (FMN_HEX_DY[direction] & y & 1), FMN_HEX_DY[direction], 0);
    const int flat = direction < 8 ? direction : direction % 9;
    return (int3)(FMN_DX[flat], FMN_DY[flat], direction < 8 ? 0 : direction < 17 ? 1 : -1);
}

/* Whether all of the square or the cube that a step crosses is floor. */
FMN_INLINE bool fmn_cuts_no_corner(const fmn_turn *turn, int cell, int3 to) {
    const int axes = (to.x & 1) | (to.y & 1) << 1 | (to.z & 1) << 2;
    for (int some = (axes - 1) & axes; some; some = (some - 1) & axes) {
        if (fmn_floor_beside(turn, cell, some & 1 ? to.x : 0, some & 2 ? to.y : 0, some & 4 ? to.z : 0) < 0)
            return false;
    }
    return true;
}

/* As fmi_downhill in src/world/paths.c. `cost_column` is less than 0 if there are no costs. */
FMN_INLINE int fmn_downhill(fmn_turn *turn, global const void *values, int type, global const void *costs,
                            int cost_type, int cost_column, fmn_point at) {
    if (!fmn_is_usable_point(turn, at)) return -1;
    const int cell = fmn_cell_at(at);
    int3 best = 0;
    double least = FMN_INFINITY;
    for (int i = 0; cell >= 0 && i < (HEXAGONS ? 6 : DEEP ? 26 : 8); i++) {
        const int3 to = fmn_step_offsets(fmn_cell_y(cell), i);
        const int next = fmn_floor_beside(turn, cell, to.x, to.y, to.z);
        if (next < 0 || !(HEXAGONS || fmn_cuts_no_corner(turn, cell, to))) continue;
        const double there = fmn_load(values, type, next);
        const bool is_lower = there < fmn_load(values, type, cell);
        const double cost = cost_column >= 0 && is_lower ? fmn_load(costs, cost_type, next) : 1;
        if (!(cost > 0)) return fmn_blame(turn, FMK_BAD_COST, cost_column, next, cost);
        const int axes = HEXAGONS ? 1 : (to.x & 1) + (to.y & 1) + (to.z & 1);
        const double total = there + (axes == 1 ? 1 : axes == 2 ? M_SQRT2 : 1.73205080756887729353) * cost;
        if (is_lower && total < least) {
            least = total;
            best = to;
        }
    }
    return ((best.z + 1) * 3 + best.y + 1) * 3 + best.x + 1;
}
