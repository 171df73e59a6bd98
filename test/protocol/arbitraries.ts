import fc from 'fast-check';
import { INT64_MAX, INT64_MIN } from '../../src/protocol/limits.js';
import { AUTO_INCREMENT, INF_MAX, INF_MIN, ProtocolError } from '../../src/protocol/values.js';

export const check = (property, numRuns = 500) => fc.assert(property, { seed: 20151231, numRuns });

export const integer = fc.oneof(
  fc.constantFrom(INT64_MIN, INT64_MIN + 1n, -256n, -1n, 0n, 1n, 255n, 256n, 2n ** 53n + 1n, INT64_MAX - 1n, INT64_MAX),
  fc.bigInt(INT64_MIN, INT64_MAX),
);

// Small alphabets make shared prefixes and equal values common.
const edgeCharacter = fc.constantFrom(...'\0\x01\x02a\x7f\x80ÿ表\ud7ff\ue000\ufeff\ufffd\uffff😀\u{10000}\u{10ffff}');
export const text = fc.oneof(
  fc.string({ unit: edgeCharacter, maxLength: 3 }),
  fc.string({ unit: 'binary' }),
  fc.string({ maxLength: 120, size: 'max' }),
  fc.constantFrom('', '\ufeffa', 'a'.repeat(1023), 'a'.repeat(1024), '\0'.repeat(1024), '😀'.repeat(256)),
);

export const bytes = fc
  .oneof(
    fc.array(fc.constantFrom(0, 1, 2, 0x61, 0x80, 0xc3, 0xed, 0xfe, 0xff), { maxLength: 3 }),
    fc.uint8Array({ maxLength: 40, size: 'max' }),
    fc.constantFrom(0, 1, 0xff).map((byte) => Buffer.alloc(1024, byte)),
  )
  .map((content) => Buffer.from(content));

export const value = fc.oneof(integer, text, bytes, fc.double(), fc.boolean());

const keyCell = fc.record({
  name: text,
  value: fc.oneof(integer, text, bytes, fc.constantFrom(INF_MIN, INF_MAX, AUTO_INCREMENT)),
});

const cell = fc.record(
  {
    name: fc.oneof(fc.constantFrom('name', 'nami', 'names', '公司'), text),
    value,
    timestamp: integer,
    operation: fc.constantFrom('DELETE_ALL_VERSIONS', 'DELETE_ONE_VERSION', 'INCREMENT'),
  },
  { requiredKeys: ['name'] },
);

export const row = fc.record({
  key: fc.array(keyCell, { minLength: 1, maxLength: 4 }),
  cells: fc.array(cell, { maxLength: 6 }),
  deleted: fc.boolean(),
});

const edit = fc.record({
  at: fc.nat(),
  remove: fc.nat(5),
  insert: fc.oneof(
    fc.array(fc.nat(12), { maxLength: 3 }),
    fc.uint8Array({ maxLength: 4 }),
    // Lengths that would overflow or ask for gigabytes, as 32-bit numbers and as a varint.
    fc.constantFrom([255, 255, 255, 127], [255, 255, 255, 255], [0, 0, 0, 128], [255, 255, 255, 255, 7]),
  ),
});

/** Random bytes, and valid ones that were cut short or edited in a few places. */
export function damaged(valid) {
  const applyEdit = (content, { at, remove, insert }) => {
    const start = at % (content.length + 1);
    return Buffer.concat([content.subarray(0, start), Buffer.from(insert), content.subarray(start + remove)]);
  };
  return fc.oneof(
    bytes,
    fc.tuple(valid, fc.nat()).map(([content, at]) => content.subarray(0, at % (content.length + 1))),
    {
      weight: 6,
      arbitrary: fc
        .tuple(valid, fc.array(edit, { minLength: 1, maxLength: 3 }))
        .map(([content, edits]) => edits.reduce(applyEdit, content)),
    },
  );
}

/** What `decode` returns, or undefined if it throws a ProtocolError. Any other error fails the test. */
export function unlessRefused(decode) {
  try {
    return decode();
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}
