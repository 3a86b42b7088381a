const vscode = require("vscode");

const SETTING = "python.defaultInterpreterPath";

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: (resource) => ({
      path: vscode.workspace.getConfiguration(undefined, resource).get(SETTING),
    }),
    resolveEnvironment: async ({ path }) => (path ? { executable: { uri: vscode.Uri.file(path) } } : undefined),
    onDidChangeActiveEnvironmentPath: (listener, self, disposables) =>
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration(SETTING) && listener(),
        self,
        disposables,
      ),
  },
});
