import { expect, it } from 'vitest';
import { casesOf } from '../access/model/cases.js';
import { columns, times } from '../graph/support.js';
import { AUTH, chooser, forAllKinds, startWriting } from './harness.js';
import { Oracle } from './oracle.js';

// The long mode: WRITE_MODEL_WORLDS=100 npx vitest run test/writes/model. WRITE_MODEL_SEED is the first world's seed.
const WORLDS = Number(process.env.WRITE_MODEL_WORLDS ?? 4);
const FIRST_SEED = Number(process.env.WRITE_MODEL_SEED ?? 1);

// Column names are single words, so each field has its column's name.
const OWNED = { notes: ['user', 'note'], tickets: ['ticket'], lines: ['ticket', 'line'], marks: ['user', 'note'] };
const SHARED = { members: ['team', 'user'], seats: ['seat'], posts: ['team', 'post'] };
const KEYS = { ...OWNED, ...SHARED };
const SEATS_BY_TEAM = {
  columns: columns({ team: 'STRING', user: 'STRING', count: 'INTEGER' }),
  // The index holds all that the rules test.
  indexes: [{ name: 'seats_by_team', key: ['team', 'user'], columns: ['count'] }],
};
const TABLES = Object.entries(KEYS).map(([name, key]) => ({
  name,
  key: columns(Object.fromEntries(key.map((column) => [column, 'STRING']))),
  ...(name === 'seats' ? SEATS_BY_TEAM : { localTransactions: true }),
}));

