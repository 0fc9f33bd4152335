/// <reference lib="dom" />
import type { Click, Content } from "./messages";

import "./webview.css";

declare function acquireVsCodeApi(): { postMessage(click: Click): void };

const extension = acquireVsCodeApi();
const [banner, graph, changes] = ["nav", "main", "pre"].map((tag) =>
  document.body.appendChild(document.createElement(tag)),
) as [HTMLElement, HTMLElement, HTMLElement];

function element(tag: string, text: string, data: Record<string, string>): HTMLElement {
  const made = document.createElement(tag);
  made.textContent = text;
  Object.assign(made.dataset, data);
  return made;
}

function show({ html, style, diff, error }: Content): void {
  const question = [
    element("span", "Lean has checked this blueprint.", {}),
    element("button", "Insert", { action: "answer:insert" }),
    element("button", "Insert and prove", { action: "answer:prove" }),
    element("button", "Discard", { action: "answer:" }),
  ];
  banner.replaceChildren(...(error ? [`Not up to date: ${error}`] : diff ? question : []));
  changes.replaceChildren(
    ...(diff ?? []).map((line) => element("div", line, { sign: line.charAt(0) })),
  );
  const sheet = document.querySelector("style[nonce]");
  if (!error && sheet) {
    sheet.textContent = style ?? "";
    graph.innerHTML = html ?? "";
  }
}

window.addEventListener("message", ({ data }: MessageEvent<Content>) => {
  show(data);
});
document.addEventListener("click", ({ target }) => {
  const data = (target as Element).closest<HTMLElement>("[data-action]")?.dataset;
  if (data?.action) {
    extension.postMessage({ action: data.action, node: Number(data.node ?? -1) });
  }
});
extension.postMessage({ action: "ready", node: -1 });
