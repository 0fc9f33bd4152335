/** What passes between the extension and the panel's page. */

export interface Content {
  declaration: string;
  /** The server escapes all text in it, and the page's policy lets no script in it run. */
  html?: string;
  style?: string;
  /** Stands above the graph. */
  notice?: string;
  /** These four make a preview. The last choice dismisses it. */
  question?: string;
  choices?: string[];
  sections?: { heading: string; text: string }[];
  diff?: string[];
  /** The last graph stays, with this above it. */
  error?: string;
}

export interface Click {
  action: string;
  node: number;
}
