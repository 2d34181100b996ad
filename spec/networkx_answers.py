"""Reads a list of questions as JSON, and writes what NetworkX answers to each."""

import json
import math
import sys

import networkx as nx


def metrics(nodes, edges, directed, routes):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_weighted_edges_from(edges)
    plain = graph.to_undirected()
    parts = sorted(nx.connected_components(plain), key=min)
    labels = {node: number for number, part in enumerate(parts, 1) for node in part}
    steps = [length for _, row in nx.shortest_path_length(graph) for length in row.values() if length]

    def length(a, b, weight):
        return nx.shortest_path_length(graph, a, b, weight) if nx.has_path(graph, a, b) else -1

    return {
        "components": [len(parts), max(map(len, parts))],
        "labels": [labels[node] for node in nodes],
        "local": [nx.clustering(plain, node) for node in nodes],
        "clustering": nx.average_clustering(plain),
        "mean_path": sum(steps) / len(steps),
        "lengths": [[length(a, b, None), length(a, b, "weight")] for a, b in routes],
    }


def edges(generator, arguments):
    graph = nx.convert_node_labels_to_integers(getattr(nx, generator)(*arguments), 1, "sorted")
    return sorted(sorted(edge) for edge in graph.edges)


def means(generator, arguments, seeds):
    """For each figure, its mean and its standard deviation over some random networks."""
    rows = []
    for seed in range(seeds):
        graph = getattr(nx, generator)(*arguments, seed=seed)
        degrees = [degree for _, degree in graph.degree]
        rows.append([graph.size(), nx.average_clustering(graph), max(degrees), sum(d * d for d in degrees)])
    centres = [sum(column) / seeds for column in zip(*rows)]
    return [[c, math.sqrt(sum((x - c) ** 2 for x in column) / seeds)] for c, column in zip(centres, zip(*rows))]


ANSWERS = {"metrics": metrics, "edges": edges, "means": means}
json.dump([ANSWERS[name](*arguments) for name, *arguments in json.load(sys.stdin)], sys.stdout)
