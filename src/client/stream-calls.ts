import { decodeRows } from '../protocol/plain-buffer.js';
import { type SequenceInfo, sequenceInfoOf } from '../protocol/sequence-info.js';
import type { KeyValue, Value } from '../protocol/values.js';
import type { CallOptions } from './options.js';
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
import { capacityUnitsOf } from './transport/response.js';
import type { Transport } from './transport/transport.js';

export interface StreamSummary {
  id: string;
  table: string;
  /** Epoch milliseconds. */
  enabledAt: number;
}

/** The stream of one table, if it is on, or those of every table. */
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
  /** To be read to their end first: one after a split, two after a merge. One that is not listed has expired. */
  parentIds: string[];
}

export interface StreamDescription extends StreamSummary {
  expirationHours: number;
  /** False while the stream is being turned on. */
  active: boolean;
  /** All of them, the closed ones too, in no useful order. */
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
    // A shard made between two pages can be missed though its child is not. A pass that finds nothing new rules that out.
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

/** A place to read a shard from. Undefined if the shard ended before `time`. */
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
  /** When the service dated the write, in epoch milliseconds. */
  time: number;
  sequence: SequenceInfo;
}

export interface ShardPage<Item = EncodedRecord> {
  /** Can be empty in the middle of a shard. */
  records: Item[];
  /** The iterator of the next page. Only its absence ends the shard. */
  next: string | undefined;
  /** Whether to read on at once. Some clusters do not say. */
  mayHaveMore: boolean | undefined;
  capacityUnits: number;
}

export interface ShardPageOptions extends CallOptions {
  /** The most records. Default 1,000. */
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

/** One write. `columns` has the whole row after a put, only what an update put or summed, and nothing after a delete. */
export interface StreamRecord extends Omit<EncodedRecord, 'row'>, Required<Row> {
  /** What an update deleted: all of a column's versions, or one. */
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
