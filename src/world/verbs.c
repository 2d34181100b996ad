/* The public C verbs: they check handles and permissions, and leave the work to the core. */
#include <math.h>

#include "world/actions.h"

#define REJECT(context, ...) (FMI_RAISE(context, FM_INVALID, __VA_ARGS__) != FMI_ERROR)
#define MODE(mode) (1u << (mode))

static const fm_entity NOBODY = {FM_NONE, 0};
static const unsigned ACTING = MODE(FMI_FULL) | MODE(FMI_SEQUENTIAL) | MODE(FMI_PARALLEL);
static const unsigned LOOKING = ~(MODE(FMI_IDLE) | MODE(FMI_APPLY));

static bool allowed(fm_context *context, unsigned modes, const char *verb) {
    return MODE(context->mode) & modes || REJECT(context, "%s is not allowed in this kind of callback", verb);
}

static fmi_kind *kind_at(fm_context *context, int32_t kind) {
    if ((uint32_t)kind < context->world->kind_count) return &context->world->kinds[kind];
    (void)REJECT(context, "there is no kind %d", kind);
    return NULL;
}

static fmi_kind *kind_of(fm_context *context, fm_entity entity) {
    fmi_kind *kind = kind_at(context, entity.kind);
    if (!kind || (uint32_t)entity.slot < kind->used) return kind;
    (void)REJECT(context, "this entity was kept past its callback; keep its id instead");
    return NULL;
}

static fmi_column *column_at(fm_context *context, const fmi_table *table, int32_t column) {
    if ((uint32_t)column < table->count) return &table->columns[column];
    (void)REJECT(context, "there is no column %d", column);
    return NULL;
}

static bool is_cell(fm_context *context, int32_t cell) {
    return (uint32_t)cell < context->world->space.cells || REJECT(context, "there is no cell %d", cell);
}

static bool fits(fm_context *context, const fmi_column *column, double value) {
    return fmi_fits(column->type, column->low, column->high, value) || fmi_misfit(context, column, value) != FMI_ERROR;
}

static bool same(fm_entity a, fm_entity b) { return a.kind == b.kind && a.slot == b.slot; }

static bool owns(const fm_context *context, fm_entity entity) {
    if (context->mode == FMI_APPLY) return same(entity, context->act.source) || same(entity, context->act.target);
    return context->mode == FMI_FULL ||
           (context->kind && same(entity, (fm_entity){context->kind->number, context->source}));
}

static bool owns_cell(const fm_context *context, int32_t cell) {
    return (context->mode == FMI_CELL_RULE && cell == context->source) ||
           (context->mode == FMI_APPLY && cell == context->act.cell);
}

static fmi_kind *actor(fm_context *context, fm_entity entity) {
    fmi_kind *kind = kind_of(context, entity);
    if (!kind || owns(context, entity)) return kind;
    (void)REJECT(context, "this callback may not change that entity; emit an action");
    return NULL;
}

/* A column as others see it. */
static fmi_column *visible(fm_context *context, const fmi_table *table, int32_t number) {
    fmi_column *column = column_at(context, table, number);
    if (!column || !column->memory || context->mode == FMI_FULL || context->mode == FMI_MEASURE) return column;
    (void)REJECT(context, "%s.%s is memory, which only its owner sees", column->owner, column->name);
    return NULL;
}

static bool take_values(fm_context *context, const fmi_table *table, const double *values) {
    for (uint32_t i = 0; i < table->count; i++) {
        double value = values ? values[i] : 0;
        if (!fits(context, &table->columns[i], value)) return false;
        context->values[i] = fmi_comparable(table->columns[i].type, value);
    }
    return true;
}

void fm_fail(fm_context *context, const char *message) { (void)FMI_RAISE(context, FM_FAILED, "%s", message); }

void fm_stop(fm_context *context) {
    if (allowed(context, ACTING, "fm_stop")) fmi_stop(context);
}

int64_t fm_tick(const fm_context *context) { return context->world->tick; }

int64_t fm_random_int(fm_context *context, int64_t a, int64_t b) {
    double value = fmi_random_between(context, (double)a, (double)b);
    return isnan(value) ? a : (int64_t)value;
}

double fm_uniform(fm_context *context, double a, double b) { return fmi_random_uniform(context, a, b); }
double fm_normal(fm_context *context, double mean, double spread) { return fmi_random_normal(context, mean, spread); }

