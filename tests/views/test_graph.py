import re
from collections import Counter
from random import Random
from xml.etree import ElementTree

import networkx as nx
import pytest

from benchmarks import rule_files
from hamlet_core import analyze
from hamlet_core.errors import LimitError
from hamlet_core.graph.dot import to_dot
from hamlet_core.graph.formats import render
from tests.compiler import theories
from tests.views.rules import CASES, SPACE, analysed

SVG = "{http://www.w3.org/2000/svg}"
OPEN = CASES / "paper-example-7-open.hamlet"


def edges(graph, kind):
    names = {node: data["title"] or data["text"] for node, data in graph.nodes(data=True)}
    return {(names[a], names[b]): data["label"] for a, b, data in graph.edges(data=True) if data["kind"] == kind}


def by_title(graph):
    return {data["title"]: data for _, data in graph.nodes(data=True)}


@pytest.mark.parametrize(
    ("example", "defeated"),
    [(6, {"p3", "p4", "p5"}), (7, {"p3", "p4", "p5", "p6", "p7"}), (8, {"p1", "p3", "p4", "p5", "p6", "p7"})],
)
def test_the_full_graph_is_the_papers_figure(example, defeated):
    graph = analyze(CASES / f"paper-example-{example}.hamlet").graph(full=True)
    statuses = {node: data["status"] for node, data in graph.nodes(data=True) if data["kind"] == "pipeline"}
    assert statuses == {f"p{n}": "defeated" if f"p{n}" in defeated else "accepted" for n in range(1, 11)}
    node = {text: node for node, text in graph.nodes(data="text")}
    c1, lifted = node["forbidden([normalization], dt)"], node.get("mandatory([normalization], dt)")
    assert set(graph[c1]) == {"p3", "p4", "p5", lifted} - {None}
    if lifted:
        assert (graph.nodes[lifted]["title"], graph.nodes[lifted]["status"]) == ("{c2, hc2}", "defeated")
        assert graph.edges[node["mandatory([normalization], classification)"], lifted]["kind"] == "support"
        assert not graph.has_edge(lifted, c1)
        assert set(graph[node["mandatory([normalization], knn)"]]) == {"p6", "p7"}


def test_rules_and_regions():
    graph = analyze(CASES / "paper-example-7.hamlet").graph()
    nodes = by_title(graph)
    assert set(nodes) == {"c1", "c2", "all algorithms", "dt", "knn"}
    assert [nodes["dt"][status] for status in ("accepted", "undecided", "defeated")] == [2, 0, 3]
    assert (nodes["c2"]["note"], nodes["c2"]["span"].text[:2]) == ("defeated for dt", "c2")
    assert edges(graph, "attack") == {
        ("c1", "c2"): "about dt",
        ("c1", "dt"): "defeats 3",
        ("c2", "all algorithms"): "defeats 2",
    }


def test_support_undercuts_and_dormant_rules():
    graph = analyze((CASES / "undercut.hamlet").read_text() + "gaps : missing_values => only([dt]).").graph()
    assert edges(graph, "support") == {("small", "u1"): ""}
    assert edges(graph, "attack") == {("u1", "c1"): "switches off"}
    assert [by_title(graph)[name]["status"] for name in ("c1", "u1", "gaps")] == ["defeated", "accepted", "dormant"]


@pytest.mark.parametrize("text", ["", "lonely."])
def test_a_file_with_no_space(text):
    assert "supports" in analysed(text)._repr_svg_()


def test_shipped_rules_are_folded_unless_something_touches_them():
    nodes = by_title(analyze('use("hamlet:standard").\nraw :=> forbidden([normalization], knn).').graph())
    assert [title for title in nodes if title.startswith("std_")] == ["std_scale"]
    assert "forbids features for dt" in nodes["hamlet:standard"]["lines"]


def grounded(apx):
    arguments = set(re.findall(r"^arg\((\w+)\)\.$", apx, re.MULTILINE))
    attackers = {name: set() for name in arguments}
    for attacker, target in re.findall(r"^att\((\w+),(\w+)\)\.$", apx, re.MULTILINE):
        assert attacker in arguments
        attackers[target].add(attacker)
    accepted, defeated = set(), set()
    while fresh := {name for name in arguments - accepted if attackers[name] <= defeated}:
        accepted |= fresh
        defeated = {name for name in arguments if attackers[name] & accepted}
    return {name: 2 if name in accepted else 0 if name in defeated else 1 for name in arguments}


@pytest.mark.parametrize(("make", "count"), [(theories.propositional, 150), (theories.constrained, 40)])
def test_solving_the_apx_file_gives_the_same_statuses(make, count):
    rng, seen = Random(3), Counter()
    for _ in range(count):
        theory = make(rng)
        analysis = analysed(theory.text(), theory.text(0))
        best = Counter()
        for name, rank in grounded(render(analysis, "apx").decode()).items():
            best[name.split("_")[0]] = max(best[name.split("_")[0]], rank)
        for node, status in analysis.graph(full=True).nodes(data="status"):
            assert ("defeated", "undecided", "accepted")[best[node]] == status, (theory.text(), node)
            seen[status] += 1
        assert to_dot(analysis.graph()).startswith("digraph")
    assert len(seen) == 3


