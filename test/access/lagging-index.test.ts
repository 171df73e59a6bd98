import { describe, expect, it, onTestFinished } from 'vitest';
import { Transport } from '../../src/client/transport/transport.js';
import { columns, serveThroughProxy } from '../graph/support.js';
import { bearer } from '../server/shop.js';
import { AUTH, startTables } from '../writes/harness.js';
import { outcomeOf, table } from './support.js';

// Ann had a seat in each team, named after what has since become of it.
const LOST = ['deleted', 'demoted', 'handed over', 'moved'];
const TEAMS = ['kept', ...LOST];
const INDEX = 'seats_by_team';
const TABLES = [
  table(
    'seats',
    { seat: 'STRING' },
    TEAMS.map((team) => [team, { team, user: 'ann', active: true }]),
    {
      columns: columns({ team: 'STRING', user: 'STRING', active: 'BOOLEAN' }),
      // The index holds all that the rules test, so it could answer by itself.
      indexes: [{ name: INDEX, key: ['team', 'user'], columns: ['active'] }],
    },
  ),
  table(
    'posts',
    { team: 'STRING', post: 'STRING' },
    TEAMS.map((team) => [team, 'first', { text: 'old' }]),
  ),
];

/** A gateway that reads the index from an instance which has seen none of the changes to the seats. */
async function serveLagging(on, where) {
  const [before, current] = [await startTables(TABLES), await startTables(TABLES)];
  const change = (seat, columns) => current.client.updateRow('seats', { key: { seat }, columns });
  await current.client.deleteRow('seats', { key: { seat: 'deleted' } });
  await change('demoted', { active: false });
  await change('handed over', { user: 'bob' });
  await change('moved', { team: 'elsewhere' });

  const rule = { via: 'seat', where };
  const tables = {
    seats: { columns: { team: 'string', user: 'string', active: 'boolean' }, access: { role: 'admin' } },
    posts: {
      columns: { text: 'string' },
      relations: { seat: { table: 'seats', index: INDEX, on, hidden: true } },
      access: rule,
      write: { update: rule },
    },
  };
  const stale = new Transport(before.local.clientOptions);
  onTestFinished(() => stale.close());
  const served = await serveThroughProxy(
    current,
    { config: { tables, auth: AUTH } },
    ({ operation, request }, forward) => (request.tableName === INDEX ? stale.call(operation, request) : forward()),
  );
  const headers = await bearer({ sub: 'ann' });
  return {
    current,
    /** The outcome for each team, once it is certain that the stale index was asked. */
    async outcomesOf(documentFor) {
      const outcomes = {};
      for (const team of TEAMS) {
        before.takeCalls();
        outcomes[team] = outcomeOf(await served.query(documentFor(`"${team}"`), undefined, headers));
        expect(before.takeCalls(), team).toContain('GetRange');
      }
      return outcomes;
    },
  };
}

const onlyKept = (kept, lost) => ({ kept, ...Object.fromEntries(LOST.map((team) => [team, lost])) });

describe.each([
  ['on', { team: 'team', user: '$claims.sub' }, { match: { active: true } }],
  ['where', { team: 'team' }, { claim: 'sub', column: 'user', match: { active: true } }],
])('via through a global index that lags, with the claim in "%s"', (_, on, where) => {
  it('gives no row by key for a stale entry', async () => {
    const { outcomesOf } = await serveLagging(on, where);
    const outcomes = await outcomesOf((team) => `{ postsByKey(team: ${team}, post: "first") { text } }`);
    expect(outcomes).toEqual(onlyKept({ text: 'old' }, null));
  });

  it('lists no rows for a stale entry', async () => {
    const { outcomesOf } = await serveLagging(on, where);
    const outcomes = await outcomesOf((team) => `{ posts(key: { team: { eq: ${team} } }) { nodes { text } } }`);
    expect(outcomes).toEqual(onlyKept(['old'], []));
  });

  it('allows no write for a stale entry', async () => {
    const { outcomesOf, current } = await serveLagging(on, where);
    const outcomes = await outcomesOf(
      (team) =>
        `mutation { updatePosts(key: { team: ${team}, post: "first" }, input: { text: "new" }) { node { text } } }`,
    );
    expect(outcomes).toEqual(onlyKept({ node: { text: 'new' } }, 'FORBIDDEN'));
    const stored = (await current.rowsOf('posts')).map(({ team, text }) => [team, text]);
    expect(Object.fromEntries(stored)).toEqual(onlyKept('new', 'old'));
  });
});
