/* Rewrites GML so that igraph loses none of it. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_GML_H
#define FORMIC_FORMATS_GML_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fmi_gml_survey {
    size_t size;           /* of what was written */
    uint32_t second_graph; /* its line, or 0 */
    uint32_t repeated_key; /* the first line on which a node or an edge has a key again, but not as a list; or 0 */
    bool directed;
    bool has_names; /* an id is no whole number that igraph takes */
} fmi_gml_survey;

/* Keeps the lines. The graph becomes directed, so that an edge's ends keep their order; comments go; a node's
 * `graphics [ x y z ]` become Gx, Gy and Gz; and in strings the byte 1 stands for `&`, since igraph decodes only some
 * entities. A bare word gets quotes, and the values of a key that comes several times in a row become one text. With
 * `by_name`, nodes and edges get ids that mean nothing, and their own as the texts Gid, Gsource and Gtarget. `text`
 * ends in a zero, and `out` has room for six times its size and 32 bytes more.
 */
fmi_gml_survey fmi_gml_prepare(const char *text, bool by_name, char *out);

#endif
