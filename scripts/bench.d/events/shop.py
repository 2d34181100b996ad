"""examples/queue.lua in SimPy. Prints the CPU seconds up to a time, and the mean visit. Usage: shop.py TIME"""

import random
import sys
import time

import simpy

visits = [0, 0.0]


def customer(env, server):
    came = env.now
    with server.request() as turn:
        yield turn
        yield env.timeout(random.expovariate(1))
    visits[0] += 1
    visits[1] += env.now - came


def arrivals(env, server):
    while True:
        env.process(customer(env, server))
        yield env.timeout(random.expovariate(0.8))


random.seed(1)
environment = simpy.Environment()
environment.process(arrivals(environment, simpy.Resource(environment)))
start = time.process_time()
environment.run(until=float(sys.argv[1]))
print(time.process_time() - start, visits[1] / visits[0])
