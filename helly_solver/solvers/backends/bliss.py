"""A program that writes generators of a coloured graph's automorphism group.

Its input is 32-bit integers: the vertex count, the number n of vertices to report, the colours, and the edges. Its
output is n such integers for each generator. It is a separate process because BLISS holds the GIL and cannot be
interrupted, and it imports nothing of this package so that it starts quickly.
"""

import sys
from array import array


def write_generators() -> None:
    sys.modules.update(dict.fromkeys(["matplotlib", "numpy"]))  # type: ignore[arg-type]  # igraph would import them
    import igraph

    integers = array("i", sys.stdin.buffer.read())
    vertex_count, reported_count = integers[:2]
    endpoints = iter(integers[2 + vertex_count :])
    graph = igraph.Graph(vertex_count, zip(endpoints, endpoints, strict=True))
    for generator in graph.automorphism_group(sh="fsm", color=integers[2 : 2 + vertex_count].tolist()):
        sys.stdout.buffer.write(array("i", generator[:reported_count]))


if __name__ == "__main__":
    write_generators()
