/* A bar of a round length on the ground, in the lower left corner of what is in sight of a map. Its lettering is
 * strokes, since a page has no font to draw pixels with. */
#include <string.h>

#include "view/raster.h"

enum { LONGEST = 110, SHORTEST = 20, MARGIN = 8, PADDING = 6, LETTER = 8, MOST_LETTERS = 24 }; /* in points */

#define INK 0xffe6e9efU
#define PLATE 0xc00f1217U

/* Each pair of digits is a point's x and y, with the top at 0 and the baseline at 8. A blank lifts the pen. */
static const char *strokes_of(char letter) {
    switch (letter) {
    case '0': return "20304153554738281705031120";
    case '1': return "123038";
    case '2': return "01103041430858";
    case '5': return "40100333445647381807";
    case '.': return "1718";
    case 'k': return "0008 4306 2548";
    case 'm': return "0308 0413233438 3443536468";
    default: return "";
    }
}

static int32_t advance_of(char letter) { return letter == 'm' ? 8 : letter == '.' || letter == ' ' ? 4 : 7; }

static void draw_letter(const fmi_canvas *canvas, char letter, double x, double y, double point) {
    for (const char *at = strokes_of(letter); at[0] && at[2]; at += at[2] == ' ' ? 3 : 2) {
        if (at[2] == ' ') continue;
        fmi_canvas_line(canvas, x + (at[0] - '0') * point, y + (at[1] - '0') * point, x + (at[2] - '0') * point,
                        y + (at[3] - '0') * point, 1.15 * point, INK);
    }
}

/* Writes out `digit` times ten to the `power` metres. */
static void spell(char *text, int32_t digit, int32_t power) {
    const char *unit = power < 3 ? " m" : " km";
    power -= power < 3 ? 0 : 3;
    for (int32_t place = power > 0 ? power : 0; place >= 0 || place >= power; place--) {
        if (place == -1) *text++ = '.';
        *text++ = (char)('0' + (place == power ? digit : 0));
    }
    memcpy(text, unit, strlen(unit) + 1);
}

void fmi_draw_scale_bar(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, fmi_box sheet) {
    const double point = scene->point, room = fmin(LONGEST * point, (canvas->clip.right - canvas->clip.left) / 3.0);
    const double most = room / camera->scale * scene->cell_size;
    if (!(room >= SHORTEST * point && most >= 1e-9 && most < 1e12)) return;
    int32_t power = -9;
    double unit = 1e-9;
    for (; unit * 10 <= most; power++) unit *= 10;
    const int32_t digit = most >= 5 * unit ? 5 : most >= 2 * unit ? 2 : 1;
    const double length = digit * unit / scene->cell_size * camera->scale;
    char text[MOST_LETTERS];
    spell(text, digit, power);

    double width = length + 3 * PADDING * point;
    for (const char *letter = text; *letter; letter++) width += advance_of(*letter) * point;
    const double height = (LETTER + 2 * PADDING) * point, margin = MARGIN * point;
    if (2 * height > canvas->clip.bottom - canvas->clip.top) return;
    const double left = floor(fmax(canvas->clip.left, fmin(sheet.left + margin, canvas->clip.right - margin - width)));
    /* It goes under the map if there is room, where it hides nothing. */
    const bool under = sheet.bottom + 2 * margin + height <= canvas->clip.bottom;
    const double top = floor(fmax(canvas->clip.top, under ? sheet.bottom + margin : sheet.bottom - margin - height));
    fmi_canvas_fill(canvas, left, top, width, height, 4 * point, PLATE);

    const double x = left + PADDING * point, y = top + PADDING * point, thick = fmax(1, floor(point + 0.5));
    fmi_canvas_fill(canvas, x, y + LETTER * point - 2 * thick, length, 2 * thick, 0, INK);
    fmi_canvas_fill(canvas, x, y + point, thick, (LETTER - 1) * point, 0, INK);
    fmi_canvas_fill(canvas, x + length - thick, y + point, thick, (LETTER - 1) * point, 0, INK);
    double at = floor(x + length + PADDING * point) + 0.5;
    for (const char *letter = text; *letter; at += advance_of(*letter++) * point)
        draw_letter(canvas, *letter, at, y - 0.5, point);
}
