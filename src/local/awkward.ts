import { ServiceError } from './errors.js';

const MAX_REFUSALS_WHILE_LOADING = 2;

/**
 * The seeded random choices of awkward mode. In that mode the server gives unusual answers that the service's
 * documentation allows, such as empty pages, so that tests find the clients that cannot handle them.
 */
export class Awkward {
  private state: number;
  /**
   * By table id. Loading is measured in calls and not in time, so that a seed gives the same answers on a slow machine.
   */
  private readonly refusalsLeft = new Map<number, number>();

  constructor(seed: number) {
    this.state = seed | 0;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** A random integer from 1 to `max`, inclusive. */
  upTo(max: number): number {
    return 1 + Math.floor(this.next() * max);
  }

  pick<Choice>(choices: readonly Choice[]): Choice | undefined {
    return choices[this.upTo(choices.length) - 1];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.upTo(left.length) - 1, 1));
  }

  /** Sometimes returns zero bytes, which the service may send in place of an absent token or continuation key. */
  maybeEmptyBytes(): Buffer | undefined {
    return this.chance(0.1) ? Buffer.alloc(0) : undefined;
  }

  /** The service takes up to a minute to load a new table. */
  startLoading(tableId: number): void {
    this.refusalsLeft.set(tableId, this.upTo(MAX_REFUSALS_WHILE_LOADING));
  }

  /** Refuses the first reads and writes of a new table's rows. */
  checkLoaded(tableId: number): void {
    const left = this.refusalsLeft.get(tableId);
    if (left === undefined) return;
    if (left > 1) this.refusalsLeft.set(tableId, left - 1);
    else this.refusalsLeft.delete(tableId);
    throw this.chance(0.5)
      ? new ServiceError('OTSTableNotReady', 'The table is not ready.')
      : new ServiceError('OTSPartitionUnavailable', 'The partition is not available.');
  }

  // Hashes a counter, so that seeds that are close together give unrelated sequences.
  private next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}

/**
 * Where the service may behave in two ways, decides whether to use the unusual way. Always false outside awkward mode.
 */
export function choosesUnusual(awkward: Awkward | undefined): boolean {
  return awkward?.chance(0.5) ?? false;
}
