import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { client, dropTables, lines, load, run } from './import-harness.js';

describe('a JSON array', () => {
  it('keeps integers exact, and nested values as their text', async () => {
    const content = '\ufeff [\r\n {\r\n  "id": 9007199254740993,\r\n  "n": [ {"a": 1.10}, "]" ]\r\n }\r\n]\r\n';
    expect(await load(content)).toEqual([{ id: 9007199254740993n, n: '[{"a":1.10},"]"]' }]);
  });

  it('gives the rows that its objects give as JSON Lines, whatever their escapes', async () => {
    const unit = fc.constantFrom(
      '\\"',
      '\\\\',
      '\\n',
      '\\/',
      '\\u00e9',
      '\\u9f99',
      '\\ud83d\\ude00',
      '龙',
      '😀',
      '\ufeff',
      '}',
      'a',
    );
    const same = async (texts, space) => {
      const objects = texts.map((text, id) => `{"v":"${text}","n":{"${text}":[-1.0e3,null,true]},"id":${id}}`);
      const rows = await load(objects.join('\n'));
      await dropTables();
      expect(await load(`[${space}${objects.join(`${space},`)}]`)).toEqual(rows);
      await dropTables();
    };
    const texts = fc.array(fc.string({ unit }), { minLength: 1 });
    await fc.assert(fc.asyncProperty(texts, fc.constantFrom('', '\r\n\t'), same), { seed: 1, numRuns: 30 });
  });

  it('is read across chunks, on one line and gzipped', async () => {
    const textOf = (n) => '龙😀\\ud83d\\ude00\\n'.repeat(n % 30);
    const objects = Array.from({ length: 2000 }, (_, n) => `{"id":${n},"v":"${textOf(n)}"}`);
    expect((await load(gzipSync(`[${objects}]`))).map(({ v }) => v)).toEqual(objects.map((it) => JSON.parse(it).v));
  });

  const many = `[\r\n${lines(5000, (n) => `{\r\n"id": ${n}},\r`)}`;

  it.each([
    ['a repeated key', `${many}{"id":7}]`, /line 10002: The key \(id = "7"\) is also on line 14/],
    ['no end', `${many}{"id":0}`, /line 10002: The file ends before its array does/],
    ['an end inside an object', '[{"id":1,"v":[]', /line 1: The file ends before its array does/],
    ['a broken token', `${many}{\n"id":0,\n'v':1}]`, /line 10003: The text is not valid JSON at ", 'v':1/],
    ['NaN, as Python writes it', '[{"id":1,\n"v": NaN}]', /line 2: The text is not valid JSON at ": NaN/],
    ['a broken object', '[{"id":1},\n{"id":2,}]', /line 2: .* is not valid JSON/],
    ['a lost comma', '[{"id":1}\n{"id":2}]', /line 2: .* The file must be one JSON array of objects/],
    ['a last comma', '[{"id":1},\n]', /line 2: "]" is not allowed here. The file must be one JSON array of objects/],
    ['a second array', '[{"id":1}]\n[{"id":2}]', /line 2: .* The file must be one JSON array of objects/],
    ['arrays as rows', '[["id"],[1]]', /line 1: .* The file must be one JSON array of objects/],
    ['an endless object', `[{"id":"${'x'.repeat(9_000_000)}`, /line 1: The object is longer than 8 MiB/],
    ['no rows', '[]', /The file has no rows/],
  ])('is refused for %s, and nothing is written', async (_, content, message) => {
    await expect(run(content)).rejects.toThrow(message);
    expect(await client.listTables()).toEqual([]);
  });
});