int32_t fm_random_empty(fm_context *context) {
    return allowed(context, LOOKING, "fm_random_empty") ? fmi_random_empty(context) : FM_NONE;
}

int32_t fm_random_empty_near(fm_context *context, fm_entity self, double radius) {
    const fmi_kind *kind = kind_of(context, self);
    if (!kind || !allowed(context, LOOKING, "fm_random_empty_near")) return FM_NONE;
    int32_t cell = fmi_random_empty_near(context, kind, self.slot, radius, false);
    return cell < 0 ? FM_NONE : cell;
}

double fm_x(fm_context *context, fm_entity entity) {
    const fmi_kind *kind = kind_of(context, entity);
    return kind ? fmi_x(kind, entity.slot) : 0;
}

double fm_y(fm_context *context, fm_entity entity) {
    const fmi_kind *kind = kind_of(context, entity);
    return kind ? fmi_y(kind, entity.slot) : 0;
}

int64_t fm_id(fm_context *context, fm_entity entity) {
    const fmi_kind *kind = kind_of(context, entity);
    return kind ? kind->id[entity.slot] : 0;
}

bool fm_refused(fm_context *context, fm_entity entity) {
    const fmi_kind *kind = kind_of(context, entity);
    return kind && kind->flags[entity.slot] & FMI_REFUSED;
}

double fm_get(fm_context *context, fm_entity entity, int32_t column) {
    const fmi_kind *kind = kind_of(context, entity);
    if (!kind) return 0;
    const bool own = owns(context, entity);
    const fmi_column *c = (own ? column_at : visible)(context, &kind->table, column);
    return c ? fmi_load(own ? c->data : c->seen, c->type, entity.slot) : 0;
}

void fm_set(fm_context *context, fm_entity entity, int32_t column, double value) {
    const fmi_kind *kind = actor(context, entity);
    const fmi_column *c = kind ? column_at(context, &kind->table, column) : NULL;
    if (!c || !fits(context, c, value)) return;
    fmi_store(c->data, c->type, entity.slot, value);
    if (FMI_LOAD(c->mirror.built)) fmi_mirror_write(context, kind, entity.slot, c);
}

fm_entity fm_find(fm_context *context, int64_t id) {
    for (uint32_t kind = 0; kind < context->world->kind_count && allowed(context, LOOKING, "fm_find"); kind++) {
        int32_t slot = fmi_find(&context->world->kinds[kind], (double)id);
        if (slot != FM_NONE) return (fm_entity){(int32_t)kind, slot};
    }
    return NOBODY;
}

fm_entity fm_first(fm_context *context, int32_t kind) { return fm_next(context, (fm_entity){kind, -1}); }

fm_entity fm_next(fm_context *context, fm_entity entity) {
    const fmi_kind *kind = kind_at(context, entity.kind);
    if (!kind || !allowed(context, LOOKING, "fm_next")) return NOBODY;
    for (uint32_t slot = (uint32_t)entity.slot + 1; slot < kind->used; slot++) {
        if (fmi_alive(kind, (int32_t)slot)) return (fm_entity){entity.kind, (int32_t)slot};
    }
    return NOBODY;
}

int32_t fm_cell_at(fm_context *context, double x, double y) { return fmi_cell_at(context->world->space, x, y); }

bool fm_cell_rock(fm_context *context, int32_t cell) {
    return is_cell(context, cell) && context->world->rock && context->world->rock[cell];
}

double fm_cell_get(fm_context *context, int32_t cell, int32_t column) {
    const fmi_column *c = column_at(context, &context->world->cell, column);
    const bool own = owns_cell(context, cell);
    if (!c || !is_cell(context, cell) || !(own || allowed(context, LOOKING, "reading another cell"))) return 0;
    return fmi_load(own ? c->data : c->seen, c->type, cell);
}

double fm_global_get(fm_context *context, int32_t column) {
    const fmi_column *c = column_at(context, &context->world->globals, column);
    return c ? fmi_load(c->data, c->type, 0) : 0;
}

void fm_global_set(fm_context *context, int32_t column, double value) {
    const fmi_column *c = column_at(context, &context->world->globals, column);
    if (c && allowed(context, MODE(FMI_FULL), "fm_global_set") && fits(context, c, value)) {
        fmi_store(c->data, c->type, 0, value);
    }
}

