// The leaderboard and the recommended rules.

import { figure } from "../src/figure";
import type { Advice, Results, Trial } from "../src/protocol";
import { button, element, listen, send } from "./page";

const summary = element("span", "summary");
const action = element("button", "primary");
const adviceSection = element("section", "advice");
const trialSection = element("section", "trials");
document.body.append(element("header", "", action, summary), element("main", "", adviceSection, trialSection));
action.hidden = true;

function adviceItem({ conclusion, evidence, cautions }: Advice): HTMLElement {
  const words = [
    element("code", "", conclusion),
    element("p", "detail", evidence),
    ...cautions.map((caution) => element("p", "detail caution", caution)),
  ];
  return element(
    "li",
    "",
    element("div", "", ...words),
    button("", "Insert", () => send({ kind: "insert", conclusion })),
  );
}

function trialRow(trial: Trial, index: number): HTMLElement {
  const marks = [trial.state, trial.status].filter((word) => word !== "ok" && word !== "accepted");
  if (!trial.eligible && !marks.length) marks.push("cannot win");
  return element(
    "tr",
    "",
    element("td", "number detail", String(index + 1)),
    element("td", "number score", trial.score === null ? "–" : figure(trial.score)),
    element(
      "td",
      "",
      element("code", "", trial.pipeline),
      ...marks.map((word) => element("span", `mark ${word}`, word)),
      Object.assign(element("p", "detail values", trial.description), { title: trial.description }),
    ),
    element("td", "number detail", `${trial.elapsed.toFixed(1)} s`),
  );
}

function leaderboard({ trials, total, running }: Results): HTMLElement[] {
  if (!total)
    return [
      element(
        "p",
        "empty",
        running
          ? "Waiting for the first trial…"
          : "No trials yet. Run AutoML to search the pipelines that your rules allow.",
      ),
    ];
  const heads = ["#", "Score", "Pipeline", "Found at"].map((name) =>
    element("th", name === "Pipeline" ? "" : "number", name),
  );
  return [
    element("h2", "", trials.length < total ? `The best ${trials.length} trials` : "Trials"),
    element(
      "table",
      "",
      element("thead", "", element("tr", "", ...heads)),
      element("tbody", "", ...trials.map(trialRow)),
    ),
  ];
}

/** Leaves an unchanged section alone, so that a refresh takes no click, focus or selection from it. */
function fill(section: HTMLElement, children: HTMLElement[]): void {
  const next = element("section", section.className, ...children);
  if (!next.isEqualNode(section)) section.replaceChildren(...children);
}

listen<Results>((results) => {
  const { metric, running, total, advice } = results;
  action.hidden = false;
  action.textContent = running ? "Cancel" : "Run AutoML";
  action.onclick = () => send({ kind: running ? "cancel" : "run" });
  summary.textContent = total
    ? `${total.toLocaleString("en-US")} trial${total === 1 ? "" : "s"}, scored by ${metric}`
    : "";
  fill(
    adviceSection,
    advice.length ? [element("h2", "", "Recommended rules"), element("ul", "", ...advice.map(adviceItem))] : [],
  );
  fill(trialSection, leaderboard(results));
});
