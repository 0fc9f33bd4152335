/** The language models that VS Code provides. The server decides what to ask, and keeps the caps. */
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { askForKey } from "./key";

const PREFIX = "editor:";
const JUSTIFICATION = "sidelemma sends Lean goals to the model, and Lean checks what it answers.";

interface Call {
  model: string;
  messages: { role: "user" | "assistant"; text: string }[];
  mostCharacters: number;
}

type Answer = { text: string; isCut: boolean } | { error: string; code: string };

function nameOf(model: vscode.LanguageModelChat): string {
  return `${model.vendor}/${model.id}`;
}

async function reply(call: Call, token: vscode.CancellationToken): Promise<Answer> {
  const model = (await vscode.lm.selectChatModels()).find((one) => nameOf(one) === call.model);
  if (!model) {
    return { error: "VS Code offers no such model", code: "NotFound" };
  }
  const messages = call.messages.map(({ role, text }) =>
    role === "user"
      ? vscode.LanguageModelChatMessage.User(text)
      : vscode.LanguageModelChatMessage.Assistant(text),
  );
  const response = await model.sendRequest(messages, { justification: JUSTIFICATION }, token);
  let text = "";
  for await (const piece of response.text) {
    text += piece;
    if (text.length > call.mostCharacters || token.isCancellationRequested) {
      return { text: text.slice(0, call.mostCharacters), isCut: true };
    }
  }
  return { text, isCut: false };
}

export function serveModels(client: LanguageClient): void {
  client.onRequest("sidelemma/askModel", async (call: Call, token: vscode.CancellationToken) => {
    const stream = new vscode.CancellationTokenSource();
    const listener = token.onCancellationRequested(() => {
      stream.cancel();
    });
    try {
      return await reply(call, stream.token);
    } catch (error) {
      const code = error instanceof vscode.LanguageModelError ? error.code : "";
      return { error: error instanceof Error ? error.message : String(error), code };
    } finally {
      stream.cancel(); // A reply that was cut would otherwise run on.
      stream.dispose();
      listener.dispose();
    }
  });
}

export async function chooseModel(secrets: vscode.SecretStorage): Promise<void> {
  const settings = vscode.workspace.getConfiguration("sidelemma");
  const choose = (name?: string) => settings.update("model", name, vscode.ConfigurationTarget.Global);
  const isEditors = settings.get<string>("model")?.startsWith(PREFIX);
  const offered = (await vscode.lm.selectChatModels()).map((model) => ({
    label: model.name,
    description: `${model.vendor}, through VS Code`,
    run: async () => {
      await choose(PREFIX + nameOf(model));
      void vscode.window.showInformationMessage("sidelemma: The model is chosen.");
    },
  }));
  const withKey = {
    label: "Claude, with an API key",
    run: async () => {
      if ((await askForKey(secrets)) && isEditors) {
        await choose();
      }
    },
  };
  const none = { label: "Stop using VS Code's model", run: () => choose() };
  const picked = await vscode.window.showQuickPick(
    [...offered, withKey, ...(isEditors ? [none] : [])],
    {
      title: "sidelemma: the model that goes on where the search stops",
      placeHolder: offered.length
        ? "Each call through VS Code counts against your subscription."
        : "VS Code offers no model. Sign in to a provider to see its models here.",
    },
  );
  await picked?.run();
}
