/* What the C that fills a sheet shares with sheet.lua. */
#ifndef FORMIC_FORMATS_SHEET_H
#define FORMIC_FORMATS_SHEET_H

typedef enum fmi_sheet_sort {
    FMI_SHEET_NUMBER,
    FMI_SHEET_TEXT,
    FMI_SHEET_TRUE,
    FMI_SHEET_FALSE,
    FMI_SHEET_MISSING
} fmi_sheet_sort;

#endif
