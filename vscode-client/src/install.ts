/** The extension's own Python environment, made on first use from the wheel that it carries. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

import { openPage, openSettings, Problem, showOutput, tryAgain } from "./problem";

type Command = [string, ...string[]];

const KEEP_UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
const IS_RECENT_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))";

/** Python runs in our own folder, so that no file of the workspace can stand in for a module. */
function run([program, ...args]: Command, cwd: string, signal?: AbortSignal) {
  return promisify(execFile)(program, args, { cwd, signal, maxBuffer: 2 ** 26 });
}

function succeeds(command: Command, cwd: string): Promise<boolean> {
  return run(command, cwd).then(
    () => true,
    () => false,
  );
}

function pythonIn(environment: string): string {
  const program = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";
  return path.join(environment, program);
}

async function findPython(cwd: string): Promise<Command> {
  const chosen = vscode.workspace.getConfiguration("sidelemma.server").get<string>("python");
  const names = ["3", "", "3.14", "3.13", "3.12", "3.11"].map((end): Command => [`python${end}`]);
  const candidates: Command[] = chosen ? [[chosen]] : [...names, ["py", "-3"]];
  for (const candidate of candidates) {
    if (await succeeds([...candidate, "-c", IS_RECENT_ENOUGH], cwd)) {
      return candidate;
    }
  }
  throw new Problem(
    chosen
      ? `${chosen} does not run as Python 3.11 or later. Correct the setting sidelemma.server.python.`
      : "Python 3.11 or later was not found. Install it, or name it in the setting sidelemma.server.python.",
    [openPage("Get Python", "https://www.python.org/downloads/"), openSettings, tryAgain],
  );
}

/** Built aside and then renamed, so that another window never sees half of it. */
async function create(target: string, wheel: string, log: vscode.LogOutputChannel): Promise<void> {
  const storage = path.dirname(target);
  const python = await findPython(storage);
  const scratch = await fs.mkdtemp(`${target}-`);
  const steps: [string, Command, string][] = [
    [
      "creating a Python environment",
      [...python, "-m", "venv", scratch],
      "On Debian and Ubuntu, install the package python3-venv.",
    ],
    [
      "installing the server",
      [pythonIn(scratch), "-m", "pip", "install", "--disable-pip-version-check", wheel],
      "Its dependencies come from PyPI, so check the network and pip's proxy settings.",
    ],
  ];
  const display = {
    location: vscode.ProgressLocation.Notification,
    title: "Setting up sidelemma",
    cancellable: true,
  };
  try {
    await vscode.window.withProgress(display, async (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => {
        abort.abort();
      });
      for (const [message, command, remedy] of steps) {
        progress.report({ message });
        log.info(command.join(" "));
        await run(command, storage, abort.signal).catch((error: unknown) => {
          log.error(String(error), (error as { stdout?: string }).stdout ?? "");
          throw abort.signal.aborted
            ? new Problem("Set-up was cancelled.", [tryAgain])
            : new Problem(`Set-up failed while ${message}. ${remedy}`, [showOutput, tryAgain]);
        });
      }
    });
    if (!(await works(target))) {
      await fs.rm(target, { recursive: true, force: true });
      await fs.rename(scratch, target);
    }
  } finally {
    await fs.rm(scratch, { recursive: true, force: true });
  }
}

/** An upgrade of the system's Python can break an environment that once worked. */
function works(environment: string): Promise<boolean> {
  const command: Command = [pythonIn(environment), "-I", "-c", "import sidelemma"];
  return succeeds(command, path.dirname(environment));
}

async function removeUnused(storage: string): Promise<void> {
  for (const name of await fs.readdir(storage)) {
    const folder = path.join(storage, name);
    if (name.startsWith("env-") && (await fs.stat(folder)).mtimeMs < Date.now() - KEEP_UNUSED_MS) {
      await fs.rm(folder, { recursive: true, force: true });
    }
  }
}

export async function bundledServer(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<Command> {
  const bundle = context.asAbsolutePath("dist");
  const name = (await fs.readdir(bundle)).find((file) => file.endsWith(".whl"));
  if (!name) {
    throw new Problem("This build carries no server. Set sidelemma.server.command.", [openSettings]);
  }
  const wheel = path.join(bundle, name);
  const digest = createHash("sha256").update(await fs.readFile(wheel));
  const storage = context.globalStorageUri.fsPath;
  const environment = path.join(storage, `env-${digest.digest("hex").slice(0, 12)}`);
  await fs.mkdir(storage, { recursive: true });
  if (!(await works(environment))) {
    await create(environment, wheel, log);
  }
  await fs.utimes(environment, new Date(), new Date());
  removeUnused(storage).catch((error: unknown) => {
    log.warn(String(error));
  });
  return [pythonIn(environment), "-I", "-m", "sidelemma", "lsp"];
}