typedef int32_t query_fn(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                         bool manhattan, fmi_column *column, double value);

static uint32_t ask(fm_context *context, query_fn *function, fm_entity self, fm_query query) {
    fmi_kind *from = kind_of(context, self), *kind = kind_at(context, query.kind);
    if (!from || !kind || !allowed(context, LOOKING, "a query")) return 0;
    fmi_column *column = query.filter ? visible(context, &kind->table, query.column) : NULL;
    if (query.filter && !column) return 0;
    int32_t count = function(context, from, self.slot, kind, query.radius, query.manhattan, column, query.value);
    return count < 0 ? 0 : (uint32_t)count;
}

static fm_neighbour found(const fm_context *context, int32_t kind, uint32_t i) {
    fmi_entries list = fmi_found(context);
    return (fm_neighbour){{kind, (int32_t)list.slot[i]}, list.x[i], list.y[i]};
}

uint32_t fm_neighbours(fm_context *context, fm_entity self, fm_query query, fm_neighbour *out, uint32_t room) {
    uint32_t count = ask(context, fmi_neighbours, self, query);
    for (uint32_t i = 0; i < count && i < room; i++) out[i] = found(context, query.kind, i);
    return count;
}

uint32_t fm_count(fm_context *context, fm_entity self, fm_query query) { return ask(context, fmi_count, self, query); }

fm_neighbour fm_nearest(fm_context *context, fm_entity self, fm_query query) {
    return ask(context, fmi_nearest, self, query) ? found(context, query.kind, 0) : (fm_neighbour){.entity = NOBODY};
}

fm_neighbour fm_pick(fm_context *context, fm_entity self, fm_query query) {
    return ask(context, fmi_pick, self, query) ? found(context, query.kind, 0) : (fm_neighbour){.entity = NOBODY};
}

double fm_distance(fm_context *context, fm_entity self, fm_entity other) {
    const fmi_kind *from = kind_of(context, self), *kind = kind_of(context, other);
    return from && kind ? fmi_distance(context->world, from, self.slot, kind, other.slot) : 0;
}

uint32_t fm_cell_count(fm_context *context, int32_t cell, fm_query query) {
    const fmi_column *column = column_at(context, &context->world->cell, query.column);
    if (!column || !is_cell(context, cell) || !allowed(context, LOOKING, "fm_cell_count")) return 0;
    const int32_t width = context->world->space.width;
    int32_t count =
        fmi_cell_count(context, cell % width, cell / width, query.radius, query.manhattan, column, query.value);
    return count < 0 ? 0 : (uint32_t)count;
}

uint32_t fm_population(fm_context *context, int32_t kind) {
    if (kind == FM_NONE) return context->world->space.cells;
    const fmi_kind *k = kind_at(context, kind);
    return k && allowed(context, LOOKING, "fm_population") ? k->live : 0;
}

static double total(fm_context *context, int32_t kind, int32_t column, const double *value) {
    const fmi_kind *k = kind == FM_NONE ? NULL : kind_at(context, kind);
    if ((kind != FM_NONE && !k) || !allowed(context, LOOKING, "a total")) return 0;
    const fmi_column *c = visible(context, k ? &k->table : &context->world->cell, column);
    return !c ? 0 : value ? fmi_total_count(context, k, c, *value) : fmi_total_sum(context, k, c);
}

double fm_total_count(fm_context *context, int32_t kind, int32_t column, double value) {
    return total(context, kind, column, &value);
}

double fm_total_sum(fm_context *context, int32_t kind, int32_t column) { return total(context, kind, column, NULL); }

bool fm_move(fm_context *context, fm_entity self, double dx, double dy) {
    fmi_kind *kind = actor(context, self);
    return kind && fmi_move(context, kind, self.slot, dx, dy) > 0;
}

bool fm_move_to(fm_context *context, fm_entity self, double x, double y) {
    fmi_kind *kind = actor(context, self);
    return kind && fmi_move_to(context, kind, self.slot, x, y) > 0;
}

bool fm_die(fm_context *context, fm_entity self) {
    fmi_kind *kind = actor(context, self);
    return kind && fmi_die(context, kind, self.slot) > 0;
}

