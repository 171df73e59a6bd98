import type { KeyColumn } from '../../catalog/model.js';
import {
  MAX_POSITION_BYTES,
  type Position,
  splitPosition,
  typeOfPart,
  valueOfPart,
  writeRowPosition,
} from '../../protocol/key-order.js';
import { ProtocolError } from '../../protocol/values.js';
import type { Row } from '../rows/row.js';

// Cursors and ids are base64url of: a kind (version in the high four bits), an owner's tag, a payload, a checksum.
export const KINDS = {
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
  readonly tag: number;
  /** One byte per character. */
  readonly payload: string;
}

const scratch = Buffer.alloc(HEADER_BYTES + MAX_POSITION_BYTES + CHECKSUM_BYTES);

export function sealToken({ kind, tag, payload }: Token): string {
  const length = HEADER_BYTES + payload.length + CHECKSUM_BYTES;
  const target = length <= scratch.length ? scratch : Buffer.alloc(length);
  return finish(target, kind, tag, HEADER_BYTES + target.write(payload, HEADER_BYTES, 'latin1'));
}

/** The same as `sealToken` with the row's position as payload, but straight from the row's bytes. */
export function sealRowToken(kind: number, tag: number, row: Row): string {
  return finish(scratch, kind, tag, writeRowPosition(row.bytes, row.start, scratch, HEADER_BYTES));
}

/** Undefined if the text is damaged or no token at all. */
export function openToken(text: string): Token | undefined {
  const bytes = Buffer.from(text, 'base64url');
  const end = bytes.length - CHECKSUM_BYTES;
  if (end < HEADER_BYTES || bytes.readUIntBE(end, CHECKSUM_BYTES) !== checksum(bytes, end)) return undefined;
  // Node's decoder skips characters that it does not know.
  if (bytes.toString('base64url') !== text) return undefined;
  return { kind: bytes[0] as number, tag: bytes.readInt32BE(1), payload: bytes.toString('latin1', HEADER_BYTES, end) };
}

/** The parts of a position that a caller sent, or undefined unless it is sound and fits `key`, if there is one. */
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

function finish(target: Buffer, kind: number, tag: number, end: number): string {
  target[0] = kind;
  for (let index = 0; index < 4; index++) target[1 + index] = tag >> (24 - 8 * index);
  const sum = checksum(target, end);
  for (let index = 0; index < CHECKSUM_BYTES; index++) target[end + index] = sum >> (16 - 8 * index);
  return target.toString('base64url', 0, end + CHECKSUM_BYTES);
}

// FNV-1a. It catches damage, not forgery: a forged token reads nothing that its query could not.
function checksum(bytes: Buffer, end: number): number {
  let sum = FNV.offset | 0;
  for (let at = 0; at < end; at++) sum = Math.imul(sum ^ (bytes[at] as number), FNV.prime);
  return (sum ^ (sum >>> 24)) & 0xffffff;
}
