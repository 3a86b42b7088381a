"""A script: DOT on stdin to a picture on stdout, with the Graphviz that the pygraphviz wheel holds."""

import sys
from math import sqrt

from pygraphviz import AGraph

_PNG_DPI = 144
_MAX_PIXELS = 40_000_000  # a larger picture is scaled down, as they are all held in memory
_MAX_SIDE = 30_000  # in pixels; Cairo takes no more than 32,767


def main(format: str) -> None:
    """Lay the graph out and write it."""
    picture = AGraph(string=sys.stdin.buffer.read().decode())
    if format == "png":
        picture.layout(prog="dot")
        width, height = (float(points) / 72 + 1 for points in picture.graph_attr["bb"].split(",")[2:])
        picture.graph_attr["dpi"] = min(_PNG_DPI, sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
    sys.stdout.buffer.write(picture.draw(format=format, prog="nop2" if picture.has_layout else "dot"))


if __name__ == "__main__":
    main(sys.argv[1])
