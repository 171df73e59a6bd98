// Splits a long run, so that its parts can be read side by side. The service's own split points would need another
// RAM right, and lie 100 MB apart.
import type { Source } from '../../catalog/model.js';
import { keyBetween, type Position, positionOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { type KeyValue, RawText } from '../../protocol/values.js';
import type { Spending } from '../budget.js';
import { KEY_ONLY } from '../rows/projection.js';
import type { Work } from '../work.js';
import { type OpenRun, readChunk } from './read-chunk.js';
import type { Run } from './run.js';

/** What is left to read of a run, or of a part of one. */
export interface Piece {
  readonly run: OpenRun;
  /** The position of its last row, if that was looked up. */
  readonly lastRow?: Position | undefined;
  /** The last call read so much of it that there is likely to be much more. */
  readonly isLong?: boolean;
}

/** A run's bounds can lie far from its rows, so only its last row tells where its middle is. */
export async function findLastRow(
  work: Work,
  source: Source,
  { from, until }: Run,
  spending: Spending,
): Promise<Position | undefined> {
  const plan = work.backend.scanPlans.of(source, KEY_ONLY);
  const chunk = await readChunk(work, { from, until }, { plan, ascending: false, limit: 1, ...spending });
  return chunk?.rows[0]?.position;
}

/** The piece in two, or whole if no key between its ends is known. The halves hold its rows wherever they meet. */
export function halve(piece: Piece): Piece[] {
  const { run, lastRow } = piece;
  if (lastRow === undefined || lastRow <= run.from) return [piece];
  const low = valuesOf(run.from);
  const middle = positionOf(keyBetween(low, valuesOf(lastRow).slice(0, low.length)));
  if (middle <= run.from || middle > lastRow) return [piece];
  return [
    { run: { ...run, until: middle }, isLong: true },
    { run: { from: middle, until: run.until }, lastRow },
  ];
}

function valuesOf(position: Position): KeyValue[] {
  const values = splitPosition(position).parts.map(valueOfPart);
  return values.map((value) => (value instanceof RawText ? Buffer.from(value.bytes).toString() : value));
}
