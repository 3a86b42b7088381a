"""Rule files that several of these tests share."""

from pathlib import Path

from hamlet_core.analysis import Options, analyze_source
from hamlet_core.syntax.source import Source

CASES = Path(__file__).parent.parent / "compiler" / "cases"
SPACE = (
    "step(normalization). step(features). step(classification). "
    "operator(normalization, standard). operator(normalization, minmax). operator(features, pca). "
    "operator(classification, dt). operator(classification, knn).\n"
)


def analysed(text, learned="", policy=""):
    """The text as kb.hamlet, with a learned file and a policy where they are given."""
    others = {"learned.hamlet": learned, "policy.hamlet": policy}
    paths = {name.removesuffix(".hamlet"): Path(name) for name, content in others.items() if content}
    return analyze_source(
        Source("kb.hamlet", text),
        Options(**paths),
        reader=lambda path, name: Source(name, others[name], path.resolve()),
    )
