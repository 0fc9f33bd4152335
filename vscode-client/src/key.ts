/** The API key lives in the system's key store, and reaches only the server's environment. */
import * as vscode from "vscode";

const VARIABLE = "ANTHROPIC_API_KEY";

/** To store a key here is to choose a model. One that VS Code merely inherits is no such choice. */
export async function keyVariables(secrets: vscode.SecretStorage): Promise<Record<string, string>> {
  const key = await secrets.get(VARIABLE);
  return key ? { [VARIABLE]: key, SIDELEMMA_USE_MODEL: "true" } : {};
}

export async function askForKey(secrets: vscode.SecretStorage): Promise<void> {
  const answer = await vscode.window.showInputBox({
    title: "sidelemma: Anthropic API key",
    prompt: "With one, a model goes on where search stops, at your cost. Leave this empty to remove the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (answer === undefined) {
    return;
  }
  const key = answer.trim();
  await (key ? secrets.store(VARIABLE, key) : secrets.delete(VARIABLE));
  void vscode.window.showInformationMessage(`sidelemma: The key is ${key ? "stored" : "removed"}.`);
}
