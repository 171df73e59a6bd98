import { expect, it } from 'vitest';
import { columns, times } from '../graph/support.js';
import { AUTH, chooser, forAllKinds, startWriting } from './harness.js';
import { Oracle } from './oracle.js';

// Column names are single words, so each field has its column's name.
const KEYS = { notes: ['user', 'note'], tickets: ['ticket'], lines: ['ticket', 'line'], marks: ['user', 'note'] };
const TABLES = Object.entries(KEYS).map(([name, key]) => ({
  name,
  key: columns(Object.fromEntries(key.map((column) => [column, 'STRING']))),
  localTransactions: true,
}));

const int = { type: 'integer', as: 'Int' };
const admin = { role: 'admin' };
const own = { claim: 'sub' };
const owner = { claim: 'sub', column: 'owner' };
const team = { claim: 'teams', column: 'team' };
const ofOwner = { via: 'parent', where: owner };
const addLines = { create: 'lines', access: ofOwner, input: ['count'], check: { count: { gte: 1 } }, many: true };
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
};
const MUTATIONS = { ...CONFIG.mutations };
for (const [table, [created, updated]] of Object.entries(WRITABLE)) {
  const [name, access] = [table[0].toUpperCase() + table.slice(1), CONFIG.tables[table].write.create];
  MUTATIONS[`create${name}`] = { create: table, access, input: created };
  MUTATIONS[`update${name}`] = { update: table, access, input: updated, isGeneral: true };
  MUTATIONS[`delete${name}`] = { delete: table, access, isGeneral: true };
}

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
const VALUES = { user: USERS, owner: USERS, team: ['red', 'blue'], count: [0, 1, 2, 3], note: ['a', 'b'] };

const servedColumns = (table) => Object.keys(CONFIG.tables[table].columns).filter((name) => name !== 'secret');
const literal = (value) => JSON.stringify(value).replace(/"(\w+)":/g, '$1:');

function randomArguments({ pick, chance }, mutation, table, fixed) {
  const valueFor = (name) => fixed[name] ?? pick(VALUES[name] ?? LETTERS);
  const filter = () => {
    if (chance(0.2)) return chance(0.5) ? { not: filter() } : { or: [leaf(), leaf()] };
    return leaf();
  };
  const leaf = () => {
    const name = pick(servedColumns(table));
    return { [name]: chance(0.2) ? { isNull: chance(0.5) } : { [pick(['eq', 'neq', 'gte'])]: valueFor(name) } };
  };
  const key = Object.fromEntries(
    KEYS[table].filter((name) => name !== 'user' || chance(0.7)).map((name) => [name, valueFor(name)]),
  );
  const given = (mutation.input ?? []).filter((_, at) => chance(0.7) || (at === 0 && !mutation.create));
  const input = Object.fromEntries(
    given.map((name) => [name, !mutation.create && chance(0.15) ? null : valueFor(name)]),
  );
  if (mutation.create) return { input: { ...key, ...input } };
  const args = given.length > 0 ? { key, input } : { key };
  if (mutation.isGeneral && chance(0.5)) args.if = filter();
  if (mutation.isGeneral && mutation.update && !('count' in input)) args.increment = { count: pick([-1, 2]) };
  return args;
}

it.each([
  [1, undefined],
  [2, undefined],
  [3, 3],
  [4, 4],
])('agrees with the oracle on random mutations by random callers (seed %i, awkward %s)', async (seed, awkward) => {
  const world = await startWriting(TABLES, CONFIG, { awkward });
  const oracle = new Oracle(CONFIG, KEYS);
  const random = chooser(seed);
  const seen = new Set();

  for (let step = 1; step <= 400; step++) {
    const [name, mutation] = random.pick(Object.entries(MUTATIONS));
    const table = mutation.create ?? mutation.update ?? mutation.delete;
    const claims = random.pick(CALLERS);
    const ticket = random.pick(LETTERS);
    const fixedRows = LETTERS.filter((_, at) => at === 0 || random.chance(0.4)).map((letter) =>
      table === 'lines' ? { line: letter, ticket: mutation.atomic ? ticket : undefined } : { ticket: letter },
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

    if (step % 20 > 0) continue;
    for (const name of Object.keys(KEYS)) {
      const stored = ({ count, ...row }) => (count === undefined ? row : { ...row, count: BigInt(count) });
      const byId = (rows) => Object.fromEntries(rows.map((row) => [oracle.idOf(name, row), row]));
      expect(byId(await world.rowsOf(name)), context).toEqual(byId([...oracle.tables[name].values()].map(stored)));
    }
  }
  expect([...seen].sort().join(' ')).toBe(
    'ALREADY_EXISTS BAD_USER_INPUT CONDITION_FAILED FORBIDDEN NOT_FOUND UNAUTHENTICATED written',
  );
});
