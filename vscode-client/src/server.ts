/** Starting and stopping the language server. */
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  State,
} from "vscode-languageclient/node";

import { bundledServer } from "./install";
import { sendKey } from "./key";
import { LATEX_DOCUMENTS, LEAN_DOCUMENTS, MARKDOWN_DOCUMENTS, searchPath } from "./lean";
import { serveModels } from "./models";
import type { Panel } from "./panel";
import { openSettings, Problem, showOutput } from "./problem";
import { extendProtocol } from "./protocol";
import { chosenSettings } from "./settings";
import type { Status } from "./status";

export class Server {
  private client: Promise<LanguageClient | undefined> | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: Status,
    private readonly panel: Panel,
  ) {}

  /** Tries once: after a failure, only `restart` tries again. */
  start(): Promise<LanguageClient | undefined> {
    return (this.client ??= this.launch());
  }

  restart(): Promise<LanguageClient | undefined> {
    return (this.client = this.stop().then(() => this.launch()));
  }

  /** For a change in how the server is started. One that nobody needed yet stays off. */
  async restartIfStarted(): Promise<void> {
    if (this.client) {
      await this.restart();
    }
  }

  /** The server then asks for the settings again. */
  async settingsChanged(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) {
      await client.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
    }
  }

  async keyChanged(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) {
      await sendKey(client, this.context.secrets);
    }
  }

  async running(): Promise<LanguageClient | undefined> {
    const client = await this.start();
    return client?.isRunning() ? client : this.restart();
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  private async launch(): Promise<LanguageClient | undefined> {
    this.status.enter("starting");
    try {
      const client = await this.createClient();
      client.onDidChangeState(({ newState }) => {
        const phase = newState === State.Starting ? "starting" : "stopped";
        this.status.enter(newState === State.Running ? "running" : phase);
        if (newState === State.Running) {
          void sendKey(client, this.context.secrets); // Also after a crash.
        }
      });
      extendProtocol(client);
      serveModels(client);
      this.panel.attach(client);
      await client.start();
      await sendKey(client, this.context.secrets); // A command may be waiting for the start.
      return client;
    } catch (error) {
      this.status.enter("stopped");
      this.log.error(String(error));
      const remedies = [showOutput, openSettings];
      const unknown = new Problem(`The server did not start: ${String(error)}`, remedies);
      void (error instanceof Problem ? error : unknown).show();
      return undefined;
    }
  }

  private async createClient(): Promise<LanguageClient> {
    const chosen = vscode.workspace.getConfiguration("sidelemma.server").get<string[]>("command");
    const [command = "", ...args] = chosen?.length
      ? chosen
      : await bundledServer(this.context, this.log);
    // On Windows the variable is usually spelt `Path`, and a copy of the environment minds.
    const pathName = Object.keys(process.env).find((name) => /^path$/i.test(name)) ?? "PATH";
    const env = { ...process.env, [pathName]: searchPath().join(path.delimiter) };
    this.log.info(`Starting ${[command, ...args].join(" ")}`);
    return new LanguageClient(
      "sidelemma",
      { command, args, options: { env, cwd: os.homedir() } },
      {
        documentSelector: [...LEAN_DOCUMENTS, ...MARKDOWN_DOCUMENTS, ...LATEX_DOCUMENTS],
        outputChannel: this.log,
        middleware: {
          workspace: {
            configuration: ({ items }) => items.map((item) => chosenSettings(item.scopeUri)),
          },
          handleWorkDoneProgress: (token, report, next) => {
            this.status.progress(token, report);
            if (report.kind === "end") {
              next(token, report); // Our item shows the rest, and can cancel.
            }
          },
        },
      },
    );
  }
}
