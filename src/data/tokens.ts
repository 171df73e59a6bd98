import { hash } from 'node:crypto';
import type { KeyColumn, Source, Table } from '../catalog/model.js';
import { badInput, GatewayError } from '../errors.js';
import {
  AFTER,
  MAX_POSITION_BYTES,
  type Position,
  splitPosition,
  typeOfPart,
  valueOfPart,
  writeRowPosition,
} from '../protocol/key-order.js';
import { ProtocolError } from '../protocol/values.js';
import type { Restriction } from './keys/known-values.js';
import { type Row, type TimeRange, timeRangeOf } from './rows/row.js';

// A token is an opaque string for callers, such as a cursor or an id. It is the base64url of four fields: a kind, a
// tag, a payload and a checksum. The kind's high four bits hold the version of the format.
export const TOKEN_KINDS = {
  cursor: 0x10,
  resumingCursor: 0x11,
  edgelessCursor: 0x12,
  id: 0x18,
  timedId: 0x19,
  since: 0x1c,
  list: 0x1e,
} as const;
const HEADER_BYTES = 5;
const CHECKSUM_BYTES = 3;
const FNV = { offset: 0x811c9dc5, prime: 0x01000193 };

export interface Token {
  readonly kind: number;
  /** Identifies what the token belongs to, such as a table, an index or a sort order. */
  readonly tag: number;
  /** A binary string, with one byte in each character. */
  readonly payload: string;
}

const scratch = Buffer.alloc(HEADER_BYTES + MAX_POSITION_BYTES + CHECKSUM_BYTES);

export function encodeToken({ kind, tag, payload }: Token): string {
  const length = HEADER_BYTES + payload.length + CHECKSUM_BYTES;
  const target = length <= scratch.length ? scratch : Buffer.alloc(length);
  return finishToken(target, kind, tag, HEADER_BYTES + target.write(payload, HEADER_BYTES, 'latin1'));
}

/** Like `encodeToken` with the row's position as the payload, but faster, because it copies from the row's bytes. */
export function encodeRowToken(kind: number, tag: number, row: Row): string {
  return finishToken(scratch, kind, tag, writeRowPosition(row.bytes, row.start, scratch, HEADER_BYTES));
}

/** Undefined if the text is damaged or is not a token. */
export function decodeToken(text: string): Token | undefined {
  const bytes = Buffer.from(text, 'base64url');
  const end = bytes.length - CHECKSUM_BYTES;
  if (end < HEADER_BYTES || bytes.readUIntBE(end, CHECKSUM_BYTES) !== checksum(bytes, end)) return undefined;
  // Node's decoder skips characters that it does not know.
  if (bytes.toString('base64url') !== text) return undefined;
  return { kind: bytes[0] as number, tag: bytes.readInt32BE(1), payload: bytes.toString('latin1', HEADER_BYTES, end) };
}

/**
 * Splits a position that a caller sent into its parts. Undefined if the position is malformed or does not match the
 * types of `key`. With `isRow`, it must be the position of a row, and not merely a bound.
 */
