class Failure {
  constructor(readonly error: unknown) {}
}

/** Runs `make` once for each key. Later calls return the same result, or throw the same error. */
export class Memo<Key = object> {
  private readonly outcomes = new Map<Key, unknown>();

  get<T>(key: Key, make: () => T): T {
    let outcome = this.outcomes.get(key);
    if (outcome === undefined) {
      try {
        outcome = make();
      } catch (error) {
        outcome = new Failure(error);
      }
      this.outcomes.set(key, outcome);
    }
    if (outcome instanceof Failure) throw outcome.error;
    return outcome as T;
  }
}