const int = { type: 'integer', as: 'Int' };
const admin = { role: 'admin' };
const own = { claim: 'sub' };
const owner = { claim: 'sub', column: 'owner' };
const team = { claim: 'teams', column: 'team' };
const ofOwner = { via: 'parent', where: owner };
const addLines = { create: 'lines', access: ofOwner, input: ['count'], check: { count: { gte: 1 } }, many: true };
const staff = [admin, { role: 'janitor' }];
const self = { claim: 'sub', column: 'user' };
const asMember = (match) => ({ via: 'membership', where: { match } });
const seated = { via: 'seating', where: { ...self, match: { count: [1, 2, 3] } } };
const CONFIG = {
  auth: AUTH,
  tables: {
    notes: {
      columns: {
        text: 'string',
        count: int,
        secret: { type: 'string', hidden: true },
        stamp: { type: 'string', readOnly: true },
      },
      access: [admin, own],
      write: forAllKinds([own, { role: 'janitor' }]),
    },
    tickets: {
      columns: {
        owner: 'string',
        team: 'string',
        status: 'string',
        count: int,
        phone: { type: 'string', access: owner },
      },
      access: [admin, owner, team],
      write: forAllKinds([owner, team, { role: 'janitor' }]),
    },
    lines: {
      columns: { count: int },
      relations: { parent: { table: 'tickets', on: { ticket: 'ticket' } } },
      access: { via: 'parent' },
      write: forAllKinds([ofOwner, admin]),
    },
    marks: { columns: { text: 'string', count: int }, access: own },
    members: { columns: { rank: 'string', active: 'boolean' }, access: self, write: { delete: self } },
    seats: { columns: { team: 'string', user: 'string', count: int }, access: self },
    posts: {
      columns: { owner: 'string', status: 'string', count: int, pinned: 'boolean', text: 'string' },
      relations: {
        membership: { table: 'members', on: { team: 'team', user: '$claims.sub' }, hidden: true },
        seating: { table: 'seats', index: 'seats_by_team', on: { team: 'team' }, hidden: true },
        guest: { table: 'seats', index: 'seats_by_team', on: { team: '$claims.teams' }, hidden: true },
      },
      access: [asMember({ active: true }), { via: 'seating' }, { match: { status: 'a' } }],
      write: { create: asMember({ rank: ['a', 'b'] }), update: [seated, asMember({ active: true })] },
    },
  },
  mutations: {
    open: { create: 'tickets', access: owner, input: ['team', 'phone'], set: { status: 'a' } },
    close: { update: 'tickets', access: [owner, admin], set: { status: 'b' }, if: { status: { in: ['a', 'c'] } } },
    handOver: { update: 'tickets', access: [owner, team, admin], input: ['owner', 'team'] },
    like: { update: 'tickets', access: 'signedIn', increment: { count: 1 } },
    purge: { delete: 'tickets', access: { ...team, role: 'janitor' }, if: { not: { count: { gte: 1 } } } },
    stamp: { update: 'notes', access: [own, admin], set: { stamp: '$claims.email', secret: 'a', text: null } },
    mark: { update: 'marks', access: own, upsert: true, input: ['text'], increment: { count: 2 } },
    closeAll: {
      update: 'tickets',
      access: [owner, team],
      set: { status: 'c' },
      if: { status: { neq: 'c' } },
      many: true,
    },
    addLines,
    addAllLines: { ...addLines, atomic: true },
    dropLines: { delete: 'lines', access: ofOwner, if: { count: { lte: 2 } }, many: true, atomic: true },
    enrol: { update: 'members', access: staff, upsert: true, input: ['rank', 'active'] },
    amend: { update: 'members', access: { ...self, match: { team: ['red', 'green'] } }, input: ['rank', 'active'] },
    seat: { create: 'seats', access: staff, input: ['team', 'user', 'count'] },
    moveSeat: { update: 'seats', access: staff, input: ['team', 'user', 'count'] },
    draft: {
      create: 'posts',
      access: { ...owner, match: { status: 'a', pinned: false, count: [0, 1, 2] } },
      input: ['owner', 'status', 'pinned', 'count'],
    },
    publish: { update: 'posts', access: { ...owner, match: { status: ['a', 'b'] } }, input: ['status', 'count'] },
    pin: {
      update: 'posts',
      access: [
        { ...admin, match: { pinned: true } },
        { ...seated, match: { pinned: false } },
      ],
      input: ['pinned'],
    },
    // So many constants do not go into a write's condition, so the gateway has to read the row.
    vote: {
      update: 'posts',
      access: { via: 'membership', where: 'signedIn', match: { count: [0, 1, 4, 5, 6, 7, 8], pinned: false } },
      increment: { count: 1 },
    },
    visit: { update: 'posts', access: { via: 'guest', where: self }, input: ['text', 'status'] },
    dropPosts: {
      delete: 'posts',
      access: [
        { ...asMember({ active: true }), match: { status: ['b', 'c'] } },
        { ...seated, match: { count: 2 } },
      ],
      many: true,
    },
  },
};

/** What `write` gives: the columns of a create, and those of an update. */
const WRITABLE = {
  notes: [
    ['text', 'count'],
    ['text', 'count'],
  ],
  tickets: [
    ['owner', 'team', 'status', 'count'],
    ['status', 'count'],
  ],
  lines: [['count'], ['count']],
  members: [],
  posts: [['owner', 'text'], ['text']],
};
const MUTATIONS = { ...CONFIG.mutations };
for (const [table, [created, updated]] of Object.entries(WRITABLE)) {
  const rest = { create: { input: created }, update: { input: updated, isGeneral: true }, delete: { isGeneral: true } };
  for (const [kind, access] of Object.entries(CONFIG.tables[table].write))
    MUTATIONS[kind + table[0].toUpperCase() + table.slice(1)] = { [kind]: table, access, ...rest[kind] };
}
const tableOf = (mutation) => mutation.create ?? mutation.update ?? mutation.delete;

