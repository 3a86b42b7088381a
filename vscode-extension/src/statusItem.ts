// The status bar's account of the current rule file.

import * as vscode from "vscode";
import { figure } from "./figure";
import type { Status } from "./protocol";

export function showStatus(item: vscode.StatusBarItem, status: Status | undefined, problem: string | undefined): void {
  item.backgroundColor = problem ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  item.command = problem ? "hamlet.server.help" : "hamlet.editor.results";
  if (problem) {
    item.text = vscode.workspace.isTrusted ? "$(warning) HAMLET: no server" : "$(shield) HAMLET: untrusted";
    item.tooltip = problem;
  } else if (status) {
    const count = (word: "accepted" | "undecided" | "defeated") => `${status[word].toLocaleString("en-US")} ${word}`;
    const parts = [count("accepted")];
    if (status.undecided) parts.push(count("undecided"));
    if (status.best !== null) parts.push(`best ${figure(status.best)}`);
    const icon = status.running ? "pulse" : status.undecided || !status.accepted ? "warning" : "check";
    item.text = `$(${icon}) ${parts.join(" · ")}`;
    item.tooltip = `Pipelines: ${count("accepted")}, ${count("undecided")}, ${count("defeated")}. Click for the results.`;
  } else {
    item.text = "HAMLET";
    item.tooltip = "Waiting for the language server";
  }
  item.show();
}
