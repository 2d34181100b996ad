/* Prints the CPU milliseconds that igraph takes to read a network with its attributes, or GDAL to go through the
 * features of an OpenStreetMap file. */
#include <gdal.h>
#include <igraph.h>
#include <ogr_api.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static void read_features(const char *path) {
    GDALDatasetH file = GDALOpenEx(path, GDAL_OF_VECTOR, NULL, NULL, NULL);
    for (OGRFeatureH feature; (feature = GDALDatasetGetNextFeature(file, NULL, NULL, NULL, NULL));) {
        OGR_F_Destroy(feature);
    }
    GDALClose(file);
}

static void read_graph(const char *path) {
    igraph_t graph;
    FILE *file = fopen(path, "r");
    if (!file) return;
    if (strstr(path, ".graphml")) {
        igraph_read_graph_graphml(&graph, file, 0);
    } else if (strstr(path, ".gml")) {
        igraph_read_graph_gml(&graph, file);
    } else if (strstr(path, ".net")) {
        igraph_read_graph_pajek(&graph, file);
    } else {
        igraph_read_graph_ncol(&graph, file, NULL, true, IGRAPH_ADD_WEIGHTS_IF_PRESENT, true);
    }
    igraph_destroy(&graph);
    fclose(file);
}

int main(int count, char **words) {
    if (count != 2) return 2;
    GDALAllRegister();
    igraph_set_attribute_table(&igraph_cattribute_table);
    const clock_t start = clock();
    (strstr(words[1], ".osm") ? read_features : read_graph)(words[1]);
    printf("%f\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
