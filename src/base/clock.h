#ifndef FORMIC_BASE_CLOCK_H
#define FORMIC_BASE_CLOCK_H

/* Seconds from some fixed moment. */
double fmi_now(void);

#endif
