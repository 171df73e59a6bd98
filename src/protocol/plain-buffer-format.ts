// The constants and the CRC-8 checksum of PlainBuffer, the service's row encoding. docs/protocol.md gives the grammar.
export const HEADER = 0x75;
export const HEADER_BYTES = 4;

export const TAG_KEY = 0x01;
export const TAG_ATTRIBUTES = 0x02;
export const TAG_CELL = 0x03;
export const TAG_NAME = 0x04;
export const TAG_VALUE = 0x05;
export const TAG_OPERATION = 0x06;
export const TAG_TIMESTAMP = 0x07;
export const TAG_DELETE_ROW = 0x08;
export const TAG_ROW_CHECKSUM = 0x09;
export const TAG_CELL_CHECKSUM = 0x0a;
export const TAG_EXTENSION = 0x0b;

export const TYPE_INTEGER = 0x00;
export const TYPE_DOUBLE = 0x01;
export const TYPE_BOOLEAN = 0x02;
export const TYPE_STRING = 0x03;
export const TYPE_BINARY = 0x07;
export const TYPE_INF_MIN = 0x09;
export const TYPE_INF_MAX = 0x0a;
export const TYPE_AUTO_INCREMENT = 0x0b;

export const TYPE_BYTES = {
  INTEGER: TYPE_INTEGER,
  DOUBLE: TYPE_DOUBLE,
  BOOLEAN: TYPE_BOOLEAN,
  STRING: TYPE_STRING,
  BINARY: TYPE_BINARY,
} as const;

export const OPERATION_BYTES = { DELETE_ALL_VERSIONS: 0x01, DELETE_ONE_VERSION: 0x03, INCREMENT: 0x04 } as const;
export type CellOperation = keyof typeof OPERATION_BYTES;

const POLYNOMIAL = 0x07;

// Row n holds the checksum of a byte followed by n zero bytes, so four bytes take four independent look-ups.
const TABLE = new Uint8Array(4 * 256);
for (let byte = 0; byte < 256; byte++) {
  let crc = byte;
  for (let row = 0; row < 4; row++) {
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x80 ? POLYNOMIAL : 0)) & 0xff;
    TABLE[row * 256 + byte] = crc;
  }
}

// The polynomial repeats every 127 bits, so bytes that lie a multiple of 127 apart have the same effect on the checksum.
const PERIOD_WORDS = 127;
const PERIOD_BYTES = 4 * PERIOD_WORDS;
const foldedWords = new Int32Array(PERIOD_WORDS);
const folded = new DataView(new ArrayBuffer(PERIOD_BYTES));

export function crc8Byte(crc: number, byte: number): number {
  return TABLE[crc ^ byte] as number;
}

/** Continues the checksum `initial` over the bytes from `start` up to `end`. */
export function crc8(initial: number, view: DataView, start: number, end: number): number {
  if (end - start >= 2 * PERIOD_BYTES) return crc8OfLong(initial, view, start, end);
  let crc = initial;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    crc =
      (TABLE[768 + ((word ^ crc) & 0xff)] as number) ^
      (TABLE[512 + ((word >>> 8) & 0xff)] as number) ^
      (TABLE[256 + ((word >>> 16) & 0xff)] as number) ^
      (TABLE[word >>> 24] as number);
  }
  for (; at < end; at++) crc = TABLE[crc ^ view.getUint8(at)] as number;
  return crc;
}

// XORs all whole periods into one, which takes no table look-ups, and then checksums only that period and the remainder.
function crc8OfLong(initial: number, view: DataView, start: number, end: number): number {
  const rest = end - ((end - start) % PERIOD_BYTES);
  const words = foldedWords.fill(0);
  // The bytes are read in order, because a large value is seldom in the processor's cache.
  for (let at = start; at < rest; at += PERIOD_BYTES)
    for (let word = 0; word < words.length; word++)
      words[word] = (words[word] as number) ^ view.getInt32(at + 4 * word, true);
  for (let word = 0; word < words.length; word++) folded.setInt32(4 * word, words[word] as number, true);
  return crc8(crc8(initial, folded, 0, PERIOD_BYTES), view, rest, end);
}
