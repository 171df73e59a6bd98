import { describe, expect, it } from 'vitest';
import { serveThroughProxy } from '../graph/support.js';
import { numbers, rowsOf, SERVERS, scannedBy, useStack } from './harness.js';

// A few of these cost enough for a run to count as long.
const PAD = 'x'.repeat(16_000);
const KEYS = [
  ...numbers(1, 150).map((n) => ['a', BigInt(n)]),
  ...numbers(1, 60).map((n) => ['a', 2n ** BigInt(n) + 1000n]),
  ...numbers(1, 90).map((n) => [['b', 'b\0', 'é', '😀', '\ud7ff'][n % 5] + 'c'.repeat(n % 4), BigInt(-n)]),
];

describe.each(SERVERS)('a long scan on the %s server', (_, awkward) => {
  const stack = useStack({
    awkward,
    tables: { wide: { rows: KEYS.map(([p, n]) => ({ key: { p, n }, columns: { pad: PAD } })) } },
  });

  it('visits each row once, however its keys are spread', async () => {
    const sum = String(KEYS.reduce((total, [, n]) => total + n, 0n));
    const ends = new Set();
    const config = { tables: { wide: { columns: { pad: 'string' } } } };
    const { query } = await serveThroughProxy(stack.instance, { config }, ({ operation, request }, forward) => {
      if (operation === 'GetRange' && request.direction === 'FORWARD') {
        // Short answers make this small table a long scan.
        request.limit = Math.min(request.limit, 5);
        ends.add(Buffer.from(request.exclusiveEndPrimaryKey).toString('hex'));
      }
      return forward();
    });
    const { data } = await query('{ wide(filter: { pad: { contains: "x" } }) { aggregate { count sum { n } } } }');
    expect(data.wide.aggregate).toEqual({ count: KEYS.length, sum: { n: sum } });
    expect(ends.size).toBeGreaterThanOrEqual(8);
  });
});

describe('counting', () => {
  const stack = useStack({ tables: { long: { rows: rowsOf('p', 30_000) } } });
  const count = (gateway, args = '', field = 'totalCount') => gateway.query(`{ long${args} { ${field} } }`);

  it('splits a long range, with GetRange alone and for little more capacity', async () => {
    const sequential = await count(await stack.gatewayWith({ concurrency: 1 }));
    const { data, reads, extensions } = await count(stack);
    expect([sequential.data.long.totalCount, data.long.totalCount]).toEqual([30_000, 30_000]);
    expect(sequential.reads).toHaveLength(6);
    const forward = reads.filter(({ request }) => request.direction === 'FORWARD');
    const ends = forward.map(({ request }) => request.exclusiveEndPrimaryKey.toString('hex'));
    expect(new Set(ends).size).toBeGreaterThanOrEqual(4);
    expect(extensions.cost.capacityUnits).toBeLessThanOrEqual(1.2 * sequential.extensions.cost.capacityUnits);
  });

  it.each([
    ['', 'totalCount(max: 99)', 99, 99],
    ['', 'totalCount(max: 0)', 0, 0],
    ['(key: { p: { eq: "p" }, n: { lte: 7 } })', 'totalCount(max: 99)', 7, 7],
    ['(first: 5)', 'nodes { n } totalCount(max: 3)', 3, 6],
    ['(first: 5)', 'nodes { n } totalCount(max: 50)', 50, 56],
    ['(filter: { not: { n: { lte: 500 } }, n: { neq: 0 } })', 'totalCount(max: 10)', 10, 510],
  ])('stops at max: long%s { %s }', async (args, field, expected, scanned) => {
    const answer = await count(stack, args, field);
    expect([answer.data.long.totalCount, scannedBy([answer])]).toEqual([expected, scanned]);
  });
});
