/** The API key lives in the system's key store, and reaches only the server. */
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

const VARIABLE = "ANTHROPIC_API_KEY";

/** The server needs no restart for it, so its jobs go on. */
export async function sendKey(client: LanguageClient, secrets: vscode.SecretStorage): Promise<void> {
  const key = (await secrets.get(VARIABLE)) ?? null;
  await client.sendNotification("sidelemma/storedKey", { key });
}

/** Whether a key was stored. */
export async function askForKey(secrets: vscode.SecretStorage): Promise<boolean> {
  const answer = await vscode.window.showInputBox({
    title: "sidelemma: Anthropic API key",
    prompt: "With one, a model goes on where search stops, at your cost. Leave this empty to remove the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (answer === undefined) {
    return false;
  }
  const key = answer.trim();
  await (key ? secrets.store(VARIABLE, key) : secrets.delete(VARIABLE));
  void vscode.window.showInformationMessage(`sidelemma: The key is ${key ? "stored" : "removed"}.`);
  return key !== "";
}
