/* Points and cells, as in src/space/square.h. Unless the space is DEEP, its DEPTH is 1 and every z is 0. */

#define FMN_AXES (2 + DEEP)

typedef struct fmn_point {
    double x, y, z;
} fmn_point;

FMN_INLINE fmn_point fmn_xyz(double x, double y, double z) {
    const fmn_point point = {x, y, DEEP ? z : 0};
    return point;
}

FMN_INLINE fmn_point fmn_sum(fmn_point a, fmn_point b) { return fmn_xyz(a.x + b.x, a.y + b.y, a.z + b.z); }

/* The arrays of a kind's coordinates. */
typedef struct fmn_points {
    global void *xs, *ys, *zs;
    bool continuous;
} fmn_points;

FMN_INLINE fmn_points fmn_points_of(global void *xs, global void *ys, global void *zs, bool continuous) {
    const fmn_points points = {xs, ys, zs, continuous};
    return points;
}

FMN_INLINE fmn_point fmn_point_of(fmn_points points, uint slot) {
    return fmn_xyz(fmn_coordinate(points.xs, points.continuous, slot),
                   fmn_coordinate(points.ys, points.continuous, slot),
                   DEEP ? fmn_coordinate(points.zs, points.continuous, slot) : 0);
}

FMN_INLINE void fmn_put_along(global void *values, bool continuous, int slot, double at) {
    if (continuous) {
        ((global double *)values)[slot] = at;
    } else {
        ((global int *)values)[slot] = (int)at;
    }
}

FMN_INLINE void fmn_put(fmn_points points, int slot, fmn_point at) {
    fmn_put_along(points.xs, points.continuous, slot, at.x);
    fmn_put_along(points.ys, points.continuous, slot, at.y);
    if (DEEP) fmn_put_along(points.zs, points.continuous, slot, at.z);
}

FMN_INLINE int fmn_cell_index(int x, int y, int z) { return ((DEEP ? z * HEIGHT : 0) + y) * WIDTH + x; }
FMN_INLINE int fmn_cell_x(int cell) { return cell % WIDTH; }
FMN_INLINE int fmn_cell_y(int cell) { return DEEP ? cell / WIDTH % HEIGHT : cell / WIDTH; }
FMN_INLINE int fmn_cell_z(int cell) { return DEEP ? cell / WIDTH / HEIGHT : 0; }

/* Of a point inside the space. */
FMN_INLINE int fmn_cell_under(fmn_point at) { return fmn_cell_index((int)at.x, (int)at.y, (int)at.z); }

/* The cell under a finite point, or -1. */
FMN_INLINE int fmn_cell_at(fmn_point at) {
    const int x = fmn_locate_real(at.x, WIDTH, WRAP), y = fmn_locate_real(at.y, HEIGHT, WRAP);
    const int z = DEEP ? fmn_locate_real(at.z, DEPTH, WRAP) : 0;
    return (x | y | z) < 0 ? -1 : fmn_cell_index(x, y, z);
}

FMN_INLINE bool fmn_inside(fmn_point at) {
    return at.x >= 0 && at.x < WIDTH && at.y >= 0 && at.y < HEIGHT && at.z >= 0 && at.z < DEPTH;
}

FMN_INLINE fmn_point fmn_confine_point(fmn_point at, bool wrap, bool continuous) {
    return fmn_xyz(fmn_confine(at.x, WIDTH, wrap, continuous), fmn_confine(at.y, HEIGHT, wrap, continuous),
                   DEEP ? fmn_confine(at.z, DEPTH, wrap, continuous) : 0);
}
