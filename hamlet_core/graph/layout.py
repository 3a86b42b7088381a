"""A script: DOT on stdin to a picture on stdout, with the Graphviz that the pygraphviz wheel holds."""

import sys

from pygraphviz import AGraph

_PNG_DPI = 144
_PNG_INCHES = 40  # a larger picture is scaled down, as its pixels are all held in memory


def main(format: str) -> None:
    """Lay the graph out and write it."""
    picture = AGraph(string=sys.stdin.buffer.read().decode())
    if format == "png":
        picture.graph_attr.update(dpi=_PNG_DPI, size=_PNG_INCHES)
    sys.stdout.buffer.write(picture.draw(format=format, prog="dot"))


if __name__ == "__main__":
    main(sys.argv[1])
