import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** The Lean 4 extension adds these folders to PATH too, but only after our server has started. */
export function searchPath(): string[] {
  const extra = vscode.workspace.getConfiguration("lean4").get<string[]>("envPathExtensions") ?? [];
  const elan = path.join(process.env.ELAN_HOME ?? path.join(os.homedir(), ".elan"), "bin");
  return [...extra, elan, ...(process.env.PATH ?? "").split(path.delimiter)].filter(Boolean);
}

/** By name as well as by language, since only the Lean 4 extension declares the language. */
export const LEAN_DOCUMENTS = [
  { scheme: "file", pattern: "**/*.lean" },
  ...["file", "untitled"].flatMap((scheme) =>
    ["lean4", "lean"].map((language) => ({ scheme, language })),
  ),
];

/** The server only checks reasoning in these, so opening one does not start it. */
export const MARKDOWN_DOCUMENTS = ["file", "untitled"].map((scheme) => ({
  scheme,
  language: "markdown",
}));

/** It draws their graph when asked. By name, since LaTeX extensions give them several languages. */
export const LATEX_DOCUMENTS = [{ scheme: "file", pattern: "**/*.tex" }];

export function isLean(document: vscode.TextDocument): boolean {
  return vscode.languages.match(LEAN_DOCUMENTS, document) > 0;
}
