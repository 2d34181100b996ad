/* Adding to a field.
 *
 * A cell at Chebyshev distance d <= radius gets a share in proportion to radius + 1 - d, if a path of floor cells leads
 * to it by side steps that all head away from the centre. So a deposit keeps its mass and never jumps a wall. Among
 * hexagons d counts steps, and each of the path's leads one farther away. */
#ifndef FORMIC_FIELD_DEPOSIT_H
#define FORMIC_FIELD_DEPOSIT_H

#include "field/field.h"

/* FM_INVALID unless all the numbers that the field would read are finite. */
fm_status fmi_deposit_check(const fmi_field *field, const fmi_dose *deposit, fm_error *error);

/* Adds a deposit at once. *landed is false on rock and outside the grid, which is no error. It fails, changing nothing,
 * with FM_INVALID for a number that is not finite and FM_CAPACITY if a cell would pass FMI_FIELD_LIMIT.
 * With radius 0 it touches one cell, so threads may deposit on different cells at once. */
fm_status fmi_field_deposit(fmi_field *field, const fmi_dose *deposit, bool *landed, fm_error *error);

/* The same for a cell, on a plane of squares, if the amounts are small and its whole square is floor within the edges.
 * Otherwise it is false, and changes nothing. */
bool fmi_deposit_in_open(const fmi_field *field, uint32_t x, uint32_t y, double amount, double amount_y);

/* The sum of the weights of such a square. */
double fmi_open_weight(double radius);

typedef void fmi_share_visitor(void *user, size_t index, float share);

/* Tells `visit` what a checked deposit would add to each element of `values`, and returns whether it would land. */
bool fmi_deposit_shares(const fmi_field *field, const fmi_dose *deposit, fmi_share_visitor *visit, void *user);

#endif
