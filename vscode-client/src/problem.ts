import * as vscode from "vscode";

export interface Remedy {
  label: string;
  run: () => Thenable<unknown>;
}

/** Something that the user can put right. The message is fit to show as it is. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly remedies: Remedy[] = [],
  ) {
    super(message);
  }

  async show(): Promise<void> {
    const labels = this.remedies.map((remedy) => remedy.label);
    // A notification would turn `[a](b)` in a path into a link.
    const text = `sidelemma: ${this.message.replaceAll("](", "] (")}`;
    const chosen = await vscode.window.showErrorMessage(text, ...labels);
    await this.remedies.find((remedy) => remedy.label === chosen)?.run();
  }
}

export function runCommand(label: string, command: string, ...args: unknown[]): Remedy {
  return { label, run: () => vscode.commands.executeCommand(command, ...args) };
}

export function openPage(label: string, address: string): Remedy {
  return { label, run: () => vscode.env.openExternal(vscode.Uri.parse(address)) };
}

export const openSettings = runCommand(
  "Open settings",
  "workbench.action.openSettings",
  "sidelemma.server",
);
export const showOutput = runCommand("Show output", "sidelemma.showOutput");
export const tryAgain = runCommand("Try again", "sidelemma.restart");
