// Wires the server, the panels, the status item and the commands together.

import * as vscode from "vscode";
import { pythonEnvironments } from "./discovery";
import { GraphPanel, ResultsPanel } from "./panels";
import { Server } from "./server";
import { showStatus } from "./statusItem";

let server: Server;

export function activate({ extensionUri, subscriptions }: vscode.ExtensionContext): void {
  server = new Server({
    "hamlet.showGraph": (uri) => graph.show(uri),
    "hamlet.showResults": (uri) => results.show(uri),
  });
  const graph = new GraphPanel(extensionUri, server);
  const results = new ResultsPanel(extensionUri, server);
  const item = vscode.window.createStatusBarItem("hamlet.status", vscode.StatusBarAlignment.Left);
  item.name = "HAMLET";

  function currentFile(): vscode.Uri | undefined {
    const document = vscode.window.activeTextEditor?.document;
    return document?.languageId === "hamlet" ? document.uri : (graph.activeFile ?? results.activeFile);
  }

  function updateStatus(): void {
    const uri = currentFile();
    const status = uri && server.status(uri);
    void vscode.commands.executeCommand("setContext", "hamlet.hasFile", uri !== undefined);
    void vscode.commands.executeCommand("setContext", "hamlet.running", status?.running);
    if (uri) showStatus(item, status, server.problem);
    else item.hide();
  }

  function refreshPanels(): void {
    void graph.refresh();
    void results.refresh();
  }

  /** A button in an editor's title passes its file. The palette and key bindings pass none. */
  function fileCommand(name: string, act: (uri: vscode.Uri) => unknown): vscode.Disposable {
    return vscode.commands.registerCommand(name, (given?: unknown) => {
      const uri = given instanceof vscode.Uri && given.scheme !== "webview-panel" ? given : currentFile();
      if (server.problem) return server.offerHelp();
      return uri ? act(uri) : vscode.window.showInformationMessage("Open a .hamlet file first.");
    });
  }

  /** The Python extension can arrive later: it is installed, or enabled once the workspace is trusted. */
  let followsPython = false;
  async function followPython(): Promise<void> {
    const environments = vscode.workspace.isTrusted ? await pythonEnvironments() : undefined;
    if (!environments || followsPython) return;
    followsPython = true;
    subscriptions.push(environments.onDidChangeActiveEnvironmentPath(() => server.ensure()));
    void server.ensure();
  }

  function start(): void {
    void server.ensure();
    void followPython();
  }

  subscriptions.push(
    item,
    server.log,
    fileCommand("hamlet.editor.run", (uri) => server.execute("hamlet.run", uri)),
    fileCommand("hamlet.editor.cancel", (uri) => server.execute("hamlet.cancel", uri)),
    fileCommand("hamlet.editor.graph", (uri) => graph.show(uri)),
    fileCommand("hamlet.editor.results", (uri) => results.show(uri)),
    vscode.commands.registerCommand("hamlet.server.restart", () => server.restart()),
    vscode.commands.registerCommand("hamlet.server.log", () => server.log.show()),
    vscode.commands.registerCommand("hamlet.server.help", () => server.offerHelp()),
    server.onDidChange(updateStatus),
    server.onDidChange(refreshPanels),
    vscode.window.onDidChangeActiveTextEditor(updateStatus),
    vscode.window.tabGroups.onDidChangeTabs(updateStatus),
    vscode.workspace.onDidOpenTextDocument(updateStatus),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("hamlet.server") && server.ensure(),
    ),
    vscode.extensions.onDidChange(followPython),
    vscode.workspace.onDidGrantWorkspaceTrust(start),
  );
  start();
}

export function deactivate(): Promise<void> {
  return server.stop();
}
