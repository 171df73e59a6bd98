const MAX_SUSPECTS = 1000;

/** A 53-bit hash: two multiplicative hashes side by side. */
export function fingerprintOf(text: string): number {
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low ^ unit, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Finds repeated keys in eight bytes a row, however long the keys are. A suspect is then checked in the file. */
export class KeyFingerprints {
  private fingerprints = new Float64Array(1024);
  private count = 0;

  add(fingerprint: number): void {
    if (this.count === this.fingerprints.length) {
      const grown = new Float64Array(2 * this.count);
      grown.set(this.fingerprints);
      this.fingerprints = grown;
    }
    this.fingerprints[this.count++] = fingerprint;
  }

  /** The fingerprints that came more than once, in sets that are small enough to check exactly. */
  *suspects(): Generator<Set<number>> {
    const sorted = this.fingerprints.subarray(0, this.count).sort();
    let suspects = new Set<number>();
    for (let at = 1; at < sorted.length; at++) {
      if (sorted[at] === sorted[at - 1]) suspects.add(sorted[at] as number);
      if (suspects.size < MAX_SUSPECTS) continue;
      yield suspects;
      suspects = new Set();
    }
    if (suspects.size > 0) yield suspects;
  }
}