const CALLERS = [
  ...times(5, () => ({ sub: 'ann', email: 'ann@example.com' })),
  ...times(2, () => ({ sub: 'an', teams: ['red'] })),
  { sub: 'bob', teams: ['red', 'blue'], roles: ['janitor'] },
  { sub: 'bob', roles: ['admin'], email: 'bob@example.com' },
  { roles: ['janitor'] },
  { teams: 'blue' },
  { sub: 'bob', teams: [] },
  undefined,
];
const USERS = ['ann', 'ann', 'an', 'bob'];
const LETTERS = ['a', 'b', 'c'];
const FLAGS = [true, false];
const VALUES = {
  active: FLAGS,
  pinned: FLAGS,
  user: USERS,
  owner: USERS,
  team: ['red', 'blue'],
  count: [0, 1, 2, 3],
  note: ['a', 'b'],
};

const servedColumns = (table) => Object.keys(CONFIG.tables[table].columns).filter((name) => name !== 'secret');
const stored = ({ count, ...row }) => (count === undefined ? row : { ...row, count: BigInt(count) });
const literal = (value) => JSON.stringify(value).replace(/"(\w+)":/g, '$1:');

function randomArguments({ pick, chance }, mutation, table, fixed) {
  const valueFor = (name) => fixed[name] ?? pick(VALUES[name] ?? LETTERS);
  const filter = () => {
    if (chance(0.2)) return chance(0.5) ? { not: filter() } : { or: [leaf(), leaf()] };
    return leaf();
  };
  const leaf = () => {
    const name = pick(servedColumns(table));
    const operators = VALUES[name] === FLAGS ? ['eq'] : ['eq', 'neq', 'gte'];
    return { [name]: chance(0.2) ? { isNull: chance(0.5) } : { [pick(operators)]: valueFor(name) } };
  };
  const key = Object.fromEntries(
    KEYS[table]
      .filter((name) => name !== 'user' || mutation.access === staff || chance(0.7))
      .map((name) => [name, valueFor(name)]),
  );
  const given = (mutation.input ?? []).filter((_, at) => chance(0.7) || (at === 0 && !mutation.create));
  const input = Object.fromEntries(
    given.map((name) => [name, !mutation.create && chance(0.15) ? null : valueFor(name)]),
  );
  if (mutation.create) return { input: { ...key, ...input } };
  const args = given.length > 0 ? { key, input } : { key };
  if (mutation.isGeneral && chance(0.5)) args.if = filter();
  if (mutation.isGeneral && mutation.update && mutation.input.includes('count') && !('count' in input))
    args.increment = { count: pick([-1, 2]) };
  return args;
}

/** Most writes of shared rows need a member, a seat and a post, which random steps would take long to make. */
async function addSharedRows({ pick }, { client }, oracle) {
  for (const [table, keyColumns] of Object.entries(SHARED)) {
    const randomValues = (names) => Object.fromEntries(names.map((name) => [name, pick(VALUES[name] ?? LETTERS)]));
    for (let left = 10; left > 0; left--) {
      const [key, cells] = [keyColumns, servedColumns(table)].map(randomValues);
      await client.putRow(table, { key, columns: stored(cells) });
      oracle.tables[table].set(oracle.idOf(table, key), { ...key, ...cells });
    }
  }
}

const counts = new Map();
const worlds = times(WORLDS, (at) => FIRST_SEED + at).flatMap((seed) => [
  [seed, 'owned', OWNED],
  [seed, 'shared', SHARED],
]);

