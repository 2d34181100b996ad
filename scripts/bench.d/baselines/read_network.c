/* Prints the CPU milliseconds that igraph takes to read a network with its attributes, or GDAL to go through the
 * features of an OpenStreetMap file. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "formats/gdal_api.h"

#define DECLARE(result, name, parameters) result name parameters;
FMI_GDAL_FUNCTIONS(DECLARE)

enum { VECTOR_DRIVERS = 4, WEIGHTS_IF_PRESENT = 2 };

extern const char igraph_cattribute_table[];
void *igraph_set_attribute_table(const void *table);
int igraph_read_graph_graphml(void *graph, FILE *file, int64_t index);
int igraph_read_graph_gml(void *graph, FILE *file);
int igraph_read_graph_pajek(void *graph, FILE *file);
int igraph_read_graph_ncol(void *graph, FILE *file, const void *known, bool names, int weights, bool directed);
void igraph_destroy(void *graph);

static void read_features(const char *path) {
    void *file = GDALOpenEx(path, VECTOR_DRIVERS, NULL, NULL, NULL);
    for (void *feature; (feature = GDALDatasetGetNextFeature(file, NULL, NULL, NULL, NULL));) OGR_F_Destroy(feature);
    GDALClose(file);
}

static void read_graph(const char *path) {
    int64_t graph[64];
    FILE *file = fopen(path, "r");
    if (!file) return;
    if (strstr(path, ".graphml")) igraph_read_graph_graphml(graph, file, 0);
    if (strstr(path, ".gml")) igraph_read_graph_gml(graph, file);
    if (strstr(path, ".net")) igraph_read_graph_pajek(graph, file);
    if (strstr(path, ".edgelist")) igraph_read_graph_ncol(graph, file, NULL, true, WEIGHTS_IF_PRESENT, true);
    igraph_destroy(graph);
    fclose(file);
}

int main(int count, char **words) {
    if (count != 2) return 2;
    GDALAllRegister();
    igraph_set_attribute_table(igraph_cattribute_table);
    const clock_t start = clock();
    (strstr(words[1], ".osm") ? read_features : read_graph)(words[1]);
    printf("%f\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
