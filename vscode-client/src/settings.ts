import * as vscode from "vscode";

const SECTION = "sidelemma";
/**
 * These spend money, send text elsewhere, write files or choose a program, so a cloned project's
 * settings.json has no say in them. VS Code sees to that only for those that package.json declares.
 */
const PERSONAL = new Set(
  [
    ...["useModel", "noModel", "model", "roleModels", "maxCost", "maxCalls", "maxTokens", "prices"],
    ...["agentDocuments", "loogle", "leansearch", "log", "replay", "lean"],
  ].map(plain),
);

/** The server takes `use_model` as well as `useModel`. */
function plain(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}

/**
 * Only what the user has set. VS Code's defaults would otherwise override the project's
 * sidelemma.toml, which ranks below the editor's settings.
 */
export function chosenSettings(scopeUri: string | undefined): Record<string, unknown> {
  const scope = scopeUri ? vscode.Uri.parse(scopeUri) : undefined;
  const section = vscode.workspace.getConfiguration(SECTION, scope);
  const chosen: Record<string, unknown> = {};
  for (const name of Object.keys(section)) {
    const layers = section.inspect(name);
    const value = PERSONAL.has(plain(name))
      ? layers?.globalValue
      : (layers?.workspaceFolderValue ?? layers?.workspaceValue ?? layers?.globalValue);
    if (value !== undefined && name !== "server" && name !== "trace") {
      chosen[name] = value;
    }
  }
  return chosen;
}

/** Changes the setting in the layer that now decides it. */
export async function toggleBackground(): Promise<void> {
  const section = vscode.workspace.getConfiguration(
    SECTION,
    vscode.window.activeTextEditor?.document.uri,
  );
  const layers = section.inspect<boolean>("background");
  const target =
    layers?.workspaceFolderValue !== undefined
      ? vscode.ConfigurationTarget.WorkspaceFolder
      : layers?.workspaceValue !== undefined
        ? vscode.ConfigurationTarget.Workspace
        : vscode.ConfigurationTarget.Global;
  const wanted = !section.get<boolean>("background");
  await section.update("background", wanted, target);
  void vscode.window.showInformationMessage(
    `sidelemma: Background proving is ${wanted ? "on" : "off"}.`,
  );
}