it.each(worlds)('agrees with the oracle on random mutations in world %i, of %s rows', async (seed, _, tables) => {
  const awkward = (seed - 1) % 4 < 2 ? undefined : seed;
  const mutations = Object.entries(MUTATIONS).filter(([, mutation]) => tableOf(mutation) in tables);
  const world = await startWriting(TABLES, CONFIG, { awkward });
  const oracle = new Oracle(CONFIG, KEYS);
  const random = chooser(seed);
  const seen = new Set();
  if (tables === SHARED) await addSharedRows(random, world, oracle);

  for (let step = 1; step <= (tables === SHARED ? 240 : 400); step++) {
    const [name, mutation] = random.pick(mutations);
    const table = tableOf(mutation);
    // Few callers are staff, and the other writes need the rows that they make.
    const claims = random.pick(CALLERS.filter((one) => mutation.access !== staff || one?.roles));
    const ticket = random.pick(LETTERS);
    const fixedRows = LETTERS.filter((_, at) => at === 0 || random.chance(0.4)).map((letter) =>
      table === 'lines'
        ? { line: letter, ticket: mutation.atomic ? ticket : undefined }
        : { ticket: letter, post: letter },
    );
    const rows = (mutation.many ? fixedRows : [{}]).map((fixed) => randomArguments(random, mutation, table, fixed));
    const fields = [...KEYS[table], ...servedColumns(table)];
    const selected = random.chance(0.5) ? fields : fields.filter((_, at) => at === 0 || random.chance(0.5));
    const args = literal(mutation.many ? { rows } : rows[0]).slice(1, -1);
    const document = `mutation { result: ${name}(${args}) { node { ${selected.join(' ')} } } }`;
    const { data, errors = [] } = await world.as(claims)(document);
    const context = `step ${step}: ${JSON.stringify(claims)} ${document} gave ${JSON.stringify({ data, errors })}`;
    const codes = errors.map(({ extensions }) => extensions.code);
    for (const code of codes.length > 0 ? codes : ['written']) seen.add(code);

    const saved = structuredClone(oracle.tables);
    const outcomes = oracle.writeMany(mutation, rows, claims);
    const reasons = outcomes.flatMap((outcome) => outcome.codes ?? []);
    const isBadInput = rows.some((row) => oracle.isBadInput(mutation, row));
    if (isBadInput || (reasons.length > 0 && (!data?.result || mutation.atomic))) {
      oracle.tables = saved;
      expect(data?.result ?? null, context).toBeNull();
      expect(codes, context).toHaveLength(1);
      expect(isBadInput ? ['BAD_USER_INPUT', ...reasons] : reasons, context).toContain(codes[0]);
      if (!isBadInput && !mutation.atomic)
        expect(
          outcomes.filter(({ codes }) => !codes),
          context,
        ).toEqual([]);
    } else {
      const payloadOf = ({ row, codes }) => {
        const shown = oracle.shown(table, row, claims);
        return codes
          ? null
          : { node: shown && Object.fromEntries(selected.map((field) => [field, shown[field] ?? null])) };
      };
      expect([data?.result].flat(), context).toEqual(outcomes.map(payloadOf));
      expect(errors, context).toHaveLength(outcomes.filter(({ codes }) => codes).length);
      for (const { path, extensions } of errors) expect(outcomes[path[1]].codes, context).toContain(extensions.code);
    }

    for (const { cases, codes } of isBadInput ? [] : outcomes) {
      for (const { kind } of cases.filter(({ isAllowed }) => isAllowed === !codes)) {
        const what = `writes ${codes ? 'refused' : 'allowed'} by ${kind}`;
        counts.set(what, (counts.get(what) ?? 0) + 1);
      }
    }

    if (step % 20 > 0) continue;
    for (const name of Object.keys(tables)) {
      const byId = (rows) => Object.fromEntries(rows.map((row) => [oracle.idOf(name, row), row]));
      expect(byId(await world.rowsOf(name)), context).toEqual(byId([...oracle.tables[name].values()].map(stored)));
    }
  }
  const expected = ['ALREADY_EXISTS', 'FORBIDDEN', 'NOT_FOUND', 'UNAUTHENTICATED', 'written'];
  if (tables === OWNED) expected.push('BAD_USER_INPUT', 'CONDITION_FAILED');
  expect([...seen]).toEqual(expect.arrayContaining(expected));
});

it.each(casesOf('writes', 5))('has met enough %s', (what, least) => {
  expect(counts.get(what)).toBeGreaterThanOrEqual(least);
});
