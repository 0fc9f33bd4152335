/** What passes between the extension and the blueprint's page. */

export interface Content {
  declaration: string;
  /** The server escapes all text in it, and the page's policy lets no script in it run. */
  html?: string;
  style?: string;
  /** Only a preview has one. */
  diff?: string[];
  /** The last graph stays, with this above it. */
  error?: string;
}

export interface Click {
  action: string;
  node: number;
}
