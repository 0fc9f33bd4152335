import * as vscode from "vscode";

const SECTION = "sidelemma";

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
    const value = layers?.workspaceFolderValue ?? layers?.workspaceValue ?? layers?.globalValue;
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
