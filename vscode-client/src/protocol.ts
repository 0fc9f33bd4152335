/** The extension's small additions to the protocol. The panel and the models have their own. */
import * as vscode from "vscode";
import type { ClientCapabilities, LanguageClient, StaticFeature } from "vscode-languageclient/node";

const announcement: StaticFeature = {
  fillClientCapabilities(capabilities: ClientCapabilities) {
    capabilities.experimental = {
      sidelemmaBlueprint: true,
      sidelemmaButtons: true,
      sidelemmaModels: true,
      sidelemmaPick: true,
    };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

interface Question {
  title: string;
  options: string[];
}

export function extendProtocol(client: LanguageClient): void {
  client.registerFeature(announcement);
  client.onRequest(
    "sidelemma/pick",
    async ({ title, options }: Question, token: vscode.CancellationToken) =>
      (await vscode.window.showQuickPick(options, { title }, token)) ?? null,
  );
  client.onNotification("sidelemma/openSetting", ({ name }: { name: string }) => {
    void vscode.commands.executeCommand("workbench.action.openSettings", `@id:${name}`);
  });
  client.onNotification("sidelemma/chooseModel", () => {
    void vscode.commands.executeCommand("sidelemma.chooseModel");
  });
}
