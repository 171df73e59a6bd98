// Random relations, rules and callers. Rules have the form that they have in the config.
import { someOf, times } from '../../paging/model/values.js';
import { isServed } from './oracle.js';
import { columnsConfigOf, INTEGERS, readableIn, STRINGS, sourcesOf, VALUES } from './tables.js';

const ROLES = ['admin', 'clerk'];
const NUMBER_CLAIM = 'https://example.com/number';

/** A `via` leads only to an earlier table, so four tables make chains of up to three, and no circle. */
export function addRandomRules(random, tables) {
  for (const [at, table] of tables.entries()) {
    const earlier = at === 0 ? [] : [tables[at - 1], random.pick(tables.slice(0, at))];
    table.relations = earlier.map((target, at) =>
      randomRelation(random, table, target, `r${at}`, random.between(0, 1)),
    );
    table.checkedRelations = table.relations.filter(({ open }) => open[0] !== 't');
    table.access = randomRules(random, table);
    table.root = random.chance(0.9);

    const attributes = ['x', 'x', ...STRINGS, ...INTEGERS].filter((name) => !sourcesOf(table.key).includes(name));
    table.columnAccess = Object.fromEntries(
      times(2, () => [
        random.pick(attributes),
        random.chance(0.3) ? someRules(random, table) : randomRules(random, table),
      ]),
    );
    table.hidden = someOf(random, [random.pick(attributes)]).filter((name) => !table.columnAccess[name]);
  }
  for (const table of tables) {
    table.relations.push(randomRelation(random, table, random.pick(tables), 'other', random.between(0, 2)));
  }
}

/** `open` lists the key fields of the target that `on` leaves out. */
function randomRelation(random, table, target, name, leftOut) {
  const theirs = sourcesOf(target.key);
  const given = isServed(target.sources[0]) ? theirs.slice(0, Math.max(1, theirs.length - leftOut)) : theirs;
  const ours = [...sourcesOf(table.key), ...Object.keys(VALUES)];
  const on = {};
  for (const column of given) {
    const alike = ours.filter((one) => VALUES[one] === VALUES[column] && !Object.values(on).includes(one));
    on[column] = random.pick(alike, 4);
  }
  return { name, target, on, open: theirs.slice(given.length) };
}

const someRules = (random, table) => table.access.filter((_, at) => at === 0 || random.chance(0.5));
const randomRules = (random, table) => times(random.pick([1, 1, 2, 2, 3]), () => randomRule(random, table));

function randomRule(random, table) {
  if (random.chance(0.06)) return random.pick(['public', 'signedIn']);
  if (random.chance(0.15)) return { role: random.pick(ROLES) };
  const role = random.chance(0.15) ? { role: random.pick(ROLES) } : {};
  const inKeys = table.sources.flatMap(({ key }) => readableIn(key));
  const columns = [...inKeys, ...STRINGS, ...INTEGERS].filter((column) => column !== 't');
  const claim = claimOn(random, random.pick(columns, 2));
  if (table.checkedRelations.length === 0 || random.chance(0.45)) return { ...role, ...claim };
  return { ...role, ...(random.chance(0.15) && claim), ...randomVia(random, random.pick(table.checkedRelations)) };
}

const claimOn = (random, column) => ({
  claim: INTEGERS.includes(column) ? NUMBER_CLAIM : random.pick(['sub', 'sub', 'org.teams']),
  column,
});

function randomVia(random, { name, target, open: [open] }) {
  if (open === undefined) return random.chance(0.7) ? { via: name } : { via: name, where: randomRules(random, target) };
  const completesKey = (rule) => rule.column === open || !(rule.column || rule.via);
  if (target.access.every(completesKey) && target.access.some(({ column }) => column)) return { via: name };
  return { via: name, where: [claimOn(random, open), ...someOf(random, [{ role: random.pick(ROLES) }])] };
}

export function configOf(table) {
  const columns = columnsConfigOf(table);
  for (const [name, access] of Object.entries(table.columnAccess)) columns[name].access = access;
  for (const name of table.hidden) columns[name].hidden = true;
  // A hash of a secret column has to state its own rule.
  for (const column of Object.values(columns)) if (column.derive) column.access ??= 'public';
  const relations = table.relations.map(({ name, target, on }) => [name, { table: target.name, on }]);
  const { access, wide, root, hasVersions } = table;
  return { columns, relations: Object.fromEntries(relations), access, wide, root, history: hasVersions };
}

/** `token` is what is signed, and `claims` and `roles` what it means. An anonymous caller has no token. */
export function randomCaller(random) {
  if (random.chance(0.05)) return { claims: {}, roles: [] };
  const [sub, teams, numbers] = [random.pick(VALUES.a), someOf(random, VALUES.a, 0.6), someOf(random, VALUES.i, 0.6)];
  const roles = someOf(random, ROLES, 0.25);
  const caller = { roles, claims: { sub: [sub] }, token: { sub, roles: random.chance(0.5) ? roles : roles.join(' ') } };
  if (random.chance(0.85)) {
    caller.claims['org.teams'] = teams;
    caller.token.org = { teams };
  }
  if (random.chance(0.85)) {
    const sent = numbers.map(random.pick([String, Number]));
    caller.claims[NUMBER_CLAIM] = numbers;
    caller.token[NUMBER_CLAIM] = sent.length === 1 ? sent[0] : sent;
  }
  return caller;
}
