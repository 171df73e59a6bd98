const bytes = (...list) => Buffer.from(list);

/** Values that are neighbours, prefixes of each other, or at the edge of what a key can hold. */
export const KEY_VALUES = {
  STRING: [
    ...['', '\0', '\x01', 'a', 'a\0', 'a\0\0', 'a\x01', 'a:b', 'ab', 'b', '\x7f', 'é', '中'],
    ...['\ud7ff', '\ue000', '\uffff', '😀', '\u{10ffff}', 'a\u{10ffff}', 'a\u{10ffff}\u{10ffff}\u{10ffff}'],
    ...['a'.repeat(1023), 'a'.repeat(1024), `${'a'.repeat(1023)}b`, '\u{10ffff}'.repeat(256)],
  ],
  INTEGER: [
    ...[-(2n ** 63n), -(2n ** 63n) + 1n, -256n, -1n, 0n, 1n, 2n, 3n, 4n, 255n, 256n],
    ...[2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 2n, 2n ** 63n - 1n],
  ],
  BINARY: [
    ...[bytes(), bytes(0), bytes(0, 0), bytes(0, 255), bytes(1), bytes(1, 0), bytes(1, 1), bytes(2), bytes(128)],
    ...[bytes(254), Buffer.concat([bytes(254), Buffer.alloc(9, 255)]), bytes(255), bytes(255, 0), bytes(255, 255)],
    ...[Buffer.alloc(1024, 0), Buffer.alloc(1023, 255), Buffer.alloc(1024, 255)],
  ],
};

/** No key is this long, but a bound can be. */
export const OVERLONG_VALUES = {
  STRING: ['a'.repeat(1025), `${'a'.repeat(1023)}中`, '\u{10ffff}'.repeat(300)],
  INTEGER: [],
  BINARY: [Buffer.alloc(1025, 0), Buffer.alloc(2000, 255)],
};

export const CELL_VALUES = {
  STRING: ['', 'a', 'ab', 'b', 'ba', '\uffff', '😀'],
  INTEGER: [-2n, 0n, 1n, 2n, 3n, 2n ** 53n, 2n ** 53n + 1n],
  DOUBLE: [-2, -1.5, -0, 0, 0.5, 1, 2, 2.5, 2 ** 53, 1e300],
  BOOLEAN: [false, true],
  BINARY: [bytes(), bytes(0), bytes(97), bytes(255)],
};

export const TIMESTAMPS = [3000, 2001, 2000, 1000, 0];

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
export const someOf = (random, list, share = 0.5) => list.filter(() => random.chance(share));
