/** The panel for a blueprint and for previews. The server draws; this passes clicks on. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

import type { Click, Content } from "./webview/messages";

/** Lines and columns count from 1, columns in code points. */
interface Place {
  uri: string;
  line: number;
  column: number;
}

interface Graph extends Content {
  reveal: boolean;
}

const COMMANDS: Partial<Record<string, string>> = {
  prove: "sidelemma.proveBlueprint",
  proveAll: "sidelemma.proveBlueprint",
  decompose: "sidelemma.blueprint",
};

export class Panel implements vscode.Disposable {
  private client: LanguageClient | undefined;
  private panel: vscode.WebviewPanel | undefined;
  private graph: Graph | undefined;
  private preview: { content: Content; answer: (choice: string | null) => void } | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {}

  attach(client: LanguageClient): void {
    this.panel?.dispose();
    this.client = client;
    client.onNotification("sidelemma/blueprint", (graph: Graph) => {
      this.graph = graph;
      this.draw(graph.reveal);
    });
    client.onRequest("sidelemma/preview", (content: Content, token: vscode.CancellationToken) =>
      this.ask(content, token),
    );
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async ask(content: Content, token: vscode.CancellationToken): Promise<string | null> {
    this.preview?.answer(null);
    const choice = await new Promise<string | null>((answer) => {
      this.preview = { content, answer };
      token.onCancellationRequested(() => {
        answer(null);
      });
      this.draw(true);
    });
    if (this.preview?.content === content) {
      this.preview = undefined;
      if (this.graph) {
        this.draw(false);
      } else if (choice === null || choice === content.choices?.at(-1) || !content.html) {
        this.panel?.dispose();
      }
    }
    return choice;
  }

  private draw(reveal: boolean): void {
    const content = this.preview?.content ?? this.graph;
    if (reveal) {
      (this.panel ??= this.open()).reveal(undefined, true);
    }
    if (this.panel && content) {
      const name = content.declaration || "sidelemma";
      this.panel.title = content.choices && !content.html ? name : `Blueprint: ${name}`;
      void this.panel.webview.postMessage(content);
    }
  }

  private open(): vscode.WebviewPanel {
    const dist = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      "sidelemma.blueprint",
      "Blueprint",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [dist] },
    );
    const nonce = randomUUID();
    const asset = (name: string) =>
      panel.webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
    panel.webview.html = `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'">
<link rel="stylesheet" nonce="${nonce}" href="${asset("webview.css")}">
<style nonce="${nonce}"></style>
<body><script nonce="${nonce}" src="${asset("webview.js")}"></script></body>`;
    panel.webview.onDidReceiveMessage((click: Click) => this.follow(click));
    panel.onDidDispose(() => {
      this.preview?.answer(null);
      this.panel = this.graph = undefined;
      if (this.client?.isRunning()) {
        void this.client.sendRequest(ExecuteCommandRequest.type, {
          command: "sidelemma.hideBlueprint",
        });
      }
    });
    return panel;
  }

  private async follow({ action, node }: Click): Promise<void> {
    if (action === "ready") {
      this.draw(false);
    } else if (action.startsWith("answer:")) {
      this.preview?.answer(action.slice("answer:".length));
    } else if (this.client && !this.preview) {
      const place = await this.client.sendRequest<Place | null>("sidelemma/blueprintPlace", {
        node,
      });
      if (!place) {
        return;
      }
      const { document, selection } = await goTo(
        this.client.protocol2CodeConverter.asUri(place.uri),
        place,
      );
      const command = COMMANDS[action];
      if (command) {
        const converter = this.client.code2ProtocolConverter;
        const range = converter.asRange(selection);
        const target = { uri: converter.asUri(document.uri), version: document.version, range };
        await this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [target] });
      }
    }
  }
}

async function goTo(uri: vscode.Uri, { line, column }: Place): Promise<vscode.TextEditor> {
  const document = await vscode.workspace.openTextDocument(uri);
  const { text, lineNumber } = document.lineAt(Math.min(line, document.lineCount) - 1);
  const before = Array.from(text)
    .slice(0, column - 1)
    .join("");
  const position = new vscode.Position(lineNumber, before.length);
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  return vscode.window.showTextDocument(document, {
    viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(position, position),
  });
}
