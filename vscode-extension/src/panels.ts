// The two panels: what each asks the server, and what its controls do.

import * as vscode from "vscode";
import { LivePanel } from "./panel";
import type { FromPage, Graph, Results } from "./protocol";

export class GraphPanel extends LivePanel<Graph> {
  protected readonly page = "graph";
  protected readonly title = "Problem Graph";
  private full = false;
  private nodes: Graph["nodes"] = {};

  protected async fetch(uri: vscode.Uri): Promise<Graph> {
    const graph = await this.server.execute<Graph>("hamlet.graph", uri, { full: this.full });
    this.nodes = graph.nodes;
    return graph;
  }

  protected async handle(_: vscode.Uri, message: FromPage): Promise<void> {
    if (message.kind === "full") this.full = message.full;
    const place = message.kind === "reveal" && this.nodes[message.node];
    if (!place) return;
    const { uri, range } = (await this.server.connection()).protocol2CodeConverter.asLocation(place);
    await reveal(uri, range);
  }
}

export class ResultsPanel extends LivePanel<Results> {
  protected readonly page = "results";
  protected readonly title = "Results";

  protected fetch(uri: vscode.Uri): Promise<Results> {
    return this.server.execute("hamlet.results", uri);
  }

  protected async handle(uri: vscode.Uri, message: FromPage): Promise<void> {
    if (message.kind === "run" || message.kind === "cancel") await this.server.execute(`hamlet.${message.kind}`, uri);
    if (message.kind !== "insert") return;
    // The edit is fetched anew, because the text may have changed since the page was drawn.
    const advice = (await this.fetch(uri)).advice.find(({ conclusion }) => conclusion === message.conclusion);
    if (!advice) throw new Error(`${message.conclusion} is no longer recommended.`);
    const edit = await (await this.server.connection()).protocol2CodeConverter.asWorkspaceEdit(advice.edit);
    if (await vscode.workspace.applyEdit(edit)) {
      const start = edit.get(uri)[0]?.range.start;
      await reveal(uri, start && new vscode.Range(start, start));
    }
  }
}

/** Shows a place beside the panel and not over it. */
async function reveal(uri: vscode.Uri, selection: vscode.Range | undefined): Promise<void> {
  const editors = vscode.window.visibleTextEditors.filter(({ document }) => document.languageId === "hamlet");
  const editor = editors.find(({ document }) => document.uri.toString() === uri.toString()) ?? editors[0];
  await vscode.window.showTextDocument(uri, { selection, viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One });
}
