#include "world/paste.h"

#include <float.h>
#include <math.h>

#include "world/gaps.h"
#include "world/internal.h"

static const double FAINTEST = 1e-20;

/* The cell of the raster's north-west corner, or FMI_ERROR. */
static int32_t find_corner(fm_context *context, const fmi_raster *raster, double x, double y, double z, bool fills) {
    const fmi_space space = context->world->space;
    const int32_t width = raster->width, height = raster->height;
    if (fills) {
        if (width == space.width && (int64_t)width * height == space.cells) return 0;
        return FMI_RAISE(context, FM_INVALID,
                         "the space has a depth, so a grid of %d by %d cells needs x, y and z; only one of %d by %d, "
                         "with the planes one below another, fills the whole space",
                         width, height, space.width, space.height * space.depth);
    }
    if (!fmi_finite(x) || !fmi_finite(y) || !fmi_finite(z)) return fmi_bad_point(context, x, y, z);
    const int32_t corner = space.depth ? fmi_cube_at(space, x, y, z) : fmi_cell_at(space, x, y);
    const double left = space.wrap ? 0 : floor(x), top = space.wrap ? 0 : floor(y);
    if (corner != FM_NONE && left + width <= space.width && top + height <= space.height) return corner;
    if (space.depth) {
        return FMI_RAISE(context, FM_INVALID,
                         "a grid of %d by %d cells at %s, %s, %s does not fit the space of %d by %d by %d", width,
                         height, FMI_SHOWN(x), FMI_SHOWN(y), FMI_SHOWN(z), space.width, space.height, space.depth);
    }
    return FMI_RAISE(context, FM_INVALID, "a grid of %d by %d cells at %s, %s does not fit the space of %d by %d",
                     width, height, FMI_SHOWN(x), FMI_SHOWN(y), space.width, space.height);
}

static int32_t write_field(fm_context *context, const fmi_column *column, int32_t cell, double value) {
    if (column->type == FM_BOOL) value = value != 0;
    if (!fmi_column_fits(column, value)) return fmi_misfit(context, column, value);
    fmi_store(column->data, column->type, cell, value);
    return 0;
}

static int32_t write_channel(fm_context *context, int32_t channel, int32_t cell, double value) {
    const fm_world *world = context->world;
    if (fabs(value) > FLT_MAX) {
        return FMI_RAISE(context, FM_INVALID, "%s does not fit the channel \"%s\", which holds numbers up to 3.4e38",
                         FMI_SHOWN(value), world->channels[channel].name);
    }
    const bool is_void = fabs(value) < FAINTEST || (world->rock && world->rock[cell]);
    world->fields[channel].values[cell] = is_void ? 0 : (float)value;
    return 0;
}

int32_t fmi_paste(fm_context *context, const fmi_raster *raster, const fmi_column *column, int32_t channel, double x,
                  double y, double z, bool fills) {
    fm_world *world = context->world;
    const fmi_space space = world->space;
    const int32_t corner = find_corner(context, raster, x, y, z, fills);
    if (corner < 0 || (!column && fmi_channels_fetch(world, &context->error))) return FMI_ERROR;
    const char *layer = column ? column->name : world->channels[channel].name;
    fmi_gaps *gaps = raster->marks ? fmi_gaps_of(&world->gaps, layer, space.cells) : NULL;
    if (raster->marks && !gaps) return FMI_RAISE(context, FM_MEMORY, "there is no memory to paste a grid");
    const int32_t rows = fills ? raster->height : space.height, left = corner % space.width;
    const int32_t top = corner / space.width % rows, plane = corner - top * space.width - left;
    for (int32_t row = 0; row < raster->height; row++) {
        const int32_t first = plane + (top + row) % rows * space.width;
        for (int32_t at = 0; at < raster->width; at++) {
            const double value = fmi_load(raster->values, raster->type, row * raster->width + at);
            const bool is_gap = value != value || value == raster->gap;
            const int32_t cell = first + left + at - (left + at < space.width ? 0 : space.width);
            const int mark = raster->marks & (is_gap ? FMI_GAP_MARK : FMI_DATA_MARK);
            if (gaps) gaps->marks[cell / 4] |= (uint8_t)(mark << cell % 4 * 2);
            if (is_gap) continue;
            if (column ? write_field(context, column, cell, value) : write_channel(context, channel, cell, value))
                return FMI_ERROR;
        }
    }
    return !column && fmi_channels_upload(world, &context->error) ? FMI_ERROR : 0;
}
