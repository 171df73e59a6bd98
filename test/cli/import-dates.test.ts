import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { client, dropTables, lines, load, reports, run } from './import-harness.js';

const fileOf = (cells) => `id,v\n${lines(cells.length, (n) => `${n},"${cells[n - 1]}"`)}`;
const columnOf = async (cells, options) => (await load(fileOf(cells), options)).map(({ v }) => v);
const DATETIME = { types: { v: 'DATETIME' } };

describe('dates', () => {
  it.each([
    ['2024-01-31', ['1/31/2024', '31.01.2024', '31. 1. 2024', '31-01-2024', '2024/1/31', '2024.01.31', '2024-1-31']],
    ['2024-01-31', ['2024年1月31日', '2024年1月31日 星期三', '2024년 1월 31일', '２０２４/１/３１', ' 2024-01-31 ']],
    [
      '2000-04-01',
      ['Apr 1 2000', 'April 1st, 2000', '01-APR-2000', '1Apr2000', 'Saturday, April 1, 2000', 'Sat 2000/4/1'],
    ],
    ['2024-09-03', ['Sept. 3, 2024', '3rd of September 2024', '3 de septiembre de 2024', '2024-Sep-03']],
    ['2024-03-01', ['1. März 2024', '1er mars 2024', 'Freitag, 1. März 2024']],
    [
      '2024-01-31T21:05',
      ['1/31/2024 9:05 PM', '1/31/2024, 9:05\u202fp.m.', 'Jan 31, 2024 at 9:05pm', '2024-01-31 09:05 PM'],
    ],
    ['2024-01-31T00:05:09', ['1/31/2024 12:05:09 AM', '31.01.2024 0:05:09', 'Wed Jan 31 00:05:09 2024']],
    ['2024-01-31T12:00', ['Jan 31 2024 12 PM', '2024/1/31 下午12:00', '2024年1月31日12:00', '2024/01/31T12:00']],
    ['2024-01-31T09:30:00.250', ['31/01/2024 09:30:00.250', '31.01.2024 09:30:00,250']],
    ['2024-01-31T09:30:00Z', ['Wed, 31 Jan 2024 09:30:00 GMT', 'Wed Jan 31 09:30:00 UTC 2024']],
    [
      '2024-01-31T09:30:00+08:00',
      ['31/Jan/2024:09:30:00 +0800', 'Wed Jan 31 2024 09:30:00 GMT+0800 (China Standard Time)'],
    ],
  ])('give %s from %j', async (iso, cells) => {
    expect(await columnOf(cells)).toEqual(cells.map(() => iso));
  });

  it('give the day that Intl wrote, in any of its styles', async () => {
    const locales = fc.constantFrom('en-US', 'en-GB', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'zh', 'ja', 'ko');
    const days = fc.array(fc.integer({ min: -20_000, max: 40_000 }), { minLength: 12, maxLength: 24 });
    const readBack = async (numbers, locale, dateStyle) => {
      const dates = [30, ...numbers].map((day) => new Date(day * 86_400_000));
      const format = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' });
      const read = await columnOf(dates.map((date) => format.format(date)));
      await dropTables();
      expect(read).toEqual(dates.map((date) => date.toISOString().slice(0, 10)));
    };
    const styles = fc.constantFrom('medium', 'long', 'full');
    await fc.assert(fc.asyncProperty(days, locales, styles, readBack), { seed: 1, numRuns: 80 });
  });

  it('page in order of time as a key, in CSV and in JSON, and the import says what it did', async () => {
    const cells = ['1/9/2024', '12/31/2023', '31.01.2024', '2024/1/30', 'Apr 1 2000'];
    const rows = ['2000-04-01', '2023-12-31', '2024-01-09', '2024-01-30', '2024-01-31'].map((id) => ({ id }));
    expect(await load(`id\n${cells.join('\n')}`)).toEqual(rows);
    expect(reports).toContain('"id" holds dates: "1/9/2024" is stored as "2024-01-09".');
    expect(await load(JSON.stringify(cells.map((id) => ({ id }))), { overwrite: true })).toEqual(rows);
  });

  it.each([
    [['1/2/2024'], { dateOrder: 'dmy' }, ['2024-02-01']],
    [['1/2/2024', '2024/3/4'], { dateOrder: 'mdy' }, ['2024-01-02', '2024-03-04']],
    [['1/1/2024', '2/2/2024'], {}, ['2024-01-01', '2024-02-02']],
    [['12/31/49', '1/2/50', '31-Jan-24'], { firstYear: 1950 }, ['2049-12-31', '1950-01-02', '2024-01-31']],
    [['24/01/31'], { firstYear: 2000, dateOrder: 'ymd' }, ['2024-01-31']],
    [['1/31/2024', 'N/A', '', '12/31/9999'], {}, ['2024-01-31', 'N/A', undefined, '9999-12-31']],
    [['2024-01-30 10:00:00', '1/31/2024 9:00:00'], {}, ['2024-01-30 10:00:00', '2024-01-31 09:00:00']],
    [
      ['1/31/2024 9:00 EST', '7/31/2024 9:00 EDT'],
      { timeZone: 'America/New_York' },
      ['2024-01-31T09:00-05:00', '2024-07-31T09:00-04:00'],
    ],
  ])('%j with %j give %j', async (cells, options, values) => {
    expect(await columnOf(cells, options)).toEqual(values);
  });

  it("take their order from the file's other columns, and their nature from the column's name", async () => {
    expect(await load('id,a,b,ship_date\n1,1/2/2024,13/2/2024,2024.1.2\n')).toEqual([
      { id: 1n, a: '2024-02-01', b: '2024-02-13', ship_date: '2024-01-02' },
    ]);
  });

  it.each([
    [['2024-01-31', '2024-01-31 09:30:00', '2024-01-31T09:30:00.120+0800', '2024-01-31 09:30:00 UTC']],
    [['8-15', '1/2', 'Jan 2024', 'May 5', '9:30']],
    [['1.2.3', '10.11.12', '1.10.24']],
    [['2024.1.2', '2023.3.14']],
    [['10-11-12', 'MAR-12-34', '1-2-3456']],
    [['01-02-03', '20-45-77', '40-47-84']],
    [['call back', 'sent', '1/2/2024']],
    [['due 1/31/2024', '12 Main 2024']],
    [['1/2/2024', '1/31/2024'], { types: { v: 'STRING' } }],
  ])('leave %j as it is written', async (cells, options) => {
    expect(await columnOf(cells, options)).toEqual(cells);
  });

  it('are not seen in a column of versions', async () => {
    expect(await load('id,version,update_version\n1,2024.01.31,2024.1.2\n')).toEqual([
      { id: 1n, version: '2024.01.31', update_version: '2024.1.2' },
    ]);
  });

  it('stay as written beside a value that is not a date, which the import names', async () => {
    const cells = ['1/31/2024', '2/30/2024', '3/1/2024'];
    expect(await columnOf(cells)).toEqual(cells);
    expect(reports).toContain('"v" is kept as it is written, since "2/30/2024" on line 3 is not a date.');
  });
});

