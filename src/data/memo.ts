class Failure {
  constructor(readonly error: unknown) {}
}

/** Runs `make` once for each key. Later calls return the same result, or throw the same error. */
export class Memo<Key = object> {
  // Most memos get only one key, and a Map takes several times as much memory as the memo itself.
  private firstKey: Key | undefined = undefined;
  private firstOutcome: unknown = undefined;
  private others: Map<Key, unknown> | undefined = undefined;

  get<T>(key: Key, make: () => T): T {
    let outcome = key === this.firstKey ? this.firstOutcome : this.others?.get(key);
    if (outcome === undefined) {
      try {
        outcome = make();
      } catch (error) {
        outcome = new Failure(error);
      }
      this.set(key, outcome);
    }
    if (outcome instanceof Failure) throw outcome.error;
    return outcome as T;
  }

  private set(key: Key, outcome: unknown): void {
    if (this.firstOutcome === undefined) {
      this.firstKey = key;
      this.firstOutcome = outcome;
    } else this.others = (this.others ?? new Map()).set(key, outcome);
  }
}
