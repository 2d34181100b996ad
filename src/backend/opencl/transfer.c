/* Copies an array to the side where it is stale, and notes which side has changed it. */
#include "backend/opencl/resident.h"

uint32_t fmi_rows_of(const fmi_resident *r, const fmi_array *array) {
    return array->kind ? array->kind->used : r->world->space.cells;
}

static bool is_position(const fmi_resident *r, const fmi_array *array) {
    const fmi_array *built_in = array->kind ? r->kinds[array->kind->number].built_in : NULL;
    return built_in &&
           (array == built_in + FMI_X_COLUMN || array == built_in + FMI_Y_COLUMN || array == built_in + FMI_Z_COLUMN);
}

void fmi_send(fmi_resident *r, fmi_array *array) {
    const size_t size = (size_t)fmi_rows_of(r, array) * array->column->size;
    if (array->on_device || !fmi_tools_sound(&r->tools)) return;
    array->on_device =
        !size || !fmi_gpu_write(r->tools.gpu, array->data, 0, array->column->data, size, &r->tools.failure);
}

void fmi_fetch(fmi_resident *r, fmi_array *array) {
    const size_t size = (size_t)fmi_rows_of(r, array) * array->column->size;
    if (array->on_cpu || !fmi_tools_sound(&r->tools)) return;
    array->on_cpu = !size || !fmi_gpu_read(r->tools.gpu, array->data, 0, array->column->data, size, &r->tools.failure);
}

/* What the CPU derived from the array is dropped too, and built again if it is asked for. */
void fmi_changed_on_device(fmi_resident *r, fmi_array *array) {
    array->on_device = true;
    array->on_cpu = false;
    if (array == r->blocked) r->world->vacancies.built = 0;
    if (array->kind) fmi_mirrors_reset(array->kind);
    if (is_position(r, array)) array->kind->index.valid = r->kinds[array->kind->number].indexed = false;
}

void fmi_changed_on_cpu(fmi_resident *r, fmi_array *array) {
    array->on_cpu = true;
    array->on_device = false;
    if (is_position(r, array)) r->kinds[array->kind->number].indexed = false;
}
