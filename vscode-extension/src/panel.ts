// A webview that keeps showing the server's latest answer about one rule file.

import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";
import type { FromPage, ToPage } from "./protocol";
import type { Server } from "./server";

/** Typing and a running search ask for many refreshes, and the eye needs few. */
const PAUSE_MS = 200;

export abstract class LivePanel<Content> {
  /** The name of the page's script and style sheet. */
  protected abstract readonly page: string;
  protected abstract readonly title: string;
  protected abstract fetch(uri: vscode.Uri): Promise<Content>;
  protected abstract handle(uri: vscode.Uri, message: FromPage): Promise<unknown>;

  private shown: { panel: vscode.WebviewPanel; uri: vscode.Uri } | undefined;
  private stale = false;
  private refreshing = false;

  constructor(
    private readonly root: vscode.Uri,
    protected readonly server: Server,
  ) {}

  /** The file that the panel shows, while it has the focus. */
  get activeFile(): vscode.Uri | undefined {
    return this.shown?.panel.active ? this.shown.uri : undefined;
  }

  show(uri: vscode.Uri): void {
    const panel = this.shown?.panel ?? this.create();
    this.shown = { panel, uri };
    panel.title = `${this.title}: ${path.posix.basename(uri.path)}`;
    panel.reveal(undefined, true);
    void this.refresh();
  }

  /** Keeps one request in flight at most, and none for a hidden panel. */
  async refresh(): Promise<void> {
    this.stale = true;
    if (this.refreshing) return;
    this.refreshing = true;
    while (this.stale && this.shown?.panel.visible) {
      this.stale = false;
      const { uri } = this.shown;
      const message: ToPage<Content> = await this.fetch(uri).then(
        (content) => ({ uri: uri.toString(), content }),
        (error: Error) => ({ error: error.message }),
      );
      void this.shown?.panel.webview.postMessage(message);
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    this.refreshing = false;
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      `hamlet.${this.page}`,
      this.title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        retainContextWhenHidden: true,
        localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(this.root, folder)),
      },
    );
    panel.webview.html = this.html(panel.webview);
    panel.webview.onDidReceiveMessage(async (message: FromPage) => {
      try {
        if (this.shown) await this.handle(this.shown.uri, message);
      } catch (error) {
        void vscode.window.showErrorMessage((error as Error).message);
      }
      void this.refresh();
    });
    panel.onDidChangeViewState(() => this.refresh());
    panel.onDidDispose(() => (this.shown = undefined));
    return panel;
  }

  /** The page holds nothing of the user's. All content arrives in messages and is set as text. */
  private html(webview: vscode.Webview): string {
    const nonce = randomUUID();
    const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.root, name));
    // Graphviz is WebAssembly, which 'wasm-unsafe-eval' allows without allowing eval().
    const policy = `default-src 'none'; base-uri 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`;
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("media/panel.css")}">
          <link rel="stylesheet" href="${file(`media/${this.page}.css`)}">
        </head>
        <body><script nonce="${nonce}" src="${file(`dist/${this.page}.js`)}"></script></body>
      </html>`;
  }
}
