import * as vscode from "vscode";

import { registerCommands } from "./commands";
import { isLean } from "./lean";
import { Panel } from "./panel";
import { Server } from "./server";
import { Status } from "./status";

const LAUNCH_SETTINGS = ["sidelemma.server", "lean4.envPathExtensions"];

let stop: (() => Promise<void>) | undefined;

/** VS Code calls this only in a trusted workspace: see `capabilities` in package.json. */
export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("sidelemma", { log: true });
  const status = new Status();
  const panel = new Panel(context);
  const server = new Server(context, log, status, panel);
  stop = () => server.stop();

  const startFor = (document: vscode.TextDocument) => {
    if (isLean(document)) {
      void server.start();
    }
  };
  context.subscriptions.push(
    log,
    status,
    panel,
    ...registerCommands(context, server, log),
    vscode.workspace.onDidOpenTextDocument(startFor),
    context.secrets.onDidChange(() => server.keyChanged()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (LAUNCH_SETTINGS.some((name) => event.affectsConfiguration(name))) {
        await server.restartIfStarted();
      } else if (event.affectsConfiguration("sidelemma")) {
        await server.settingsChanged();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await stop?.();
}
