import { tidy, valueOfText } from './cell-text.js';
import { misfitError } from './choose-types.js';
import type { FileRecord, RecordSource } from './records.js';
import { ImportError, quote } from './reporting.js';
import type { Target } from './target.js';

/** Refuses a key that is missing, of the wrong type or repeated. */
export class KeyCheck {
  private readonly fingerprints = new KeyFingerprints();

  constructor(
    private readonly source: RecordSource,
    private readonly target: Target,
  ) {}

  /** One that has been given all of the source's rows. */
  static async of(source: RecordSource, target: Target): Promise<KeyCheck> {
    const check = new KeyCheck(source, target);
    for await (const records of source.batches()) for (const record of records) check.add(record);
    return check;
  }

  add(record: FileRecord): void {
    const identity = identityOf(record, this.target);
    if (identity !== undefined) this.fingerprints.add(fingerprintOf(identity));
  }

  /** `settled` has the type of every key column. */
  async assertNoRepeat(settled: Target): Promise<void> {
    for (const suspects of this.fingerprints.suspects()) await this.checkSuspects(suspects, settled);
  }

  private async checkSuspects(suspects: ReadonlySet<number>, settled: Target): Promise<void> {
    const { source, target } = this;
    const firstLines = new Map<string | undefined, number>();
    for await (const records of source.batches()) {
      for (const record of records) {
        const rough = identityOf(record, target);
        if (rough === undefined || !suspects.has(fingerprintOf(rough))) continue;
        const identity = identityOf(record, settled);
        const firstLine = firstLines.get(identity);
        if (firstLine !== undefined) {
          const wayOut = 'Remove one of the rows, or choose a key that tells them apart.';
          throw new ImportError(
            `The key ${keyText(record, target)} is also on line ${firstLine}. ${wayOut}`,
            record.line,
          );
        }
        firstLines.set(identity, record.line);
      }
    }
  }
}

/**
 * Equal for rows with the same key. A column of unknown type is tidied, as it will be if it proves an INTEGER.
 * Undefined for a row whose key the service completes.
 */
function identityOf({ line, names, texts, jsonTypes }: FileRecord, target: Target): string | undefined {
  let identity = '';
  let isComplete = true;
  for (const name of target.key) {
    const text = texts[names.indexOf(name)];
    const type = target.types.get(name);
    if (text === undefined || (text.trim() === '' && !(jsonTypes && type !== 'INTEGER'))) {
      if (name !== target.autoIncrement) {
        throw new ImportError(`The key column ${quote(name)} has no value. Give it one, or remove the row.`, line);
      }
      isComplete = false;
      continue;
    }
    // "1.000" and "1,000" could each be two different keys.
    const isDoubtful = type === 'INTEGER' && /,|\.\d{3}/.test(tidy(text));
    const value = type ? valueOfText(text, type, 'point') : tidy(text);
    if (type && (value === undefined || isDoubtful)) throw misfitError(name, type, { line, text });
    const part = Buffer.isBuffer(value) ? value.toString('base64') : String(value);
    identity += `${part.length}:${part}`;
  }
  return isComplete ? identity : undefined;
}

export function keyText({ names, texts }: FileRecord, { key }: Target): string {
  return `(${key.map((name) => `${name} = ${quote(texts[names.indexOf(name)] ?? '')}`).join(', ')})`;
}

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
