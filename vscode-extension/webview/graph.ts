// The Problem Graph: the server's DOT, laid out by Graphviz, with pan, zoom and a way back to each rule.

import { instance } from "@viz-js/viz";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Graph } from "../src/protocol";
import { button, element, listen, send } from "./page";

const MARGIN = 12;
const LARGEST_FIT = 1.3;

const graphviz = instance();
const viewport = element("main", "viewport");
const canvas = select(viewport).append("svg");
const drawing = canvas.append("g").attr("class", "drawing");
let shown = { uri: "", dot: "", width: 1, height: 1 };
/** The graph is kept fitted to the panel until the user pans or zooms. */
let fitted = true;

const camera = zoom<SVGSVGElement, unknown>()
  .scaleExtent([0.02, 8])
  .clickDistance(4)
  .on("zoom", ({ transform, sourceEvent }: D3ZoomEvent<SVGSVGElement, unknown>) => {
    drawing.attr("transform", transform.toString());
    if (sourceEvent) fitted = false;
  });
canvas.call(camera).on("dblclick.zoom", null);

function fit(): void {
  fitted = true;
  const { clientWidth, clientHeight } = viewport;
  const scale = Math.min(
    (clientWidth - 2 * MARGIN) / shown.width,
    (clientHeight - 2 * MARGIN) / shown.height,
    LARGEST_FIT,
  );
  if (scale <= 0) return;
  const corner = zoomIdentity.translate(
    (clientWidth - scale * shown.width) / 2,
    (clientHeight - scale * shown.height) / 2,
  );
  camera.transform(canvas, corner.scale(scale));
}

function zoomBy(factor: number): void {
  fitted = false;
  camera.scaleBy(canvas, factor);
}

function linkToRule(node: SVGGElement): void {
  const reveal = () => send({ kind: "reveal", node: node.id });
  node.role = "link";
  node.tabIndex = 0;
  node.onclick = reveal;
  node.onkeydown = ({ key }) => (key === "Enter" ? reveal() : undefined);
}

const full = Object.assign(element("input", ""), { type: "checkbox" });
full.onchange = () => {
  fitted = true;
  send({ kind: "full", full: full.checked });
};
send({ kind: "full", full: false });

document.body.append(
  element(
    "header",
    "",
    Object.assign(
      button("", "−", () => zoomBy(1 / 1.4)),
      { ariaLabel: "Zoom out" },
    ),
    Object.assign(
      button("", "+", () => zoomBy(1.4)),
      { ariaLabel: "Zoom in" },
    ),
    button("", "Fit", fit),
    element("label", "", full, "Full graph"),
  ),
  viewport,
);
new ResizeObserver(() => fitted && fit()).observe(viewport);

listen<Graph>(async ({ dot, nodes }, uri) => {
  const viz = await graphviz;
  if (uri !== shown.uri) fitted = true;
  else if (dot === shown.dot) return;
  const svg = viz.renderSVGElement(dot);
  shown = { uri, dot, width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };
  for (const node of svg.querySelectorAll<SVGGElement>("g.node")) if (Object.hasOwn(nodes, node.id)) linkToRule(node);
  drawing.node()?.replaceChildren(...svg.children);
  if (fitted) fit();
});
