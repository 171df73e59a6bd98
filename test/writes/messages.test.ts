import { expect, it } from 'vitest';
import { columns } from '../graph/support.js';
import { AUTH, startWriting } from './harness.js';

const LEFT = 'The OrdersRow does not meet the condition, so it was left as it is.';

it('says what a failed "if" of the config asks for, unless it tests a hidden or guarded column', async () => {
  const rows = [{ key: { n: 1n }, columns: { status: 'sent', risk: 'high', margin: 'low' } }];
  const served = {
    status: 'string',
    risk: { type: 'string', hidden: true },
    margin: { type: 'string', access: { role: 'admin' } },
  };
  const paid = { status: { in: ['paid'] } };
  const conditions = {
    open: paid,
    hidden: { ...paid, risk: { eq: 'low' } },
    guarded: { or: [paid, { margin: { eq: 'high' } }] },
  };
  const mutations = Object.fromEntries(
    Object.entries(conditions).map(([name, condition]) => [
      name,
      { update: 'orders', access: 'public', set: { status: 'cancelled' }, if: condition },
    ]),
  );
  const { query } = await startWriting([{ name: 'orders', key: columns({ n: 'INTEGER' }), rows }], {
    tables: { orders: { access: 'public', columns: served } },
    mutations,
    auth: AUTH,
  });
  const { errors } = await query(
    `mutation { ${Object.keys(conditions).map((name) => `${name}(key: { n: 1 }) { id }`)} }`,
  );
  expect(errors.map(({ message }) => message)).toEqual([
    `${LEFT} It must meet {"status":{"in":["paid"]}}.`,
    LEFT,
    LEFT,
  ]);
});
