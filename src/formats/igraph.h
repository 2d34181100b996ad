/* Reads GraphML, GML and Pajek with igraph 0.10, which is opened at the first call. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_IGRAPH_H
#define FORMIC_FORMATS_IGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "formic/status.h"

typedef struct fmi_igraph fmi_igraph;

typedef enum fmi_igraph_part { FMI_IGRAPH_WHOLE, FMI_IGRAPH_NODES, FMI_IGRAPH_EDGES } fmi_igraph_part;

/* `reader` is igraph's name for the format. FM_UNAVAILABLE if igraph is missing. After a success, the error's message
 * holds igraph's warnings, a line for each. Any thread may call these. */
fm_status fmi_igraph_read(const char *reader, const char *text, size_t size, fmi_igraph **out, fm_error *error);
void fmi_igraph_free(fmi_igraph *graph);

uint32_t fmi_igraph_count(const fmi_igraph *graph, fmi_igraph_part part);

/* Writes two node numbers for each edge. They are in the file's order only if igraph took the graph as directed. */
void fmi_igraph_ends(const fmi_igraph *graph, uint32_t *ends);

/* The name of an attribute, or NULL after the last. It holds text, numbers or neither. */
const char *fmi_igraph_attribute(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place);
bool fmi_igraph_is_text(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place);
bool fmi_igraph_is_number(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place);

/* "" and NaN stand for no value. The whole graph has only row 0, and only its text can be had. */
const char *fmi_igraph_text(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place, uint32_t row);
double fmi_igraph_number(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place, uint32_t row);

#endif
