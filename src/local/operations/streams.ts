import { MAX_RANGE_BYTES } from '../../protocol/limits.js';
import type * as Wire from '../../protocol/messages.js';
import { withSequenceInfo } from '../../protocol/sequence-info.js';
import { choosesUnusual } from '../awkward.js';
import type { Database, Operations } from '../database/database.js';
import { invalid, ServiceError } from '../errors.js';
import { consumedFor, decodeWireRow, sizeOfRow } from '../rows/row.js';
import { hasStream, toMicroseconds } from '../storage/table.js';
import { type RecordPosition, StreamLog } from '../streams/log.js';
import { holdsPartitionOf, type Shard } from '../streams/shards.js';

const MAX_SEEK_ERROR_US = 60_000_000;
const MAX_RECORDS = 1000;
const MAX_SHORT_PAGE_RECORDS = 4;
const SHARD_ITERATOR = /^([^/]+)\/([^/]+)\/(\d{1,16})\/(\d{1,9})$/;

export const STREAM_OPERATIONS = {
  ListStream({ tableName }, { database }): Wire.ListStreamResponse {
    const named = tableName ? database.source(tableName).keyspace : undefined;
    return {
      streams: database.tables
        .filter(hasStream)
        .filter((table) => !named || table === named)
        .map(({ name, stream }) => ({
          streamId: stream.id,
          tableName: name,
          creationTime: toMicroseconds(stream.enabledAtMs),
        })),
    };
  },

  DescribeStream(request, { database, awkward }): Wire.DescribeStreamResponse {
    const { streamId, inclusiveStartShardId = '', shardLimit = Infinity } = request;
    if (shardLimit <= 0) throw invalid('The shard limit must be greater than 0.');
    const log = logOfStream(streamId, database);
    const { name, stream } = log.table;
    const shards = log.shards().filter(({ id }) => id >= inclusiveStartShardId);
    const count = Math.min(shardLimit, awkward?.chance(0.5) ? awkward.upTo(shards.length) : Infinity);
    return {
      streamId,
      expirationTime: stream.expirationHours,
      tableName: name,
      creationTime: toMicroseconds(stream.enabledAtMs),
      streamStatus: 'STREAM_ACTIVE',
      shards: shards
        .slice(0, count)
        .map(({ id, parentIds: [parentId, parentSiblingId] }) => ({ shardId: id, parentId, parentSiblingId })),
      nextShardId: shards[count]?.id,
    };
  },

  GetShardIterator({ streamId, shardId, timestamp, token }, { database, awkward }): Wire.GetShardIteratorResponse {
    const log = logOfStream(streamId, database);
    const shard = shardOf(log, shardId);
    let timeUs = Math.max(shard.openedAtUs, log.expiryCutoffUs);
    if (timestamp !== undefined) {
      if (!token && choosesUnusual(awkward)) return { shardIterator: '', nextToken: shardId };
      const errorUs = awkward?.chance(0.5) ? awkward.upTo(2 * MAX_SEEK_ERROR_US) - MAX_SEEK_ERROR_US : 0;
      // Seeking to a time in the future must not skip records that are written later.
      const soughtUs = Math.min(Number(timestamp) + shard.lagUs + errorUs, database.streams.lastTimeUs + 1);
      timeUs = Math.max(timeUs, soughtUs);
    }
    const hasEnded = timeUs >= (shard.closedAtUs ?? Infinity);
    return { shardIterator: hasEnded ? '' : toShardIterator(log, shard, { timeUs, rowIndex: 0 }) };
  },

  GetStreamRecord({ shardIterator, limit = MAX_RECORDS }, call): Promise<Wire.GetStreamRecordResponse> {
    const { database, awkward } = call;
    if (limit <= 0) throw invalid('The limit must be greater than 0.');
    // The read waits for the writes in progress. Otherwise a record could appear at a time that the reader has passed.
    return database.exclusively(async () => {
      const { log, shard, position } = parseShardIterator(shardIterator, database);
      await log.trim();
      if (log.isTrimmed(position)) throw trimmedError();
      if (awkward?.chance(0.1)) {
        return { nextShardIterator: shardIterator, consumed: consumedFor({ read: 0 }), mayMoreRecord: true };
      }

      const max = Math.min(limit, awkward?.chance(0.5) ? awkward.upTo(MAX_SHORT_PAGE_RECORDS) : MAX_RECORDS);
      const streamRecords: Wire.StreamRecord[] = [];
      let [next, bytes, isFull] = [position, 0, false];
      for await (const { timeUs, rowIndex, actionType, row } of log.records(position, shard.closedAtUs)) {
        next = { timeUs, rowIndex: rowIndex + 1 };
        if (holdsPartitionOf(shard, row)) {
          const sequence = { epoch: shard.epoch, timestampUs: BigInt(timeUs - shard.lagUs), rowIndex };
          streamRecords.push({ actionType, record: withSequenceInfo(row, sequence) });
          bytes += sizeOfRow(decodeWireRow(row));
        }
        isFull = ++call.scannedRows >= max || bytes >= MAX_RANGE_BYTES;
        if (isFull) break;
      }
      const hasEnded = !isFull && shard.closedAtUs !== undefined;
      return {
        streamRecords,
        nextShardIterator: hasEnded ? undefined : toShardIterator(log, shard, next),
        consumed: consumedFor({ read: bytes }),
        mayMoreRecord: awkward?.chance(0.25) ? undefined : isFull,
      };
    });
  },
} satisfies Partial<Operations>;

function logOfStream(streamId: string, { tables, store }: Database): StreamLog {
  const table = tables.filter(hasStream).find(({ stream }) => stream.id === streamId);
  if (!table) throw new ServiceError('OTSObjectNotExist', 'Requested stream does not exist.');
  return new StreamLog(table, store);
}

function shardOf(log: StreamLog, shardId: string): Shard {
  const shard = log.shards().find(({ id }) => id === shardId);
  if (!shard) throw trimmedError();
  return shard;
}

/** An iterator encodes the position of the next record to read, so the server keeps no state for iterators. */
function toShardIterator({ table }: StreamLog, shard: Shard, { timeUs, rowIndex }: RecordPosition): string {
  return [table.stream.id, shard.id, timeUs, rowIndex].join('/');
}

function parseShardIterator(
  iterator: string,
  database: Database,
): { log: StreamLog; shard: Shard; position: RecordPosition } {
  const [, streamId, shardId, timeUs, rowIndex] = SHARD_ITERATOR.exec(iterator) ?? [];
  if (!streamId || !shardId) throw invalid('Invalid shard iterator.');
  const log = logOfStream(streamId, database);
  return { log, shard: shardOf(log, shardId), position: { timeUs: Number(timeUs), rowIndex: Number(rowIndex) } };
}

function trimmedError(): ServiceError {
  return new ServiceError('OTSTrimmedDataAccess', 'Requested stream data is already trimmed or does not exist.');
}
