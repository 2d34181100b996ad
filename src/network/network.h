/* The verbs on a whole network, as core.h has the others. `kind` is a link kind. Also read as FFI declarations. */
#ifndef FORMIC_NETWORK_NETWORK_H
#define FORMIC_NETWORK_NETWORK_H

#include "world/core.h"

/* generate.c. These give how many links they have made. The caller has seen that the generator suits the kinds at the
 * ends, and that each number is in its own range. One that must suit the population is checked here. */
int32_t fmi_generate_complete(fm_context *context, fmi_kind *kind);
int32_t fmi_generate_lattice(fm_context *context, fmi_kind *kind, double width, bool wrap);    /* 0 for a square */
int32_t fmi_generate_erdos_renyi(fm_context *context, fmi_kind *kind, double p, double links); /* one is -1 */
int32_t fmi_generate_ring(fm_context *context, fmi_kind *kind, double k);
int32_t fmi_generate_watts_strogatz(fm_context *context, fmi_kind *kind, double k, double p);
int32_t fmi_generate_barabasi_albert(fm_context *context, fmi_kind *kind, double m);
int32_t fmi_generate_configuration(fm_context *context, fmi_kind *kind, const fmi_column *degree);
int32_t fmi_generate_within(fm_context *context, fmi_kind *kind, double radius);

/* components.c. Their number, with the size of the largest in context->second. Each label is NULL, or a column of whole
 * numbers of the kind at that end. */
int32_t fmi_components(fm_context *context, const fmi_kind *kind, const fmi_column *from, const fmi_column *to);

/* clustering.c and routes.c. These give a number that is not below 0, NaN for a mean of none, or FMI_ERROR. */
double fmi_clustering(fm_context *context, const fmi_kind *kind, int32_t slot);
double fmi_mean_clustering(fm_context *context, const fmi_kind *kind);
double fmi_mean_path(fm_context *context, const fmi_kind *kind);

/* routes.c. Each place is a side and a slot, and `weight` may be NULL. It gives how many entities follow the first on
 * the way, with its length in context->second, or FM_NONE. The second gives their slots, until the thread's next call
 * of any verb here. Between two kinds, they alternate. */
int32_t fmi_route(fm_context *context, const fmi_kind *kind, int32_t from_side, int32_t from, int32_t to_side,
                  int32_t to, const fmi_column *weight);
int32_t fmi_route_step(const fm_context *context, int32_t step);

#endif
