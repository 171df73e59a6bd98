import { quote as quoteWhole } from '../../config/wording.js';

const MAX_QUOTED_UNITS = 60;
const EXAMPLE_UNITS = 100;
const MAX_LISTED_TEXTS = 20;
const TICK_MS = 2000;

/** A value that is kept for a message. */
export interface Example {
  line: number;
  text: string;
}

// A slice would keep the whole chunk that it was cut from in memory.
export const exampleOf = (line: number, text: string): Example => ({
  line,
  text: structuredClone(text.slice(0, EXAMPLE_UNITS)),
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

/** Text from the file as it may stand in a message: short, and with no control characters for a terminal to obey. */
export function quote(text: string): string {
  return quoteWhole(text.length > MAX_QUOTED_UNITS ? `${text.slice(0, MAX_QUOTED_UNITS)}…` : text);
}

export function quoteAll(texts: readonly string[]): string {
  const more = texts.length > MAX_LISTED_TEXTS ? `, and ${texts.length - MAX_LISTED_TEXTS} more` : '';
  return texts.slice(0, MAX_LISTED_TEXTS).map(quote).join(', ') + more;
}

/** Passes every notice on, but a count only now and then, so that a small import shows none. */
export class Progress {
  private lastTickAt = Date.now();

  constructor(readonly notice: (message: string) => void) {}

  tick(message: string): void {
    if (Date.now() - this.lastTickAt < TICK_MS) return;
    this.lastTickAt = Date.now();
    this.notice(`${message}…`);
  }
}
