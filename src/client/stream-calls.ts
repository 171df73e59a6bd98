import { decodeRows } from '../protocol/plain-buffer.js';
import { type SequenceInfo, sequenceInfoOf } from '../protocol/sequence-info.js';
import type { KeyValue, Value } from '../protocol/values.js';
import {
  addVersion,
  epochMsOf,
  type Key,
  millisecondsOf,
  type Row,
  sortAndPickNewest,
  type Time,
  type Version,
} from './rows.js';
import type { CallOptions } from './transport/options.js';
import { capacityUnitsOf } from './transport/response.js';
import type { Transport } from './transport/transport.js';

export interface StreamSummary {
  id: string;
  table: string;
  /** Epoch milliseconds. */
  enabledAt: number;
}

/** Lists the streams that are on, of one table or of all tables. */
export async function listStream(
  transport: Transport,
  tableName: string | undefined,
  options?: CallOptions,
): Promise<StreamSummary[]> {
  const { streams = [] } = await transport.call('ListStream', { tableName }, options);
  return streams.map((stream) => ({
    id: stream.streamId,
    table: stream.tableName,
    enabledAt: epochMsOf(stream.creationTime),
  }));
}

export interface Shard {
  id: string;
  /** The shards to finish before this one: one after a split, two after a merge. A parent that is not listed has expired. */
  parentIds: string[];
}

export interface StreamDescription extends StreamSummary {
  expirationHours: number;
  /** False while the stream is being turned on. */
  active: boolean;
  /** All the shards, including closed shards, in no particular order. */
  shards: Shard[];
}

export async function describeStream(
  transport: Transport,
  streamId: string,
  callOptions: CallOptions = {},
): Promise<StreamDescription> {
  const options = transport.withDeadline(callOptions);
  let [shards, earlier] = [new Map<string, Shard>(), new Map<string, Shard>()];
  let inclusiveStartShardId: string | undefined;
  for (;;) {
    const answer = await transport.call('DescribeStream', { streamId, inclusiveStartShardId }, options);
    for (const { shardId: id, parentId, parentSiblingId } of answer.shards ?? []) {
      shards.set(id, { id, parentIds: [parentId, parentSiblingId].filter((parent): parent is string => !!parent) });
    }
    const isFirstPage = inclusiveStartShardId === undefined;
    inclusiveStartShardId = answer.nextShardId || undefined;
    if (inclusiveStartShardId) continue;
    // A list of several pages can miss a shard that was made between two pages, and yet have its child.
    // So the list is read again until a pass finds no new shard.
    if (isFirstPage || [...shards.keys()].every((id) => earlier.has(id))) {
      return {
        id: streamId,
        table: answer.tableName,
        enabledAt: epochMsOf(answer.creationTime),
        expirationHours: answer.expirationTime,
        active: answer.streamStatus === 'STREAM_ACTIVE',
        shards: [...shards.values()],
      };
    }
    [shards, earlier] = [new Map(), shards];
  }
}

export interface ShardIteratorOptions extends CallOptions {
  /** Seeks to about this time, perhaps past it. Default: the oldest record kept. */
  time?: Time;
}

/** Returns an iterator from which to read a shard. Undefined if the shard ended before `time`. */
export async function getShardIterator(
  transport: Transport,
  streamId: string,
  shardId: string,
  { time, ...callOptions }: ShardIteratorOptions = {},
): Promise<string | undefined> {
  const options = transport.withDeadline(callOptions);
  const timestamp = time === undefined ? undefined : millisecondsOf(time) * 1000n;
  for (let token: string | undefined; ; ) {
    const answer = await transport.call('GetShardIterator', { streamId, shardId, timestamp, token }, options);
    token = answer.nextToken;
    if (!token) return answer.shardIterator || undefined;
  }
}

export interface EncodedRecord {
  type: 'put' | 'update' | 'delete';
  /** A PlainBuffer of the whole key, with the new row's cells for a put, and the changed cells for an update. */
  row: Buffer;
  /** The time of the write by the service's clock, in epoch milliseconds. */
  time: number;
  sequence: SequenceInfo;
}

export interface ShardPage<Item = EncodedRecord> {
  /** Can be empty in the middle of a shard. */
  records: Item[];
  /** The iterator of the next page. The shard has ended only if this is undefined. */
  next: string | undefined;
  /** Whether more records may be ready now. Some clusters do not report this. */
  mayHaveMore: boolean | undefined;
  capacityUnits: number;
}

export interface ShardPageOptions extends CallOptions {
  /** The most records to return. Default 1,000. */
  limit?: number;
}

const DEFAULT_LIMIT = 1000;
const TYPES = { PUT_ROW: 'put', UPDATE_ROW: 'update', DELETE_ROW: 'delete' } as const;

/** One page of a shard. An iterator can be read any number of times. */
export async function getStreamRecord(
  transport: Transport,
  tableName: string,
  shardIterator: string,
  options: ShardPageOptions = {},
): Promise<ShardPage> {
  const request = { shardIterator, tableName, limit: options.limit ?? DEFAULT_LIMIT };
  const answer = await transport.call('GetStreamRecord', request, options);
  return {
    records: (answer.streamRecords ?? []).map(({ actionType, record }) => {
      const sequence = sequenceInfoOf(record);
      return { type: TYPES[actionType], row: record, time: epochMsOf(sequence.timestampUs), sequence };
    }),
    next: answer.nextShardIterator || undefined,
    mayHaveMore: answer.mayMoreRecord,
    capacityUnits: capacityUnitsOf(answer),
  };
}

/** One write. `columns` has the whole row for a put, the new values for an update, and nothing for a delete. */
export interface StreamRecord extends Omit<EncodedRecord, 'row'>, Required<Row> {
  /** What an update deleted: all of a column's versions, or one version. */
  deleted: (string | { column: string; timestamp: bigint })[];
}

export function parseStreamRecord({ row, ...record }: EncodedRecord): StreamRecord {
  const [{ key: keyCells, cells } = { key: [], cells: [] }] = decodeRows(row);
  const key: Key = Object.fromEntries(keyCells.map(({ name, value }) => [name, value as KeyValue]));
  const versions: Record<string, Version[]> = {};
  const deleted: StreamRecord['deleted'] = [];
  for (const { name, value, timestamp = 0n, operation } of cells) {
    if (operation === 'DELETE_ALL_VERSIONS') deleted.push(name);
    else if (operation === 'DELETE_ONE_VERSION') deleted.push({ column: name, timestamp });
    else addVersion(versions, name, { value: value as Value, timestamp });
  }
  return { ...record, key, columns: sortAndPickNewest(versions), versions, deleted };
}
