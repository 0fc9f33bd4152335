import * as vscode from "vscode";
import type {
  ProgressToken,
  WorkDoneProgressBegin,
  WorkDoneProgressEnd,
  WorkDoneProgressReport,
} from "vscode-languageclient/node";

import { isLean } from "./lean";

type Phase = "starting" | "running" | "stopped";
type Report = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

const LONGEST_TEXT = 80;

/** The status bar item: idle, or the latest job. A click cancels one. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  private readonly jobs = new Map<ProgressToken, { title: string; message?: string }>();
  private readonly listener = vscode.window.onDidChangeActiveTextEditor(() => {
    this.draw();
  });
  private phase: Phase = "stopped";

  constructor() {
    this.item.name = "sidelemma";
  }

  enter(phase: Phase): void {
    this.phase = phase;
    this.jobs.clear();
    this.draw();
  }

  progress(token: ProgressToken, report: Report): void {
    const title = report.kind === "begin" ? report.title : this.jobs.get(token)?.title;
    if (report.kind === "end" || title === undefined) {
      this.jobs.delete(token);
    } else {
      this.jobs.set(token, { title, message: report.message });
    }
    this.draw();
  }

  dispose(): void {
    this.listener.dispose();
    this.item.dispose();
  }

  private look(): [text: string, tooltip: string, command: string] {
    const lines = [...this.jobs.values()].map(({ title, message }) =>
      message ? `${title}: ${message}` : title,
    );
    const latest = lines.at(-1);
    if (latest !== undefined) {
      const text = latest.length > LONGEST_TEXT ? `${latest.slice(0, LONGEST_TEXT)}…` : latest;
      const others = lines.length > 1 ? `(${String(lines.length)} jobs) ` : "";
      const hint = others ? "Click to choose which to cancel." : "Click to cancel.";
      const tooltip = [...lines, hint].join("\n");
      return [`$(loading~spin) ${others}${text} $(close)`, tooltip, "sidelemma.cancelChosenJob"];
    }
    switch (this.phase) {
      case "starting":
        return ["$(loading~spin) sidelemma", "Starting.", "sidelemma.showOutput"];
      case "running":
        return ["$(circle-large-outline) sidelemma", "Idle.", "sidelemma.showCommands"];
      case "stopped":
        return ["$(warning) sidelemma", "Not running. Click to start it.", "sidelemma.restart"];
    }
  }

  private draw(): void {
    [this.item.text, this.item.tooltip, this.item.command] = this.look();
    const document = vscode.window.activeTextEditor?.document;
    if (this.jobs.size > 0 || (document && isLean(document))) {
      this.item.show();
    } else {
      this.item.hide();
    }
  }
}
