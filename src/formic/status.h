/* How every part of formic reports failure. */
#ifndef FORMIC_STATUS_H
#define FORMIC_STATUS_H

typedef enum fm_status {
    FM_OK,
    FM_INVALID,     /* an argument or declaration is wrong */
    FM_CAPACITY,    /* a declared capacity or budget was passed */
    FM_MEMORY,      /* the machine or device has too little memory */
    FM_FAILED,      /* a callback reported an error */
    FM_INTERRUPTED, /* the run was interrupted from outside */
    FM_UNAVAILABLE, /* a device, library or compiler is missing or unusable */
    FM_IO           /* a file could not be read or written */
} fm_status;

/* Filled in on failure, untouched on success. Wherever one is asked for, NULL will do. */
typedef struct fm_error {
    fm_status status;
    char message[1020];
} fm_error;

#endif
