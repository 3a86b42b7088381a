// Finding a program that can be the language server.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

/** A program, and the arguments that make it `hamletc`. */
export interface Launcher {
  command: string;
  args: string[];
}

/** The part of the Python extension's API that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(environment: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

const INSTALL =
  "HAMLET's language server, hamletc, was not found. In a clone of the HAMLET repository, run `pip install .` " +
  "with this project's Python (3.11 or newer), or set hamlet.server.path.";

/** The first launcher that works. Throws an error that tells the user what to do if none does. */
export async function findServer(log: vscode.LogOutputChannel): Promise<Launcher> {
  const setting = vscode.workspace.getConfiguration("hamlet").get("server.path", "").trim();
  for await (const launcher of setting ? [{ command: expand(setting), args: [] }] : candidates()) {
    const name = [launcher.command, ...launcher.args].join(" ");
    try {
      const { stdout } = await promisify(execFile)(launcher.command, [...launcher.args, "--version"], {
        timeout: 60_000,
      });
      if (!stdout.startsWith("hamletc ")) throw new Error("it is another program");
      log.info(`Using ${name} (${stdout.trim()})`);
      return launcher;
    } catch (error) {
      log.info(`Cannot use ${name}: ${(error as Error).message.trim()}`);
    }
  }
  throw new Error(
    setting ? `hamlet.server.path is "${setting}", which is not a working hamletc. Correct it or clear it.` : INSTALL,
  );
}

export async function pythonEnvironments(): Promise<PythonApi["environments"] | undefined> {
  const extension = vscode.extensions.getExtension<PythonApi>("ms-python.python");
  // A Python extension that fails to start must not hide the other places.
  return extension?.activate().then(
    (api) => api?.environments,
    () => undefined,
  );
}

async function* candidates(): AsyncGenerator<Launcher> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const environments = await pythonEnvironments();
  const environment = await environments?.resolveEnvironment(environments.getActiveEnvironmentPath(folders[0]?.uri));
  if (environment?.executable.uri) {
    // Without -P, a file of the workspace that is named like a library would be imported in its place.
    yield { command: environment.executable.uri.fsPath, args: ["-P", "-m", "hamlet_core"] };
  }
  const script = process.platform === "win32" ? "Scripts/hamletc.exe" : "bin/hamletc";
  for (const folder of folders) yield { command: path.join(folder.uri.fsPath, ".venv", script), args: [] };
  yield { command: "hamletc", args: [] };
}

function expand(setting: string): string {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const expanded = setting.replace(/^~(?=[\\/])/, homedir).replaceAll("${workspaceFolder}", () => folder);
  return path.basename(expanded) === expanded ? expanded : path.resolve(folder, expanded);
}
