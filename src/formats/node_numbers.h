/* Finds the nodes that a list of edges names. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_NODE_NUMBERS_H
#define FORMIC_FORMATS_NODE_NUMBERS_H

#include <stdint.h>

#include "formats/csv.h"
#include "formats/formats.h"

/* The first two of the sheet's `width` columns are all numbers, or all text. Nodes are numbered from 0: in ascending
 * order if they are numbers, and else as they come. `ends` gets two for each row, and `firsts` a uint32 for each node:
 * the first place in `ends` that has it. */
fm_status fmi_number_nodes(const fmi_csv_sheet *sheet, uint32_t width, uint32_t *ends, fmi_bytes *firsts,
                           fm_error *error);

#endif
