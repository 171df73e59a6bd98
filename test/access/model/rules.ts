// Random relations, rules and callers. Rules have the form that they have in the config.
import { someOf, times } from '../../paging/model/values.js';
import { guardsOf, isServed, publicKeyOf, testedBy } from './oracle.js';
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
    const indexes = tables.slice(0, at).flatMap(joinableIndexes);
    if (indexes.length > 0) table.relations.push(randomIndexRelation(random, table, random.pick(indexes)));
    table.checkedRelations = table.relations.filter(({ index, open }) => index || open[0] !== 't');
    table.access = randomRules(random, table);
    table.root = random.chance(0.9);

    const attributes = ['x', 'x', ...STRINGS, ...INTEGERS, 'f'].filter((name) => !sourcesOf(table.key).includes(name));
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

function randomRelation(random, table, target, name, leftOut) {
  const [source] = target.sources;
  const { length } = sourcesOf(source.key);
  // Only a hidden relation can lead to many rows of a table that is no connection.
  const hidden = name !== 'other' && random.chance(0.3);
  const count = hidden || isServed(source) ? Math.max(1, length - leftOut) : length;
  return { name, hidden, ...randomJoin(random, table, source, count) };
}

/** `on` cannot name the hidden source of a derived key. */
const joinableIndexes = ({ sources }) =>
  sources.slice(1).filter((source) => publicKeyOf(source).every((column, at) => column === source.key[at]));

function randomIndexRelation(random, table, source) {
  // A column's rule can refuse the field of a relation, but never a `via`.
  const keyed = [...source.key.map(({ name }) => name), ...sourcesOf(source.key)];
  const isOpen = isServed(source) && keyed.every((name) => guardsOf(source.table, name).length === 0);
  const join = randomJoin(random, table, source, random.pick([1, 1, 2, 2, 4]));
  return { name: 'indexed', hidden: !isOpen || random.chance(0.3), index: source.name, ...join };
}

/** Joins on the first `count` key fields of a source. `open` lists those that `on` leaves out. */
function randomJoin(random, table, source, count) {
  const theirs = sourcesOf(source.key);
  const ours = [...sourcesOf(table.key), ...Object.keys(VALUES)];
  const on = {};
  for (const [at, column] of theirs.slice(0, count).entries()) {
    const alike = ours.filter((one) => VALUES[one] === VALUES[column] && !Object.values(on).includes(one));
    const isClaim = column !== 't' && random.chance(at === 0 ? 0.15 : 0.5);
    on[column] = isClaim ? `$claims.${claimOn(random, column).claim}` : random.pick(alike, 4);
  }
  return { target: source.table, source, on, open: theirs.slice(count) };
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
  const matched = () => (random.chance(0.3) ? 'f' : random.pick(columns, 3));
  const match = matchOn(random, times(random.pick([1, 1, 1, 2]), matched));
  if (table.checkedRelations.length === 0 || random.chance(0.45))
    return { ...role, ...random.pick([claim, claim, claim, match, match, { ...claim, ...match }]) };
  const via = randomVia(random, random.pick(table.checkedRelations));
  return { ...role, ...(random.chance(0.15) && claim), ...(random.chance(0.15) && match), ...via };
}

/** Gives each column one constant or a list. An integer is written as a number or as text. */
function matchOn(random, columns) {
  const constantsOf = (column) => {
    const spell = INTEGERS.includes(column) ? random.pick([Number, Number, String]) : (value) => value;
    const one = random.pick(VALUES[column]);
    if (column === 'f' || random.chance(0.5)) return spell(one);
    return VALUES[column].filter((value) => value !== one).map(spell);
  };
  return { match: Object.fromEntries(columns.map((column) => [column, constantsOf(column)])) };
}

const claimOn = (random, column) => ({
  claim: INTEGERS.includes(column) ? NUMBER_CLAIM : random.pick(['sub', 'sub', 'org.teams']),
  column,
});

function randomVia(random, { name, target, index, open: [open] }) {
  // Start-up wants `where` if a relation to many rows could lead to one that anyone may read.
  const needsWhere = open !== undefined && target.access.some(({ role, claim, via }) => !(role || claim || via));
  if (open === undefined || index)
    return !needsWhere && random.chance(0.6) ? { via: name } : { via: name, where: randomRules(random, target) };
  const givesKey = (rule) => testedBy(rule).includes(open);
  const isFindable = (rule) => givesKey(rule) || !(rule.column || rule.match || rule.via);
  if (!needsWhere && target.access.every(isFindable) && target.access.some(givesKey)) return { via: name };
  const claim = claimOn(random, open);
  const own = random.pick([claim, claim, { ...claim, ...matchOn(random, ['f']) }, matchOn(random, [open])]);
  return { via: name, where: [own, ...someOf(random, [{ role: random.pick(ROLES) }])] };
}

export function configOf(table) {
  const columns = columnsConfigOf(table);
  for (const [name, access] of Object.entries(table.columnAccess)) columns[name].access = access;
  for (const name of table.hidden) columns[name].hidden = true;
  // A hash of a secret column has to state its own rule.
  for (const column of Object.values(columns)) if (column.derive) column.access ??= 'public';
  const relations = table.relations.map(({ name, target, on, index, hidden }) => [
    name,
    { table: target.name, on, hidden, ...(index && { index }) },
  ]);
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
