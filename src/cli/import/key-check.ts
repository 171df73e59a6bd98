import { normalizeNumberText, valueOfText } from './cell-text.js';
import { typeMismatchError } from './choose-types.js';
import type { FileRecord, RecordSource } from './records.js';
import { ImportError, quote } from './reporting.js';
import type { Target } from './target.js';

const MAX_SUSPECTS = 1000;

/**
 * Refuses a key that is missing, repeated or of the wrong type. To save memory it keeps only an 8-byte hash of each
 * key. When a hash occurs twice, it reads the file again to compare the keys themselves.
 */
export class KeyCheck {
  private hashes = new Float64Array(1024);
  private count = 0;

  constructor(
    private readonly source: RecordSource,
    private readonly target: Target,
  ) {}

  /** Makes a check and adds all of the source's rows to it. */
  static async of(source: RecordSource, target: Target): Promise<KeyCheck> {
    const check = new KeyCheck(source, target);
    for await (const records of source.batches()) for (const record of records) check.add(record);
    return check;
  }

  add(record: FileRecord): void {
    const identity = identityOf(record, this.target);
    if (identity === undefined) return;
    if (this.count === this.hashes.length) {
      const grown = new Float64Array(2 * this.count);
      grown.set(this.hashes);
      this.hashes = grown;
    }
    this.hashes[this.count++] = hashOf(identity);
  }

  /** `typed` is the target with the final type of every key column. */
  async assertNoRepeat(typed: Target): Promise<void> {
    const sorted = this.hashes.subarray(0, this.count).sort();
    const suspects = new Set<number>();
    for (let at = 1; at < sorted.length; at++) {
      if (sorted[at] === sorted[at - 1]) suspects.add(sorted[at] as number);
      if (suspects.size < MAX_SUSPECTS) continue;
      await this.compareKeys(suspects, typed);
      suspects.clear();
    }
    if (suspects.size > 0) await this.compareKeys(suspects, typed);
  }

  /** Compares the keys of the rows whose hash is among the `suspects`. */
  private async compareKeys(suspects: ReadonlySet<number>, typed: Target): Promise<void> {
    const firstLines = new Map<string | undefined, number>();
    for await (const records of this.source.batches()) {
      for (const record of records) {
        const hashed = identityOf(record, this.target);
        if (hashed === undefined || !suspects.has(hashOf(hashed))) continue;
        const identity = identityOf(record, typed);
        if (firstLines.has(identity)) {
          const cause = `The key ${keyText(record, typed)} is also on line ${firstLines.get(identity)}.`;
          throw new ImportError(`${cause} Remove one of the rows, or choose a key that tells them apart.`, record.line);
        }
        firstLines.set(identity, record.line);
      }
    }
  }
}

/**
 * Returns a string that is equal for rows with the same key. A value of unknown type is normalized, in case its column
 * turns out to be an INTEGER. Returns undefined if the service will fill in an auto-increment column of the key.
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
    // "1.000" and "1,000" could each mean one or one thousand.
    const isAmbiguous = type === 'INTEGER' && /,|\.\d{3}/.test(normalizeNumberText(text));
    const value = type ? valueOfText(text, type, 'point') : normalizeNumberText(text);
    if (type && (value === undefined || isAmbiguous)) throw typeMismatchError(name, type, { line, text });
    const part = Buffer.isBuffer(value) ? value.toString('base64') : String(value);
    identity += `${part.length}:${part}`;
  }
  return isComplete ? identity : undefined;
}

export function keyText({ names, texts }: FileRecord, { key }: Target): string {
  return `(${key.map((name) => `${name} = ${quote(texts[names.indexOf(name)] ?? '')}`).join(', ')})`;
}

/** A 53-bit hash: two multiplicative hashes side by side. */
function hashOf(text: string): number {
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
