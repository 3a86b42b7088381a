// The language server's life, and the requests that are HAMLET's own.

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeTextDocumentNotification,
  ExecuteCommandRequest,
  LanguageClient,
  State,
} from "vscode-languageclient/node";
import { findServer, type Launcher } from "./discovery";
import type { Status } from "./protocol";

const UNTRUSTED = "HAMLET runs nothing in Restricted Mode. Trust this workspace to check and run its rules.";
const STOPPED = "HAMLET's language server has stopped. Its log says why.";

/** The server's commands that this extension answers itself, in place of the server. */
type Overrides = Record<string, (uri: vscode.Uri) => void>;

export class Server {
  readonly log = vscode.window.createOutputChannel("HAMLET", { log: true });
  /** Why no server is running, in words for the user. */
  problem: string | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly statuses = new Map<string, Status>();
  private client: LanguageClient | undefined;
  private launcher: Launcher | undefined;
  private starting = Promise.resolve();

  constructor(private readonly overrides: Overrides) {}

  status(uri: vscode.Uri): Status | undefined {
    return this.statuses.get(uri.toString());
  }

  /** Looks for the server. One that is running, perhaps with a search, goes on if it is still the right one. */
  ensure(): Promise<void> {
    return (this.starting = this.starting.then(() => this.start()));
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.stop());
    return this.ensure();
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The client ends a server that does not answer, so there is nothing more to do about one.
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }

  async connection(): Promise<LanguageClient> {
    await this.starting;
    if (!this.client || this.problem) throw new Error(this.problem ?? STOPPED);
    return this.client;
  }

  async execute<Result>(command: string, uri: vscode.Uri, ...rest: unknown[]): Promise<Result> {
    const client = await this.connection();
    // A panel can outlive its file's tab, and the server knows only open documents.
    await vscode.workspace.openTextDocument(uri);
    return client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [uri.toString(), ...rest] });
  }

  /** Says why no server is running, and offers the ways out. */
  async offerHelp(): Promise<void> {
    if (!vscode.workspace.isTrusted) return vscode.commands.executeCommand("workbench.trust.manage");
    const actions: Record<string, () => unknown> = {
      "Try Again": () => this.restart(),
      "Open Setting": () => vscode.commands.executeCommand("workbench.action.openSettings", "hamlet.server.path"),
      "Show Log": () => this.log.show(),
    };
    const choice = await vscode.window.showErrorMessage(this.problem ?? STOPPED, ...Object.keys(actions));
    if (choice) actions[choice]?.();
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) return this.reset(UNTRUSTED);
    const found = await findServer(this.log).catch((error: Error) => error);
    if (this.client?.isRunning() && isDeepStrictEqual(found, this.launcher)) return;
    await this.stop();
    if (found instanceof Error) {
      this.reset(found.message);
      return void this.offerHelp();
    }
    this.launcher = found;
    this.client = this.createClient(found);
    // The library tells the user of a failed start.
    await this.client.start().catch(() => this.reset(STOPPED));
  }

  private reset(problem: string | undefined): void {
    this.problem = problem;
    this.statuses.clear();
    this.changed.fire();
  }

  private createClient({ command, args }: Launcher): LanguageClient {
    const client: LanguageClient = new LanguageClient(
      "hamlet",
      "HAMLET",
      { command, args: [...args, "lsp"] },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ language: "hamlet", scheme })),
        initializationOptions: () => ({ ...vscode.workspace.getConfiguration().get<object>("hamlet"), status: true }),
        synchronize: { configurationSection: "hamlet" },
        outputChannel: this.log,
        middleware: {
          // The library holds whole-text changes back for a quarter of a second, far longer than an analysis takes.
          didChange: ({ document }) =>
            client.sendNotification(
              DidChangeTextDocumentNotification.type,
              client.code2ProtocolConverter.asChangeTextDocumentParams(document),
            ),
          executeCommand: (name, args, next) => {
            const override = this.overrides[name];
            return override ? override(vscode.Uri.parse(args[0])) : next(name, args);
          },
        },
      },
    );
    client.onNotification("hamlet/status", (status: Status) => {
      this.statuses.set(vscode.Uri.parse(status.uri).toString(), status);
      this.changed.fire();
    });
    client.onDidChangeState(({ newState }) => {
      if (client === this.client && newState !== State.Running)
        this.reset(newState === State.Starting ? undefined : STOPPED);
    });
    return client;
  }
}
