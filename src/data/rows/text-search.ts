// `includes` is fastest for a few short needles. But it reads the text once for each needle, and a long needle can cost
// the product of both lengths. On a repetitive 2 MB cell, either case would block the process for seconds.
const MAX_NATIVE = { needles: 2, length: 32 };
const ROOT = 0;
const NO_UNIT = -1;

/**
 * Searches texts for several substrings, called needles. The time for a text does not grow with the number of needles.
 */
export class TextSearch {
  private readonly needles: string[] = [];
  private automaton: Automaton | undefined;

  /** Adds a needle and returns its test. Add every needle before calling any test. */
  add(needle: string): (text: string) => boolean {
    const index = this.needles.push(needle) - 1;
    return (text) => {
      if (this.needles.length <= MAX_NATIVE.needles && needle.length <= MAX_NATIVE.length) return text.includes(needle);
      this.automaton ??= new Automaton(this.needles);
      return this.automaton.finds(index, text);
    };
  }
}

/** An Aho-Corasick automaton. Each state is a prefix of a needle, and the states of a needle are numbered in a row. */
class Automaton {
  /** For each state, the UTF-16 code unit that leads to the state with the next number. */
  private readonly onward: Int32Array;
  /** The remaining transitions, by state and code unit. They exist where needles with a common prefix diverge. */
  private readonly branches = new Map<number, Map<number, number>>();
  /** The failure link of each state: its longest proper suffix that is also a state. */
  private readonly fallback: Int32Array;
  /** The final state of each needle. */
  private readonly ends: number[];
  /** For each state, the serial number of the last text that contained its prefix. */
  private readonly seenIn: Int32Array;
  private texts = 0;
  private text: string | undefined;

  constructor(needles: readonly string[]) {
    let states = 1;
    let growing = needles.map((needle, index) => {
      states += needle.length;
      return { needle, index, first: states - needle.length };
    });
    this.onward = new Int32Array(states).fill(NO_UNIT);
    this.fallback = new Int32Array(states);
    this.seenIn = new Int32Array(states);
    this.ends = needles.map(() => ROOT);
    // A failure link points to a shorter prefix, so the states are built breadth first.
    for (let depth = 0; growing.length > 0; depth++) {
      if (growing.some(({ needle }) => needle.length === depth)) {
        growing = growing.filter(({ needle }) => needle.length > depth);
      }
      for (const { needle, index, first } of growing) {
        const [parent, unit] = [this.ends[index] as number, needle.charCodeAt(depth)];
        this.ends[index] = this.childOf(parent, unit) ?? this.addState(first + depth, parent, unit);
      }
    }
  }

  finds(needle: number, text: string): boolean {
    if (text !== this.text) this.read(text);
    // Keeps the newest string object, because comparing a string with itself is instant and comparing equal copies is
    // not.
    this.text = text;
    return this.seenIn[this.ends[needle] as number] === this.texts;
  }

  private read(text: string): void {
    const { seenIn, fallback } = this;
    const number = ++this.texts;
    seenIn[ROOT] = number;
    for (let at = 0, state = ROOT; at < text.length; at++) {
      state = this.advance(state, text.charCodeAt(at));
      for (let ending = state; seenIn[ending] !== number; ending = fallback[ending] as number) seenIn[ending] = number;
    }
  }

  private addState(state: number, parent: number, unit: number): number {
    if (parent !== ROOT) this.fallback[state] = this.advance(this.fallback[parent] as number, unit);
    if (state === parent + 1) this.onward[parent] = unit;
    else this.branches.set(parent, (this.branches.get(parent) ?? new Map()).set(unit, state));
    return state;
  }

  private childOf(state: number, unit: number): number | undefined {
    return this.onward[state] === unit ? state + 1 : this.branches.get(state)?.get(unit);
  }

  private advance(from: number, unit: number): number {
    for (let state = from; ; state = this.fallback[state] as number) {
      const child = this.childOf(state, unit);
      if (child !== undefined || state === ROOT) return child ?? ROOT;
    }
  }
}
