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

export function crc8Byte(crc: number, byte: number): number {
  return TABLE[crc ^ byte] as number;
}

/** Continues `initial` over the bytes from `start` up to `end`. */
export function crc8(initial: number, view: DataView, start: number, end: number): number {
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