def test_constraints_that_defeat_a_pipeline_only_together():
    analysis = analysed(SPACE + "a :=> forbidden([minmax], dt). b :=> forbidden([standard], dt).")
    assert edges(analysis.graph(full=True), "attack")["{a}", "pipeline([normalization], dt)"] == "together"
    assert grounded(render(analysis, "apx").decode())["p2"] == 0


def test_the_svg_has_ids_classes_and_signs():
    analysis = analyze(OPEN)
    picture = ElementTree.fromstring(analysis._repr_svg_())
    groups = {group.get("id"): group for group in picture.iter(SVG + "g")}
    for node, data in analysis.graph().nodes(data=True):
        assert groups[node].get("class").split() == ["node", data["kind"], data["status"]]
    assert {"?", "c1"} <= {text.text for text in groups["rule1"].iter(SVG + "text")}
    assert "edge attack undecided" in {group.get("class") for group in groups.values()}


@pytest.mark.parametrize("full", [False, True])
def test_rule_text_stays_text(full):
    nasty = [
        r"\\N\\G\\l",
        r"\"];x[label=\"",
        "<script>&amp;&#60;&no;</B>",
        r"end\\",
        "a\x01\x7f\u202e\uffff",
        "é😀",
        "]]>",
    ]
    shown = [*nasty[:4], r"a\u{1}\u{7f}\u{202e}\u{ffff}", *nasty[5:]]
    analysis = analysed(SPACE + "".join(f'r{n} :=> p("{text}").\n' for n, text in enumerate(nasty)))
    picture = ElementTree.fromstring(render(analysis, "svg", full))
    assert {element.tag.removeprefix(SVG) for element in picture.iter()} <= {
        "svg",
        "g",
        "a",
        "title",
        "text",
        "path",
        "polygon",
    }
    assert sum("node" in group.get("class", "") for group in picture.iter(SVG + "g")) == len(analysis.graph(full))
    texts = " ".join(text.text for text in picture.iter(SVG + "text"))
    tooltips = " ".join(link.get("{http://www.w3.org/1999/xlink}title") for link in picture.iter(SVG + "a"))
    graphml = " ".join(text for _, text in nx.parse_graphml(render(analysis, "graphml", full)).nodes(data="text"))
    for text in shown:
        assert all(f'p("{text}")' in where for where in (texts, tooltips, graphml)), text


@pytest.mark.parametrize(
    ("ending", "start"),
    [("dot", b"digraph"), ("png", b"\x89PNG"), ("PDF", b"%PDF"), ("graphml", b"<?xml"), ("apx", b"% ")],
)
def test_each_format_needs_no_system_graphviz(hamletc, tmp_path, monkeypatch, ending, start):
    monkeypatch.setenv("PATH", "")
    out = tmp_path / f"graph.{ending}"
    assert hamletc("graph", OPEN, "-o", out).status == 0
    assert out.read_bytes().startswith(start)


def test_graphml_keeps_places_and_huge_counts():
    analysis = analysed(rule_files.few_orders(30))
    nodes = by_title(nx.parse_graphml(render(analysis, "graphml")))
    assert (nodes["o1"]["file"], nodes["o1"]["line"]) == ("kb.hamlet", 68)
    assert nodes["dt"]["accepted"] == str(analysis.space.counts("dt").accepted)


def test_a_large_file_is_cut_down_and_says_so():
    analysis = analysed(rule_files.many_against_many(600))
    graph = analysis.graph()
    assert graph.graph["omitted"] + sum(kind == "rule" for _, kind in graph.nodes(data="kind")) == 600
    assert graph.number_of_edges() < 300
    assert f"{graph.graph['omitted']} more rules" in to_dot(graph)
    with pytest.raises(LimitError, match="edges"):
        analysis.graph(full=True)


@pytest.mark.parametrize(("steps", "message"), [(5, "a picture holds 600"), (16, "the limit is 10,000")])
def test_full_refuses_and_keeps_the_old_file(hamletc, tmp_path, steps, message):
    rules, out = tmp_path / "kb.hamlet", tmp_path / "graph.svg"
    rules.write_text(rule_files.few_orders(steps))
    out.write_text("old")
    refused = hamletc("graph", rules, "-o", out, "--full")
    assert refused.status == 1 and message in refused.err
    assert out.read_text() == "old"


def test_wrong_calls(hamletc, tmp_path):
    assert hamletc("graph", OPEN, "-o", tmp_path / "graph.gif").status == 2
    missing = hamletc("graph", OPEN, "-o", tmp_path / "nowhere" / "graph.dot")
    assert missing.status == 1 and "graph.dot" in missing.err
    itself = tmp_path / "rules.dot"
    itself.write_text(SPACE)
    assert hamletc("graph", itself, "-o", itself).status == 2
    assert itself.read_text() == SPACE


@pytest.mark.parametrize(
    ("restriction", "region"), [("knn, n_neighbors, [3, 9]", "knn"), ("pca, n_components, [2, 3]", "all algorithms")]
)
def test_a_restriction_points_at_what_it_narrows(restriction, region):
    graph = analyze(f'use("hamlet:paper"). few :=> restrict({restriction}).').graph()
    titles = dict(graph.nodes(data="title"))
    assert [titles[target] for source, target in graph.edges if titles[source] == "few"] == [region]
