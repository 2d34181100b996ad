/* An epidemic among walkers, as a model in C. With formic installed:
 *
 *     cc epidemic.c $(pkg-config --cflags --libs formic) -o epidemic && ./epidemic [THREADS]
 */
#include <formic.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 100, PEOPLE = 2000, FIRST_CASES = 10, TICKS = 100 };
enum { PERSON };                 /* the kinds */
enum { HEALTH };                 /* a person's columns */
enum { WELL, INFECTED, IMMUNE }; /* the values of HEALTH */

static void setup(fm_context *context, void *user) {
    (void)user;
    for (int i = 0; i < PEOPLE; i++) {
        double x = fm_uniform(context, 0, SIZE), y = fm_uniform(context, 0, SIZE);
        fm_spawn(context, PERSON, x, y, (double[]){i < FIRST_CASES ? INFECTED : WELL});
    }
}

static void live(fm_context *context, fm_entity self, void *user) {
    (void)user;
    const fm_query cases = {.kind = PERSON, .radius = 2, .filter = true, .column = HEALTH, .value = INFECTED};
    const double health = fm_get(context, self, HEALTH), luck = fm_random(context);
    if (health == WELL && luck < 0.1 * fm_count(context, self, cases)) fm_set(context, self, HEALTH, INFECTED);
    if (health == INFECTED && luck < 0.07) fm_set(context, self, HEALTH, IMMUNE);

    /* C leaves the order of a call's arguments open, so each draw gets a name first. */
    double dx = fm_normal(context, 0, 1), dy = fm_normal(context, 0, 1);
    fm_move(context, self, dx, dy);
}

static void print_row(fm_context *context, void *user) {
    (void)user;
    printf("%" PRId64, fm_tick(context));
    for (int health = WELL; health <= IMMUNE; health++) printf(",%g", fm_total_count(context, PERSON, HEALTH, health));
    puts("");
}

int main(int count, char **words) {
    const char *const names[] = {"well", "infected", "immune", NULL};
    const fm_column_desc health = {.name = "health", .type = FM_ENUM, .names = names};
    const fm_world_desc model = {
        .width = SIZE,
        .height = SIZE,
        .wrap = true,
        .kinds = &(fm_kind_desc){.name = "person", .capacity = PEOPLE, .continuous = true, .columns = {&health, 1}},
        .kind_count = 1,
        .layers = &(fm_layer_desc){.drive = live, .kind = PERSON},
        .layer_count = 1,
        .setup = setup,
        .seed = 1,
        .threads = count > 1 ? (uint32_t)strtoul(words[1], NULL, 10) : 0,
    };

    fm_world *world;
    fm_error error;
    fm_status status = fm_world_create(&model, &world, &error);
    if (!status) puts("tick,well,infected,immune");
    while (!status && fm_world_tick(world) < TICKS) {
        status = fm_world_step(world, 10, &error);
        if (!status) status = fm_world_measure(world, print_row, NULL, &error);
    }
    if (status) fprintf(stderr, "epidemic: %s\n", error.message);
    fm_world_destroy(world);
    return status != FM_OK;
}
