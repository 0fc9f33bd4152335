/** The palette's commands. Those on Lean text only pass the cursor on to the server's. */
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { askForKey } from "./key";
import { isLean, LATEX_DOCUMENTS, MARKDOWN_DOCUMENTS } from "./lean";
import { chooseModel } from "./models";
import { Problem } from "./problem";
import type { Server } from "./server";
import { toggleBackground } from "./settings";

const PROSE = { Markdown: MARKDOWN_DOCUMENTS, LaTeX: LATEX_DOCUMENTS };

async function atCursor(server: Server, command: string, also?: keyof typeof PROSE): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const isProse = also && editor && vscode.languages.match(PROSE[also], editor.document) > 0;
  if (!editor || !(isLean(editor.document) || isProse)) {
    const kinds = also ? `Lean or ${also}` : "Lean";
    return new Problem(`Put the cursor in a ${kinds} file first.`).show();
  }
  // The first start takes a while, and the cursor may move meanwhile.
  const [selection, version] = [editor.selection, editor.document.version];
  const client = await server.running();
  if (client) {
    const target = {
      uri: client.code2ProtocolConverter.asUri(editor.document.uri),
      version,
      range: client.code2ProtocolConverter.asRange(selection),
    };
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [target] });
  }
}

async function cancel(server: Server, command: string): Promise<void> {
  const client = await server.start();
  await client?.sendRequest(ExecuteCommandRequest.type, { command });
}

async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const content = await readFile(context.asAbsolutePath("media/Example.lean"));
  const copy = vscode.Uri.file(
    vscode.Uri.joinPath(context.globalStorageUri, "Example.lean").fsPath,
  );
  await vscode.workspace.fs.writeFile(copy, content);
  await vscode.window.showTextDocument(copy, { viewColumn: vscode.ViewColumn.Beside });
}

export function registerCommands(
  context: vscode.ExtensionContext,
  server: Server,
  log: vscode.LogOutputChannel,
): vscode.Disposable[] {
  const commands: Record<string, () => unknown> = {
    proveAtCursor: () => atCursor(server, "sidelemma.prove"),
    proveFile: () => atCursor(server, "sidelemma.proveAll"),
    refuteAtCursor: () => atCursor(server, "sidelemma.refute"),
    verifyAtCursor: () => atCursor(server, "sidelemma.verify"),
    shortenAtCursor: () => atCursor(server, "sidelemma.shorten"),
    blueprintAtCursor: () => atCursor(server, "sidelemma.blueprint"),
    extractAtCursor: () => atCursor(server, "sidelemma.extract"),
    showBlueprintAtCursor: () => atCursor(server, "sidelemma.showBlueprint", "LaTeX"),
    proveLemmasAtCursor: () => atCursor(server, "sidelemma.proveBlueprint"),
    buildImportsOfFile: () => atCursor(server, "sidelemma.buildImports"),
    explainAtCursor: () => atCursor(server, "sidelemma.explain"),
    solveSelection: () => atCursor(server, "sidelemma.solve"),
    checkStepsOfSelection: () => atCursor(server, "sidelemma.checkSteps", "Markdown"),
    cancelJobs: () => cancel(server, "sidelemma.cancel"),
    cancelChosenJob: () => cancel(server, "sidelemma.cancelJob"),
    toggleBackground,
    setApiKey: () => askForKey(context.secrets),
    chooseModel: () => chooseModel(context.secrets),
    openExample: () => openExample(context),
    showCommands: () =>
      vscode.commands.executeCommand("workbench.action.quickOpen", ">sidelemma: "),
    showOutput: () => {
      log.show(true);
    },
    restart: async () => {
      await server.restart();
    },
  };
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`sidelemma.${name}`, run),
  );
}
