// What the server answers beyond standard LSP (docs/server.md), and what the panels' pages ask for.

import type { Location, WorkspaceEdit } from "vscode-languageclient";

export interface Status {
  uri: string;
  accepted: number;
  undecided: number;
  defeated: number;
  running: boolean;
  best: number | null;
}

export interface Graph {
  dot: string;
  nodes: Record<string, Location>;
}

export interface Trial {
  pipeline: string;
  description: string;
  score: number | null;
  state: string;
  status: string;
  eligible: boolean;
  elapsed: number;
}

export interface Advice {
  conclusion: string;
  evidence: string;
  cautions: string[];
  edit: WorkspaceEdit;
}

export interface Results {
  metric: string;
  running: boolean;
  total: number;
  trials: Trial[];
  advice: Advice[];
}

export type ToPage<Content> = { uri: string; content: Content } | { error: string };

export type FromPage =
  | { kind: "ready" | "run" | "cancel" }
  | { kind: "full"; full: boolean }
  | { kind: "reveal"; node: string }
  | { kind: "insert"; conclusion: string };
