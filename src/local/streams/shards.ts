import { createHash } from 'node:crypto';
import { rowPosition, splitPosition } from '../../protocol/key-order.js';
import { HEADER_BYTES } from '../../protocol/plain-buffer-format.js';
import type { Awkward } from '../awkward.js';

// This record is stored in the data folder as JSON. Any change other than a new optional field needs a new format.

/** The part of a stream that covers a range of partition key hashes during a period of time. */
export interface Shard {
  readonly id: string;
  /** A shard made by a split has one parent, and a shard made by a merge has two. */
  readonly parentIds: readonly string[];
  /** The shard holds the partition key values whose hash is at least `firstHash` and less than `endHash`. */
  readonly firstHash: number;
  readonly endHash: number;
  readonly openedAtUs: number;
  readonly closedAtUs?: number;
  /** The number of splits and merges in the stream, up to and including the one that made this shard. */
  readonly epoch: number;
  /** How far the timestamps of this shard's records lag behind the server's clock. */
  readonly lagUs: number;
}

const HASHES = 256;
const MAX_OPEN_SHARDS = 4;
// Splits and merges pause at this number until some shards expire. A long run would otherwise make too many to list.
const MAX_SHARDS = 100;
const MAX_LAG_US = 2_000_000;

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();

// Ids are hashes, so that a list in the order of ids does not put parents before their children.
const idOf = (epoch: number, firstHash: number): string => digestOf(`${epoch} ${firstHash}`).toString('hex', 0, 16);

export function firstShard(): Shard {
  return { id: idOf(0, 0), parentIds: [], firstHash: 0, endHash: HASHES, openedAtUs: 0, epoch: 0, lagUs: 0 };
}

/** Whether the row's partition key value belongs to this shard. */
export function holdsPartitionOf({ firstHash, endHash }: Shard, row: Buffer): boolean {
  if (endHash - firstHash === HASHES) return true;
  const hash = digestOf(splitPosition(rowPosition(row, HEADER_BYTES)).parts[0] as string).readUInt8();
  return hash >= firstHash && hash < endHash;
}

/** Returns the shards after splitting a random open shard, or merging it with its neighbour. */
export function resharded(shards: readonly Shard[], atUs: number, awkward: Awkward): readonly Shard[] {
  if (shards.length >= MAX_SHARDS) return shards;
  const open = shards.filter(({ closedAtUs }) => closedAtUs === undefined);
  const chosen = awkward.pick(open) as Shard;
  const neighbour = open.find((shard) => shard.firstHash === chosen.endHash || shard.endHash === chosen.firstHash);
  const canSplit = open.length < MAX_OPEN_SHARDS && chosen.endHash - chosen.firstHash > 1;
  const parents = neighbour && (!canSplit || awkward.chance(0.5)) ? [chosen, neighbour] : [chosen];

  const epoch = Math.max(...open.map((shard) => shard.epoch)) + 1;
  const child = (firstHash: number, endHash: number): Shard => ({
    id: idOf(epoch, firstHash),
    parentIds: parents.map(({ id }) => id),
    firstHash,
    endHash,
    openedAtUs: atUs,
    epoch,
    lagUs: awkward.upTo(MAX_LAG_US),
  });
  const first = Math.min(...parents.map(({ firstHash }) => firstHash));
  const end = Math.max(...parents.map(({ endHash }) => endHash));
  const middle = (first + end) >> 1;
  return [
    ...shards.map((shard) => (parents.includes(shard) ? { ...shard, closedAtUs: atUs } : shard)),
    ...(parents.length > 1 ? [child(first, end)] : [child(first, middle), child(middle, end)]),
  ];
}
