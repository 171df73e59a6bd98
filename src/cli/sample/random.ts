/** A seeded generator (Park and Miller's), so that the sample is the same on every machine. */
export class Random {
  constructor(private state: number) {}

  /** Returns a number between 0 and 1. */
  next(): number {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return this.state / 2_147_483_647;
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** A `skew` above 1 favours the first items. */
  pick<T>(items: readonly T[], skew = 1): T {
    return items[Math.floor(this.next() ** skew * items.length)] as T;
  }
}
