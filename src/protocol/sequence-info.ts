import { TAG_EXTENSION } from './plain-buffer-format.js';
import { ABSENT, PlainBufferReader } from './plain-buffer-reader.js';
import { ProtocolError } from './values.js';

/** A stream record's order within its shard: by epoch, then time, then row index. It cannot be compared across shards. */
export interface SequenceInfo {
  epoch: number;
  /** When the row was written, by the clock of the machine that held it. So the time can go backwards in a new epoch. */
  timestampUs: bigint;
  rowIndex: number;
}

// The extension of a stream record: 0B u32 0C u32 0D i32 0E i64 0F i32, where each u32 counts the bytes after it.
const EXTENSION_BYTES = 29;
const TAG_SEQUENCE_INFO = 0x0c;
const TAG_EPOCH = 0x0d;
const TAG_TIME = 0x0e;
const TAG_ROW_INDEX = 0x0f;
const SEQUENCE_INFO_AT = 5;
const EPOCH_AT = 10;
const TIME_AT = 15;
const ROW_INDEX_AT = 24;
const ROW_CHECKSUM_BYTES = 2;

/** Turns a PlainBuffer of one row into a stream record. The row's checksum does not cover the extension. */
export function withSequenceInfo(row: Buffer, { epoch, timestampUs, rowIndex }: SequenceInfo): Buffer {
  const extension = Buffer.alloc(EXTENSION_BYTES);
  const afterTag = (tag: number, at: number): number => extension.writeUInt8(tag, at);
  extension.writeInt32LE(EXTENSION_BYTES - SEQUENCE_INFO_AT, afterTag(TAG_EXTENSION, 0));
  extension.writeInt32LE(EXTENSION_BYTES - EPOCH_AT, afterTag(TAG_SEQUENCE_INFO, SEQUENCE_INFO_AT));
  extension.writeInt32LE(epoch, afterTag(TAG_EPOCH, EPOCH_AT));
  extension.writeBigInt64LE(timestampUs, afterTag(TAG_TIME, TIME_AT));
  extension.writeInt32LE(rowIndex, afterTag(TAG_ROW_INDEX, ROW_INDEX_AT));
  return Buffer.concat([row.subarray(0, -ROW_CHECKSUM_BYTES), extension, row.subarray(-ROW_CHECKSUM_BYTES)]);
}

/** Checks a stream record's row, and reads its extension. */
export function sequenceInfoOf(record: Buffer): SequenceInfo {
  const reader = new PlainBufferReader(record);
  if (reader.nextRow()) while (reader.nextCell());
  const extension = record.subarray(reader.extensionStart, reader.at - ROW_CHECKSUM_BYTES);
  if (
    reader.extensionStart === ABSENT ||
    extension.length < EXTENSION_BYTES ||
    extension[SEQUENCE_INFO_AT] !== TAG_SEQUENCE_INFO
  ) {
    throw new ProtocolError('A stream record has no sequence info.');
  }
  return {
    epoch: extension.readInt32LE(EPOCH_AT + 1),
    timestampUs: extension.readBigInt64LE(TIME_AT + 1),
    rowIndex: extension.readInt32LE(ROW_INDEX_AT + 1),
  };
}