bool fm_kill(fm_context *context, fm_entity self, fm_entity other) {
    fmi_kind *kind = actor(context, self);
    if (kind && other.kind == FM_NONE) return fmi_refuse(context, kind, self.slot) > 0;
    fmi_kind *other_kind = (context->mode == FMI_APPLY ? actor : kind_of)(context, other);
    return kind && other_kind && fmi_kill(context, kind, self.slot, other_kind, other.slot) > 0;
}

bool fm_spawn(fm_context *context, int32_t kind, double x, double y, const double *values) {
    fmi_kind *young = kind_at(context, kind);
    if (!young || !allowed(context, ACTING, "fm_spawn") || !take_values(context, &young->table, values)) return false;
    if (context->mode == FMI_FULL) return fmi_place(context, young, x, y) > 0;
    return fmi_spawn_at(context, context->kind, context->source, young, x, y) > 0;
}

static const fmi_column *cell_target(fm_context *context, int32_t cell, int32_t column) {
    if (cell != FM_NONE && !is_cell(context, cell)) return NULL;
    if (!(cell != FM_NONE && owns_cell(context, cell)) && !allowed(context, ACTING, "writing that cell")) return NULL;
    return column_at(context, &context->world->cell, column);
}

bool fm_cell_set(fm_context *context, int32_t cell, int32_t column, double value) {
    const fmi_column *c = cell_target(context, cell, column);
    return c && fits(context, c, value) && fmi_cell_set(context, cell, column, value) > 0;
}

bool fm_cell_add(fm_context *context, int32_t cell, int32_t column, double amount) {
    return cell_target(context, cell, column) && fmi_cell_add(context, cell, column, amount) > 0;
}

bool fm_perform(fm_context *context, int32_t action, fm_act act) {
    const fm_world *world = context->world;
    if ((uint32_t)action >= world->action_count) return REJECT(context, "there is no action %d", action);
    const fmi_action_type *type = &world->actions[action];
    fmi_kind *kind = actor(context, act.source);
    if (!kind || !allowed(context, ACTING, "fm_perform") || !take_values(context, &type->args, act.args)) return false;

    int32_t target = act.source.slot;
    if (type->desc.target == FM_TARGET_CELL) {
        target = act.cell;
        if (target != FM_NONE && !is_cell(context, target)) return false;
    } else if (type->desc.target == FM_TARGET_ENTITY) {
        target = act.target.kind == FM_NONE ? FM_NONE : act.target.slot;
        if (target != FM_NONE && (!kind_of(context, act.target) || act.target.kind != type->desc.target_kind)) {
            return REJECT(context, "the target of %s must be a %s", type->desc.name,
                          world->kinds[type->desc.target_kind].name);
        }
    }
    if (target == FM_NONE) return fmi_refuse(context, kind, act.source.slot) > 0;
    if (context->mode == FMI_PARALLEL) return fmi_emit(context, action, target) > 0;
    return fmi_apply(context, action, kind, act.source.slot, target, context->values);
}

static bool is_channel(fm_context *context, int32_t channel) {
    if ((uint32_t)channel >= context->world->field_count) return REJECT(context, "there is no channel %d", channel);
    return allowed(context, LOOKING, "a channel");
}

static fm_vector pair(const fm_context *context, double first) { return (fm_vector){first, context->second}; }

fm_vector fm_sample(fm_context *context, int32_t channel, double x, double y) {
    return is_channel(context, channel) ? pair(context, fmi_channel_sample(context, channel, x, y)) : (fm_vector){0};
}

fm_vector fm_gradient(fm_context *context, int32_t channel, double x, double y) {
    return is_channel(context, channel) ? pair(context, fmi_channel_gradient(context, channel, x, y)) : (fm_vector){0};
}

fm_vector fm_channel_total(fm_context *context, int32_t channel) {
    return is_channel(context, channel) ? pair(context, fmi_channel_total(context, channel)) : (fm_vector){0};
}

bool fm_channel_deposit(fm_context *context, int32_t channel, fm_deposit deposit) {
    if (!is_channel(context, channel) || !allowed(context, ACTING | MODE(FMI_CELL_RULE), "a deposit")) return false;
    double amount_y = context->world->fields[channel].components == 2 ? deposit.amount_y : 0;
    return fmi_deposit(context, channel, deposit.x, deposit.y, deposit.amount, amount_y) > 0;
}