describe('a datetime', () => {
  it.each([
    ['2024-01-31', undefined, '2024-01-31T00:00Z'],
    ['1969-12-31T23:59:59.123456Z', undefined, '1969-12-31T23:59:59.123Z'],
    ['2024-01-31 09:30:00+08', 'UTC', '2024-01-31T01:30Z'],
    ['31.01.2024', 'Europe/Berlin', '2024-01-30T23:00Z'],
    ['31.03.2024 03:00', 'Europe/Berlin', '2024-03-31T01:00Z'],
    ['2018-11-04', 'America/Sao_Paulo', '2018-11-04T03:00Z'],
    ['1/31/2024 9:30 PM', '-03:30', '2024-02-01T01:00Z'],
  ])('stores %s in %s as the milliseconds of %s', async (cell, timeZone, instant) => {
    expect(await columnOf([cell, ' '], { ...DATETIME, timeZone })).toEqual([BigInt(Date.parse(instant)), undefined]);
  });

  it('can be a key, also of a table that exists', async () => {
    const options = { types: { id: 'DATETIME' } };
    await run('id\n13.01.1970\n', options);
    expect(await load('id\n1970-01-01\n', options)).toEqual([{ id: 0n }, { id: 12n * 86_400_000n }]);
    await expect(run('id\n1970-01-02\n')).rejects.toThrow(/line 2: .* --types "id=datetime"/);
  });
});

describe('dates that cannot be imported', () => {
  it.each([
    [
      ['1/1/2024', '1/9/2024'],
      /line 3: "1\/9\/2024" in "v" .* --date-order dmy \(day first\) or mdy .*--types "v=string"/,
    ],
    [['12/31/23'], /line 2: "12\/31\/23" in "v" .* Give --first-year/],
    [['31.01.24'], /line 2: .* --date-order dmy \(day first\) or ymd \(year first\) and --first-year/],
    [['13/1/2024', '1/13/2024'], /line 3: "1\/13\/2024" .* another order than "13\/1\/2024" on line 2/],
    [['1/13/2024'], /line 2: "1\/13\/2024" in "v" is not a date with the day first/, { dateOrder: 'dmy' }],
    [['1/31/2024 9:00 CST'], /line 2: "1\/31\/2024 9:00 CST" .* --time-zone/],
    [['1/31/2024 9:00 EST', '1/31/2024 9:00 PST'], /line 3: .* is not in the zone/, { timeZone: 'America/New_York' }],
    [['2024-01-31 09:30'], /line 2: "2024-01-31 09:30" in "v" .* --time-zone/, DATETIME],
    [['2024-01-31', '45322'], /line 3: "v" is a datetime, but "45322" is not a date/, DATETIME],
    [['soon'], /line 2: "v" is a datetime, but "soon" is not a date/, DATETIME],
    [
      ['2024-01-01 02:30', '2024-03-31 02:30'],
      /line 3: The clocks in Europe\/Berlin change/,
      { ...DATETIME, timeZone: 'Europe/Berlin' },
    ],
    [
      ['2024-01-01 02:30', '2024-10-27 02:30'],
      /line 3: The clocks in Europe\/Berlin change/,
      { ...DATETIME, timeZone: 'Europe/Berlin' },
    ],
    [['2024-01-31'], /There is no time zone "local"/, { timeZone: 'local' }],
    [['1/31/2024', '2024-01-31'], /line 3: The key \(v = "2024-01-31"\) is also on line 2/, { key: ['v'] }],
    [['2024-01-31T08:00+08:00', '2024-01-31'], /line 3: .* is also on line 2/, { ...DATETIME, key: ['v'] }],
  ])('are refused as %j, and nothing is written', async (cells, message, options) => {
    await expect(run(fileOf(cells), options)).rejects.toThrow(message);
    expect(await client.listTables()).toEqual([]);
  });
});
