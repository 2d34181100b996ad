"""Prints the milliseconds that igraph takes to make a network. Usage: generators.py NAME NODES"""

import math
import sys
import time

from igraph import Graph, set_random_number_generator

name, nodes = sys.argv[1], int(sys.argv[2])
side, degrees = math.isqrt(nodes), [2 + 2 * (i % 19) for i in range(nodes)]
MAKERS = {
    "complete": lambda: Graph.Full(nodes),
    "ring": lambda: Graph.Watts_Strogatz(1, nodes, 10, 0),
    "lattice": lambda: Graph.Lattice([side, side], circular=True),
    "erdos_renyi p": lambda: Graph.Erdos_Renyi(nodes, p=20 / nodes),
    "erdos_renyi links": lambda: Graph.Erdos_Renyi(nodes, m=10 * nodes),
    "watts_strogatz": lambda: Graph.Watts_Strogatz(1, nodes, 10, 0.1),
    "barabasi_albert": lambda: Graph.Barabasi(nodes, 10),
    "configuration": lambda: Graph.Degree_Sequence(degrees),  # its quickest method, which leaves loops and repeats
    "within": lambda: Graph.GRG(nodes, math.sqrt(20 / math.pi / nodes), torus=True),
}

set_random_number_generator(None)  # its own, in C, which is much quicker than the one of Python
start = time.process_time()
graph = MAKERS[name]()
print(1000 * (time.process_time() - start), graph.ecount())
