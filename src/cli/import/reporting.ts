import { quote as quoteWhole } from '../../config/wording.js';

const MAX_QUOTED_LENGTH = 60;
const MAX_EXAMPLE_LENGTH = 100;
const MAX_LISTED_TEXTS = 20;
const TICK_MS = 2000;

/** A value from the file, kept so that a message can quote it. */
export interface Example {
  line: number;
  text: string;
}

// The text is copied, because a slice of a string keeps the file's whole chunk in memory.
export const exampleOf = (line: number, text: string): Example => ({
  line,
  text: structuredClone(text.slice(0, MAX_EXAMPLE_LENGTH)),
});

/** Something in the file or the options that stops an import. */
export class ImportError extends Error {
  override readonly name: string = 'ImportError';

  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** Quotes text from the file for a message. It shortens the text and escapes terminal control characters. */
export function quote(text: string): string {
  return quoteWhole(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}

export function quoteAll(texts: readonly string[]): string {
  const more = texts.length > MAX_LISTED_TEXTS ? `, and ${texts.length - MAX_LISTED_TEXTS} more` : '';
  return texts.slice(0, MAX_LISTED_TEXTS).map(quote).join(', ') + more;
}

/** Reports every notice at once, but a row count only every few seconds. A small import shows no counts. */
export class Progress {
  private lastTickAt = Date.now();

  constructor(readonly notice: (message: string) => void) {}

  tick(message: string): void {
    if (Date.now() - this.lastTickAt < TICK_MS) return;
    this.lastTickAt = Date.now();
    this.notice(`${message}…`);
  }
}