export function partsIfValid(
  position: Position,
  key: readonly KeyColumn[] | undefined,
  isRow: boolean,
): Position[] | undefined {
  try {
    const { parts, after } = splitPosition(position);
    if (isRow && (after || (key && parts.length !== key.length))) return undefined;
    for (const part of parts) valueOfPart(part);
    return !key || parts.every((part, index) => typeOfPart(part) === key[index]?.type) ? parts : undefined;
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}

function finishToken(target: Buffer, kind: number, tag: number, end: number): string {
  target[0] = kind;
  for (let index = 0; index < 4; index++) target[1 + index] = tag >> (24 - 8 * index);
  const sum = checksum(target, end);
  for (let index = 0; index < CHECKSUM_BYTES; index++) target[end + index] = sum >> (16 - 8 * index);
  return target.toString('base64url', 0, end + CHECKSUM_BYTES);
}

// The checksum is FNV-1a, which detects damage but not forgery. That is enough, because a forged token cannot read
// anything that its query could not read anyway.
function checksum(bytes: Buffer, end: number): number {
  let sum = FNV.offset | 0;
  for (let at = 0; at < end; at++) sum = Math.imul(sum ^ (bytes[at] as number), FNV.prime);
  return (sum ^ (sum >>> 24)) & 0xffffff;
}

const FINGERPRINT_BYTES = 8;
const LENGTH_BYTES = 3;

/**
 * Lets the next page skip rows that were already scanned and rejected. It applies only to a query with the same
 * fingerprint.
 */
export interface Resume {
  readonly position: Position;
  readonly fingerprint: string;
}

/**
 * A decoded cursor. It excludes the positions from `below` up to `above`. That range holds one row, or no row if the
 * cursor's page had no edges.
 */
export interface Cursor {
  readonly below: Position;
  readonly above: Position;
  readonly resume: Resume | undefined;
}

export function fingerprintOf(description: string): string {
  return hash('md5', description, 'binary').slice(0, FINGERPRINT_BYTES);
}

/** `position` is the position of a row. For a page with no edges, it is the position at which the read began. */
export function encodeResumingCursor(source: Source, position: Position, isRow: boolean, resume: Resume): string {
  const length = String.fromCharCode(position.length >> 16, (position.length >> 8) & 0xff, position.length & 0xff);
  return encodeToken({
    kind: isRow ? TOKEN_KINDS.resumingCursor : TOKEN_KINDS.edgelessCursor,
    tag: source.tag,
    payload: resume.fingerprint + length + position + resume.position,
  });
}

export function badCursor(argument: string, fault: string): GatewayError {
  return new GatewayError(
    'BAD_CURSOR',
    `The "${argument}" cursor ${fault}. Pass a cursor that this field returned, or leave "${argument}" out.`,
  );
}

/**
 * `fixed` holds the values that the query requires. If a column is fixed to a single value, a cursor with another value
 * is refused.
 */
export function decodeCursor(text: string, argument: string, source: Source, fixed: readonly Restriction[]): Cursor {
  const refuse = (fault: string): GatewayError => badCursor(argument, fault);
  const token = decodeToken(text);
  const resumes = token?.kind === TOKEN_KINDS.resumingCursor || token?.kind === TOKEN_KINDS.edgelessCursor;
  if (!token || !(resumes || token.kind === TOKEN_KINDS.cursor)) throw refuse('is damaged or is not a cursor');
  if (token.tag !== source.tag) throw refuse(`belongs to a table or index other than "${source.names.field}"`);

  const isRow = token.kind !== TOKEN_KINDS.edgelessCursor;
  const { position, resume } = resumes ? splitPayload(token.payload) : { position: token.payload, resume: undefined };
  const parts = position === undefined ? undefined : partsIfValid(position, source.key, isRow);
  if (position === undefined || !parts || (resume && !partsIfValid(resume.position, source.key, false))) {
    throw refuse('is damaged');
  }
  for (const [index, part] of parts.entries()) {
    const column = source.key[index];
    if (fixed.some((one) => one.column === column && one.parts.size === 1 && !one.parts.has(part))) {
      throw refuse(`comes from a different "${column?.field}" than this query reads`);
    }
  }
  return { below: position, above: isRow ? position + AFTER : position, resume };
}

function splitPayload(payload: string): { position: Position | undefined; resume: Resume } {
  const start = FINGERPRINT_BYTES + LENGTH_BYTES;
  let length = 0;
  for (let at = FINGERPRINT_BYTES; at < start; at++) length = (length << 8) | payload.charCodeAt(at);
  const end = start + length;
  return {
    position: end <= payload.length ? payload.slice(start, end) : undefined,
    resume: { fingerprint: payload.slice(0, FINGERPRINT_BYTES), position: payload.slice(end) },
  };
}

const TIME_BYTES = 16;

export interface RowAddress {
  readonly table: Table;
  readonly position: Position;
  readonly time: TimeRange | undefined;
}

/**
 * A row has the same id whether it was read from its table or from an index. Each time range gives it a different id.
 */
export function encodeRowId(row: Row): string {
  const { table, key, time } = row.view;
  const { tag } = table;
  if (!time && key === table.key) return encodeRowToken(TOKEN_KINDS.id, tag, row);
  if (!time) return encodeToken({ kind: TOKEN_KINDS.id, tag, payload: row.tablePosition });
  const times = Buffer.allocUnsafe(TIME_BYTES);
  times.writeBigInt64BE(time.end, times.writeBigInt64BE(time.start));
  return encodeToken({ kind: TOKEN_KINDS.timedId, tag, payload: times.toString('latin1') + row.tablePosition });
}

/** Undefined if the id is valid but its table is not served. */
export function decodeRowId(id: string, tables: readonly Table[]): RowAddress | undefined {
  const token = decodeToken(id);
  const timeBytes = token?.kind === TOKEN_KINDS.timedId ? TIME_BYTES : 0;
  if (token && (timeBytes > 0 || token.kind === TOKEN_KINDS.id)) {
    const table = tables.find((candidate) => candidate.tag === token.tag);
    if (!table) return undefined;
    const position = token.payload.slice(timeBytes);
    if (partsIfValid(position, table.key, true)) {
      const times = Buffer.from(token.payload.slice(0, timeBytes), 'latin1');
      const time = timeBytes > 0 ? timeRangeOf(times.readBigInt64BE(0), times.readBigInt64BE(8)) : undefined;
      return { table, position, time };
    }
  }
  throw badInput('That is not the id of a row. Pass the "id" field of a row exactly as it was returned.');
}

/** The place from which a subscription goes on. It is valid on every gateway replica. */
export interface Since {
  /** By Tablestore's clock. */
  readonly time: number;
  /** A hash of how the access rules narrowed the caller's list at that time, or 0 if they did not. */
  readonly access: number;
}

export const encodeSince = ({ time, access }: Since): string =>
  encodeToken({ kind: TOKEN_KINDS.since, tag: access, payload: `${Math.floor(time)}` });

export function decodeSince(text: string): Since {
  const token = decodeToken(text);
  if (token?.kind === TOKEN_KINDS.since && /^\d{1,15}$/.test(token.payload))
    return { time: Number(token.payload), access: token.tag };
  throw badInput(
    '"since" is damaged. Pass the "since" of a page or of an event exactly as it was returned, or leave it out.',
  );
}
