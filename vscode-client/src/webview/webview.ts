/// <reference lib="dom" />
import type { Click, Content } from "./messages";
import { Zoom, type View } from "./zoom";

import "./webview.css";

/** Where the reader is in a graph. It outlasts a preview, and the page's being hidden. */
interface Place {
  declaration: string;
  view: View;
  scrolled: number;
}

declare function acquireVsCodeApi(): {
  postMessage(click: Click): void;
  getState(): Place | undefined;
  setState(place: Place): void;
};

const ZOOM_STEP = 1.4;
const WHEEL_PIXELS_A_STEP = 100;

const extension = acquireVsCodeApi();
const [banner, texts, graph, changes] = ["nav", "article", "main", "pre"].map((tag) =>
  document.body.appendChild(document.createElement(tag)),
) as [HTMLElement, HTMLElement, HTMLElement, HTMLElement];
let zoom: Zoom | undefined;
/** The declaration whose graph is shown, unless a preview is. */
let followed: string | undefined;

function element(tag: string, text: string, data: Record<string, string> = {}): HTMLElement {
  const made = document.createElement(tag);
  made.textContent = text;
  Object.assign(made.dataset, data);
  return made;
}

function remember(): void {
  if (zoom && followed !== undefined) {
    extension.setState({ declaration: followed, view: zoom.view, scrolled: window.scrollY });
  }
}

function zoomButtons(): HTMLElement {
  const actions = {
    Fit: () => zoom?.fit(),
    "Zoom in": () => zoom?.by(ZOOM_STEP),
    "Zoom out": () => zoom?.by(1 / ZOOM_STEP),
  };
  const row = element("p", "", { role: "zoom" });
  for (const [title, act] of Object.entries(actions)) {
    row.appendChild(element("button", title)).addEventListener("click", () => {
      act();
      remember();
    });
  }
  return row;
}

function drawGraph({ declaration, html, style, choices }: Content): void {
  remember();
  followed = choices ? undefined : declaration;
  const last = extension.getState();
  const place = last?.declaration === followed ? last : undefined;
  const sheet = document.querySelector("style[nonce]");
  if (sheet) {
    sheet.textContent = style ?? "";
  }
  graph.innerHTML = html ?? "";
  const frame = graph.querySelector<HTMLElement>(".picture");
  const picture = frame?.querySelector("svg");
  frame?.before(zoomButtons());
  zoom = frame && picture ? new Zoom(frame, picture, place?.view ?? { left: 0, top: 0 }) : undefined;
  window.scrollTo(0, place?.scrolled ?? 0);
}

function show(content: Content): void {
  const { error, notice, question, choices = [], sections = [], diff = [] } = content;
  const said = error ? `Not up to date: ${error}` : (question ?? notice);
  banner.replaceChildren(
    ...(said ? [element("span", said)] : []),
    ...choices.map((choice) => element("button", choice, { action: `answer:${choice}` })),
  );
  texts.replaceChildren(
    ...sections.flatMap(({ heading, text }) => [element("h2", heading), element("pre", text)]),
  );
  changes.replaceChildren(...diff.map((line) => element("div", line, { sign: line.charAt(0) })));
  if (!error || followed !== content.declaration) {
    drawGraph(content);
  }
}

window.addEventListener("message", ({ data }: MessageEvent<Content>) => {
  show(data);
});
window.addEventListener("resize", () => zoom?.draw());
document.addEventListener("scroll", remember, { capture: true });
graph.addEventListener(
  "wheel",
  (event) => {
    if ((event.ctrlKey || event.metaKey) && (event.target as Element).closest(".picture")) {
      event.preventDefault();
      zoom?.by(ZOOM_STEP ** (-event.deltaY / WHEEL_PIXELS_A_STEP), event);
      remember();
    }
  },
  { passive: false },
);
document.addEventListener("click", ({ target }) => {
  const data = (target as Element).closest<HTMLElement>("[data-action]")?.dataset;
  if (data?.action) {
    extension.postMessage({ action: data.action, node: Number(data.node ?? -1) });
  }
});
extension.postMessage({ action: "ready", node: -1 });
