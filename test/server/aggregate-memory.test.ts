import { beforeAll, expect, it } from 'vitest';
import { columns, fill } from '../graph/support.js';
import { shareShop } from './harness.js';
import { times } from './shop.js';

const shop = shareShop();
const NAMES = times(20, (at) => `c${at}`);
const TYPES = Object.fromEntries(['kind', ...NAMES].map((name) => [name, 'integer']));

beforeAll(() => {
  const cellsOf = (n) => Object.fromEntries(Object.keys(TYPES).map((name) => [name, BigInt(n)]));
  const rows = times(300, (n) => ({ key: { n: BigInt(n) }, columns: cellsOf(n) }));
  return fill(shop.client, [{ name: 'figures', key: columns({ n: 'INTEGER' }), rows }]);
});

it('counts groups towards limits.memoryBytes, and gives that memory back', async () => {
  const { post } = await shop.open({ tables: { figures: { columns: TYPES } }, limits: { memoryBytes: 2 ** 21 } });
  const figures = ['sum', 'avg', 'min', 'max'].map((statistic) => `${statistic} { ${NAMES} }`);
  const groupsBelow = (n) => ({
    query: `{ figures(key: { n: { lt: ${n} } }) { groups(by: kind) { key ${figures} } } }`,
  });
  for (let round = 0; round < 3; round++) {
    const refused = await post(groupsBelow(300));
    expect([refused.status, (await refused.json()).errors[0].extensions.limit]).toEqual([503, 'memoryBytes']);
    expect((await (await post(groupsBelow(50))).json()).data.figures.groups).toHaveLength(50);
  }
});
