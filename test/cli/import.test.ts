import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { tableNameOfFile } from '../../src/cli/dev-tables.js';
import { importCommand } from '../../src/cli/import.js';
import { client, dropTables, file, folder, lines, load, local, reports, run, stored } from './import-harness.js';

describe('a file as people save it', () => {
  const CLEAN = 'id,name,price,ok\n1,龙井,12.5,true\n2,"a, b",,false\n';
  const ROWS = [
    { id: 1n, name: '龙井', price: 12.5, ok: true },
    { id: 2n, name: 'a, b', ok: false },
  ];
  const gbk = Buffer.from(CLEAN.replace('龙井', '\xc1\xfa\xbe\xae'), 'latin1');
  const tabs = 'id\tname\tprice\tok\r\n1\t龙井\t12.5\tTRUE\r\n2\ta, b\t\tFALSE\r\n';

  it.each([
    ['clean', CLEAN],
    ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone, and none at the end', CLEAN.trim().replaceAll('\n', '\r')],
    ['blank rows', `\n${CLEAN.replaceAll('\n', '\n,,,\n \n')}`],
    ['semicolons and decimal commas', 'id;name;price;ok\n1;龙井;12,5;True\n2;a, b;;False\n'],
    ['a sep= line', 'sep=;\r\nid;name;price;ok\r\n1;龙井;12.5;true\r\n2;a, b;;false\r\n'],
    ['tabs', tabs],
    ['tabs and padding', tabs.replaceAll('\t', ' \t ')],
    ['titles above the header', `茶叶 "sales", 2025\nExported:,today,,\n\n${CLEAN}`],
    ['padding, and a key in capitals', 'ID , name , price , ok\n 1 , 龙井 , 12.5 , true\n 2 , "a, b" , , false\n'],
    ['separators at the ends of lines', CLEAN.replaceAll('\n', ',\n')],
    ['full-width digits', CLEAN.replace('12.5', '１２．５')],
    ['gzip', gzipSync(CLEAN)],
    [
      'gzip in two parts, and GBK',
      Buffer.concat([gzipSync(gbk.subarray(0, 20)), gzipSync(gbk.subarray(20))]),
      { encoding: 'gbk' },
    ],
    ['no header', CLEAN.replace(/.*\n/, ''), { columns: ['ID', 'name', 'price', 'ok'] }],
    ['no header, and semicolons', '\n1;龙井;12,5;True\n2;a, b;;False\n', { columns: ['id', 'name', 'price', 'ok'] }],
    ['no header, and padding', '1, 龙井, 12.5, true\n2, "a, b", , false\n', { columns: ['id', 'name', 'price', 'ok'] }],
    ['GBK', gbk, { encoding: 'gbk' }],
    ['UTF-16', Buffer.from(`\ufeff${tabs}`, 'utf16le'), { encoding: 'utf-16le' }],
    [
      'JSON Lines',
      '\ufeff{"id":1,"name":"龙井","price":12.5,"ok":true}\r\n\r\n{"ok":false,"ID":2,"name":"a, b","price":null}',
    ],
  ])('gives the same table with %s', async (_, content, options) => {
    expect(await load(content, options)).toEqual(ROWS);
  });

  it('reads quotes inside an unquoted cell as text', async () => {
    expect(await load('id,at,size\n1,12.5"N 7.1"W,5"\n2,"""a"" b",a""b\n')).toEqual([
      { id: 1n, at: '12.5"N 7.1"W', size: '5"' },
      { id: 2n, at: '"a" b', size: 'a""b' },
    ]);
  });

  it('keeps values that start with a quote, wherever a chunk of the file ends', async () => {
    const rows = await load(`v,id\n${lines(3000, (n) => `"""${'x'.repeat(n % 200)}",${n}`)}`);
    expect(rows.map(({ v }) => v)).toEqual(rows.map((_, n) => `"${'x'.repeat((n + 1) % 200)}`));
  });

  it('reads from a pipe', async () => {
    const pipe = join(folder, 'pipe');
    execFileSync('mkfifo', [pipe]);
    const [rows] = await Promise.all([load('', { file: pipe }), writeFile(pipe, CLEAN)]);
    expect(rows).toEqual(ROWS);
  });

  it('keeps any text exactly, in CSV and in JSON Lines', async () => {
    const unit = fc.constantFrom('"', ',', ';', '\t', '\n', '\r', ' ', '\\', '}', '龙', '😀', '\ufeff', '0');
    const texts = fc.array(fc.string({ unit, minLength: 1 }), { minLength: 1 });
    const roundTrip = async (values, separator) => {
      const rows = values.map((v, id) => ({ id, v }));
      const content = separator
        ? [`id${separator}v`, ...rows.map(({ id, v }) => `${id}${separator}"${v.replaceAll('"', '""')}"`)]
        : rows.map((row) => JSON.stringify(row));
      expect((await load(content.join('\r\n'), { types: { v: 'STRING' } })).map(({ v }) => v)).toEqual(values);
      await dropTables();
    };
    await fc.assert(fc.asyncProperty(texts, fc.constantFrom(',', ';', '\t', ''), roundTrip), { seed: 1, numRuns: 60 });
  });
});

describe('types', () => {
  const columnOf = async (cells, separator = ',', options = {}) => {
    const content = `id${separator}v\n${lines(cells.length, (n) => `${n}${separator}"${cells[n - 1]}"`)}`;
    return (await load(content, options)).map(({ v }) => v);
  };

  it.each([
    [
      ['9007199254740993', '-9223372036854775808', ' 5 ', '', ' '],
      [9007199254740993n, -(2n ** 63n), 5n, undefined, undefined],
    ],
    [
      ['1', '2.50', '1e5', '1.5E-7', '-0', '.5', '−3'],
      [1, 2.5, 100_000, 1.5e-7, -0, 0.5, -3],
    ],
    [
      ['0.30000000000000004', '0.10000000000000001'],
      [0.1 + 0.2, 0.1],
    ],
    [
      ['1,234.5', '2'],
      [1234.5, 2],
    ],
    [['1.234'], [1.234]],
  ])('reads %j as numbers', async (cells, values) => {
    expect(await columnOf(cells)).toEqual(values);
  });

  it.each([
    ['1', '007'],
    ['1', '+8613800000000'],
    ['1', '1e5'],
    ['1', '9223372036854775808'],
    ['1.5', '9007199254740993'],
    ['1.5', '0.12345678901234567890123'],
    ['1.5', '1.0e999'],
    ['1.5', 'NaN'],
    ['1.5', '$2'],
    ['1', '192.168.100.200x'],
    ['true', 'maybe'],
  ])('keeps a column with %s and %s as text, and says why', async (first, second) => {
    expect(await columnOf([first, second])).toEqual([first, second]);
    expect(reports).toContain(`"v" is STRING, to keep "${second}" on line 3 as it is written.`);
  });

  it('takes the type from the whole column, not from its start', async () => {
    const { columns } = await run(`id,v\n${lines(12_000, (n) => `${n},${n}`)}x,0.5\n`);
    expect(columns).toEqual([
      { name: 'id', type: 'STRING' },
      { name: 'v', type: 'DOUBLE' },
    ]);
    expect(await stored()).toHaveLength(12_001);
  });

  it('settles a doubtful number by another column, or by --decimal', async () => {
    expect(await load('id;a;b\n1;1.234;1.234,5\n')).toEqual([{ id: 1n, a: 1234n, b: 1234.5 }]);
    await dropTables();
    expect(await columnOf(['1,234'], ';', { decimal: 'comma' })).toEqual([1.234]);
    await dropTables();
    expect(await columnOf(['1,234'], ',', { decimal: 'point' })).toEqual([1234n]);
  });

  it('takes types from the table, then from --types, whatever the spelling of the header', async () => {
    const key = [{ name: 'user_id', type: 'STRING' }];
    await client.createTable({ name: 't', key, columns: [{ name: 'price', type: 'DOUBLE' }] });
    const types = { price: 'STRING', n: 'INTEGER', ok: 'BOOLEAN', raw: 'BINARY' };
    expect(await load('User ID,PRICE,N,ok,raw\n1,2,007,yes,AP8=\n', { key: undefined, types })).toEqual([
      { user_id: '1', price: 2, n: 7n, ok: true, raw: Buffer.from([0, 255]) },
    ]);
    expect(reports).toContain('"price" stays DOUBLE, as the table declares it.');
  });

  it('keeps JSON numbers exact, strings as strings and nested values as their text', async () => {
    const nested = '{"2":[9007199254740993,1.10],"1":{"__proto__":"a } b"}}';
    const [row] = await load(`{"id":9007199254740993, "s":"5", "e":"", "x":1e5, "__proto__":1, "n": ${nested}}`);
    expect(Object.entries(row)).toEqual(
      Object.entries({ id: 9007199254740993n, ['__proto__']: 1n, e: '', n: nested, s: '5', x: 100_000 }),
    );
  });

  it('declares the first 32 columns that have plain names, and stores all', async () => {
    const names = ['单价', ...Array.from({ length: 33 }, (_, n) => `c${n}`)];
    const [row] = await load(`编号,${names}\n1,${names.map(() => 1)}\n`, { key: ['编号'] });
    expect(Object.keys(row)).toHaveLength(35);
    const declared = names.slice(1, 33).map((name) => ({ name, type: 'INTEGER' }));
    expect((await client.describeTable('t')).columns).toEqual(declared);
    expect(reports.join()).toContain('does not declare "单价", "c32", so');
  });

  it('says when an existing table does not declare a column', async () => {
    await run('id,a\n1,x\n');
    await run('id,a,city\n2,y,Lagos\n');
    expect(reports.join()).toContain('does not declare "city", so');
  });

  it('keeps apart names that differ only in where their digits are split', async () => {
    await run('id,v_1_25\n1,1\n');
    expect((await load('id,v_12_5\n2,2\n'))[1]).toEqual({ id: 2n, v_12_5: 2n });
  });

  it('keeps IP addresses as text in a file with decimal commas', async () => {
    expect(await load('id;ip;b\n1;10.100.200.100;2,5\n2;192.168.100.200;3\n')).toEqual([
      { id: 1n, ip: '10.100.200.100', b: 2.5 },
      { id: 2n, ip: '192.168.100.200', b: 3 },
    ]);
  });

  it('refuses a header that comes again in another letter case', async () => {
    await expect(run('id,a\n1,x\nID,A\n2,y\n')).rejects.toThrow(/line 3: The header is repeated/);
  });

  it('names a workbook as such', async () => {
    const workbook = join(folder, 'book.xlsx');
    await writeFile(workbook, Buffer.from('PK\x03\x04\xff', 'latin1'));
    await expect(run('', { file: workbook })).rejects.toThrow(/workbook.*CSV/);
  });
});

describe('a file that cannot be imported', () => {
  const many = `id,v\r\n${lines(9000, (n) => `${n},"a\r\nb"\r`)}`;

  it.each([
    ['a repeated key', `${many}7,x`, /line 18002: The key \(id = "7"\) is also on line 14/],
    ['a key repeated in another spelling', 'id\n7\n007\n', /line 3: .* also on line 2/, { types: { id: 'INTEGER' } }],
    ['a key repeated with padding', 'id,v\n7,a\n 7,b\n', /line 3: .* also on line 2/],
    ['a missing key', 'id,v\n1,a\n ,b\n', /line 3: The key column "id" has no value/],
    ['a null key', '{"id":1}\n\n{"id":null}', /line 3: The key column "id" has no value/],
    ['a key such as 1.0', 'id\n1.0\n', /line 2: .* whole number or text. Give --types "id=integer"/],
    ['a long key', `id\n${'龙'.repeat(342)}\n`, /line 2: "id" has 1,026 bytes/],
    ['a long value', `id,v\n1,${'x'.repeat(2 ** 21 + 1)}\n`, /line 2: "v" has 2,097,153 bytes/],
    ['an endless row', `id,v\n1,"${'x'.repeat(9_000_000)}`, /line 2: The row is longer than 8 MiB/],
    ['a short row', 'id,a,b\n1,2\n', /line 2: The row has 2 cells, but the header on line 1 has 3/],
    ['a long row', 'id,a\n1,2,5\n', /line 2: The row has 3 cells.* Put a value that contains "," in quotes/],
    ['an open quote', `${many}0,"x\n9999,y\n`, /line 18002: A quote that opens in this row is never closed/],
    ['a quote that swallows a row', 'id,v\n1,a\n2,"b\n3,"c"\n', /line 3: A value contains a quote/],
    ['a repeated name', 'id,v, v\n1,2,3\n', /line 1: Two columns are named "v"/],
    ['a column with no name', 'id,,v\n1,2,3\n', /line 2: Column 2 has a value, but no name/],
    ['a name that the service refuses', 'id,#\n1,2\n', /line 1: Tablestore refuses the column name "#"/],
    ['a second header', 'id,v\n1,a\nid,v\n2,b\n', /line 3: The header is repeated/],
    ['a row above the header', '1,a\nid,v\n2,b\n', /line 1: This looks like a row/],
    ['a total', 'id,v\n1,2\nTotal,2\n', /line 3: The last row looks like a total/],
    ['no header', '1,a\n2,b\n', /No header names the key \("id"\). Line 1 has "1", "a".* --columns a,b,c/],
    ['no rows', 'id,v\n', /The file has no rows/],
    ['no --key', 'a;b\n1;2\n', /needs --key.* Line 1 has "a", "b"/, { key: undefined }],
    ['1.234 among semicolons', 'id;v\n1;5\n2;1.234\n', /line 3: "1.234" in "v" can be read in more than one way/],
    ['1,234', 'id,v\n1,"1,234"\n', /line 2: .* Give --decimal point/],
    ['1,5 among commas', 'id,v\n1,"1,5"\n', /line 2: .* or --types "v=string"/],
    ['a wrong type', 'id,v\n1,2\n2,2.5\n', /line 3: "v" is INTEGER, but "2.5"/, { types: { v: 'INTEGER' } }],
    ['a rounded integer', 'id,v\n1,9007199254740993\n', /line 2: "v" is DOUBLE/, { types: { v: 'DOUBLE' } }],
    ['--types for no column', 'id,v\n1,2\n', /--types names "w"/, { types: { w: 'STRING' } }],
    ['GBK read as UTF-8', Buffer.from(`${many}0,\xc1\xfa`, 'latin1'), /line 18002: The text is not utf-8.* gbk/],
    ['UTF-16 read as UTF-8', Buffer.from('\ufeffid\n1\n', 'utf16le'), /line 1: .* utf-16le/],
    ['UTF-16 with no BOM', Buffer.from('id\n1\n', 'utf16le'), /line 1: .* utf-16le/],
    ['UTF-8 read as GBK', 'id,v\n1,龙\n', /line 2: The text is not gbk/, { encoding: 'gbk' }],
    ['an unknown encoding', 'id\n1\n', /There is no encoding "ansi"/, { encoding: 'ansi' }],
    ['a cut gzip file', gzipSync(many).subarray(0, -20), /The gzip file is damaged \(unexpected end of file\)/],
    ['GBK in a gzip file', gzipSync(Buffer.from(`${many}0,\xc1\xfa`, 'latin1')), /line 18002: The text is not utf-8/],
    ['text after a closing quote', 'id,v\n1,"a" b\n', /line 2: A value contains a quote/],
    ['a space before an opening quote', 'id,v\n1, "a"\n', /line 2: A value contains a quote/],
    ['too few --columns', '1,a,b\n', /line 1: The row has 3 cells, but --columns has 2/, { columns: ['id', 'v'] }],
    ['--columns without the key', '1,a\n', /--columns does not name the key column "id"/, { columns: ['a', 'b'] }],
    ['--columns beside a header', 'id,v\n1,a\n', /line 1: This line is a header/, { columns: ['id', 'v'] }],
    ['--columns for JSON', '{"id":1}', /Leave --columns out/, { columns: ['id'] }],
    ['--skip past the end', 'id\n1\n', /--skip is 2, but the file has only 1 row/, { skip: 2 }],
    ...['A', 'A=', 'A==', 'AA=', '=', 'AAAA=', 'AAA==', 'A=A=', 'AA*A'].map((text) => [
      `the base64 ${text}`,
      `id,v\n1,${text}\n`,
      /line 2: "v" is BINARY, but .* is not base64/,
      { types: { v: 'BINARY' } },
    ]),
    ['broken JSON', '{"id":1}\n{"id":2,}\n', /line 2: .* is not valid JSON/],
    ['a repeated JSON field', '{"id":1,"v":1,"v":2}', /line 1: Two columns are named "v"/],
    ['mixed JSON types', '{"id":1,"v":1}\n{"id":2,"v":"1"}', /line 2: "v" is a string here .* a number on line 1/],
    ['half a character', '{"id":1,"v":"\\ud800"}', /line 1: "v" has half of a/],
    ['no file', '', /no such file/, { file: 'missing.csv' }],
    ['a folder', '', /It is a folder/, { file: tmpdir() }],
  ])('is refused for %s, and nothing is written', async (_, content, message, options) => {
    await expect(run(content, options)).rejects.toThrow(message);
    expect(await client.listTables()).toEqual([]);
  });

  it('is refused if it grows after its check', async () => {
    const grow = (line) => line.startsWith('Checked') && appendFileSync(file, '1\n');
    await expect(run('id\n1\n', {}, grow)).rejects.toThrow(/The file changed.* Nothing was written/);
    expect(await client.listTables()).toEqual([]);
  });
});

describe('a file with no key, where rows may be numbered', () => {
  const NUMBERED = { key: undefined, numbersRows: true };

  it.each([
    ['commas', 'name,price\nb,2.5\n\nb,2.5\na,1\n'],
    ['a title, and semicolons', 'Teas, 2025\n\nname;price\nb;2,5\nb;2,5\na;1\n'],
    ['a title filled up with commas', 'Teas,\nname,price\nb,2.5,\nb,2.5,\na,1,\n'],
    ['no header', 'b\t2.5\nb\t2.5\na\t1\n', { columns: ['name', 'price'] }],
    ['JSON', '[{"name":"b","price":2.5},{"price":2.5,"name":"b"},{"name":"a","price":1}]'],
  ])('keeps its order and its repeats with %s', async (_, content, options) => {
    expect(await load(content, { ...NUMBERED, ...options })).toEqual([
      { row_number: 1n, name: 'b', price: 2.5 },
      { row_number: 2n, name: 'b', price: 2.5 },
      { row_number: 3n, name: 'a', price: 1 },
    ]);
  });

  it.each([
    ['a,1\nb,2\n', /line 1: This looks like a row and not a header.* --columns a,b,c/],
    ['row_number,v\n7,a\n', /has its own "row_number". Give --key/],
    ['name,n\na,1\nTotal,1\n', /line 3: The last row looks like a total/],
  ])('is refused as %j', async (content, message) => {
    await expect(run(content, NUMBERED)).rejects.toThrow(message);
  });
});

describe('a table that exists', () => {
  it('keeps its rows, and gets no others, unless --overwrite is given', async () => {
    await run('id,old\n9000,a\n');
    const content = `id,v\n${lines(9000, (n) => `${n},new`)}`;
    await expect(run(content)).rejects.toThrow(/line 9001: .* already has the row \(id = "9000"\).* --overwrite/);
    expect(await stored()).toEqual([{ id: 9000n, old: 'a' }]);
    expect((await load(content, { overwrite: true })).at(-1)).toEqual({ id: 9000n, v: 'new' });
  });

  it('takes new rows, but not another key', async () => {
    await run('id,v\n1,a\n');
    expect(await load('id,v\n2,5\n')).toEqual([
      { id: 1n, v: 'a' },
      { id: 2n, v: '5' },
    ]);
    await expect(run('id,v\n3,b\n', { key: ['v'] })).rejects.toThrow('exists with the key "id"');
  });

  it('fills in an auto-increment column that the file leaves out', async () => {
    const key = [
      { name: 'id', type: 'STRING' },
      { name: 'n', type: 'INTEGER', autoIncrement: true },
    ];
    await client.createTable({ name: 't', key });
    const rows = await load('id,v\na,x\na,y\n', { key: undefined });
    expect(rows).toEqual(['x', 'y'].map((v) => ({ id: 'a', n: expect.any(BigInt), v })));
  });
});

describe('the command', () => {
  const parse = (...args) =>
    importCommand()
      .exitOverride()
      .configureOutput({ writeErr: () => undefined })
      .parseAsync(['t', file, ...args], { from: 'user' });

  it('imports into the instance that the environment names, and says which', async () => {
    vi.stubEnv('TABLESTORE_ENDPOINT', local.endpoint);
    for (const name of ['INSTANCE_NAME', 'ACCESS_KEY_ID', 'ACCESS_KEY_SECRET'])
      vi.stubEnv(`TABLESTORE_${name}`, 'local');
    const log = vi.spyOn(console, 'log').mockReturnValue();
    onTestFinished(() => vi.unstubAllEnvs().restoreAllMocks());
    await writeFile(file, 'b,a,v\n1,2,3\n');
    await parse('--key', 'a, b', '--types', 'a=String', '--types', 'v=double');

    expect(await stored()).toEqual([{ a: '2', b: 1n, v: 3 }]);
    expect(log.mock.calls.flat()).toEqual([
      `Importing ${file} into t at ${local.endpoint} (instance local).`,
      'Checked 1 row of CSV: a STRING, b INTEGER, v DOUBLE.',
      'Created the table t, with the key (a, b).',
      'Imported 1 row into t.',
    ]);
  });

  it('lists the types when given an unknown one', async () => {
    await expect(parse('--types', 'a=date')).rejects.toThrow('one of string, integer, double, boolean, binary');
  });
});

it('names a table after a file, and keeps files with Chinese names apart', () => {
  const paths = ['data/orders.csv', 'Sales 2025.csv.gz', '2025-q1.jsonl', '订单.csv', '用户.csv'];
  const names = paths.map(tableNameOfFile);
  expect(names.slice(0, 3)).toEqual(['orders', 'Sales_2025', 'table_2025_q1']);
  expect(names[3]).toMatch(/^table_[0-9a-f]{6}$/);
  expect(names[4]).not.toBe(names[3]);
});
