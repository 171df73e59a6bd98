// What is asked of each row, and what the oracle expects in answer.
import assert from 'node:assert/strict';
import { isHidden, joinedValues, liveRules, passes, rangeOf, relatedRows, visibleValues } from './oracle.js';
import { storedValue, VALUES } from './tables.js';

export const REFUSALS = ['FORBIDDEN', 'UNAUTHENTICATED'];
export const typeName = ({ name }) => name[0].toUpperCase() + name.slice(1);
export const codesOf = ({ errors = [] }) => errors.map(({ extensions }) => extensions.code);

/** A value as it is sent. */
export const toJson = (column, value) => (column === 't' ? new Date(Number(value)).toISOString() : String(value));

/** A value as its field shows it. A missing or mistyped one is null. */
export function shownValue({ unit }, column, value) {
  if (column === 'f') return value ?? null;
  if (value === undefined || value === true) return null;
  const zeros = (column === 't' && { us: '000', ns: '000000' }[unit]) || '';
  return toJson(column, value).replace(/Z$/, `${zeros}Z`);
}

export const fieldsOf = (table) =>
  [...Object.keys(VALUES), 'tag', 'x', ...table.derived.map(({ name }) => name)].filter(
    (name) => !isHidden(table, name),
  );

export const shownRelations = (table) => table.relations.filter(({ hidden }) => !hidden);

export const NODE_VARIABLES = '$fields: Boolean!, $cells: Boolean!, $relations: Boolean!';

/** A small selection shows whether a rule's own columns are read when nothing else asks for them. */
export const randomSelection = (random) => ({
  fields: random.chance(0.6),
  cells: random.chance(0.4),
  relations: random.chance(0.25),
});

export function nodeSelection(table) {
  const relations = shownRelations(table).map(({ name, open }) =>
    open[0] ? `${name}(first: 30) { nodes { tag } }` : `${name} { tag }`,
  );
  return `... on ${typeName(table)}Row {
    tag
    ... @include(if: $fields) { ${fieldsOf(table).join(' ')} }
    cells @include(if: $cells) { name value }
    ... @include(if: $relations) { __typename ${relations.join(' ')} }
  }`;
}

/** The values that a read sees. Under the `timeRange`, those are the key's and the old versions. */
export function valuesAt(table, row, isOld) {
  if (!isOld) return row.values;
  return {
    ...Object.fromEntries(Object.entries(row.values).filter(([name]) => !table.attributes.includes(name))),
    ...row.old,
  };
}

/** A relation's connection may be null for a caller whom it refuses, or empty. This makes both empty. */
export function withEmptyRelations(table, node) {
  const empty = table.relations.filter(({ name, open }) => open[0] && node?.[name] === null);
  return node && { ...node, ...Object.fromEntries(empty.map(({ name }) => [name, { nodes: [] }])) };
}

export function expectedNode(caller, table, row, { fields, cells, relations }, isOld) {
  const seen = visibleValues(caller, table, row, valuesAt(table, row, isOld));
  const node = Object.fromEntries(
    (fields ? fieldsOf(table) : ['tag']).map((name) => [name, shownValue(table, name, seen[name])]),
  );
  if (cells) {
    node.cells = table.attributes
      .filter((name) => name in seen)
      .sort()
      .map((name) => ({
        name,
        value: typeof seen[name] === 'boolean' ? seen[name] : String(storedValue(table, name, seen[name])),
      }));
  }
  if (relations) {
    node.__typename = `${typeName(table)}Row`;
    // A relation can use a hidden column.
    const joined = {
      ...seen,
      ...Object.fromEntries(table.hidden.map((name) => [name, valuesAt(table, row, isOld)[name]])),
    };
    for (const relation of shownRelations(table)) node[relation.name] = expectedRelation(caller, relation, joined);
  }
  return node;
}

function expectedRelation(caller, relation, values) {
  const { target, source, open } = relation;
  const tagOf = (row) => ({ tag: row.values.tag });
  if (!open[0]) {
    const row = relatedRows(caller, relation, values).find((row) => passes(caller, target, row.values));
    return row ? tagOf(row) : null;
  }
  const given = Object.fromEntries(joinedValues(caller, relation, values).map(([theirs, value]) => [theirs, [value]]));
  return { nodes: rangeOf(caller, source, given).rows.map(tagOf) };
}

/** Beside its rows, an answer may only say that a relation is refused, or that a cell which it shows is mistyped. */
export function checkErrors(caller, table, { errors = [] }, rows) {
  const isMistyped = rows.some((row) => visibleValues(caller, table, row).x === true);
  const isExpected = ({ path, extensions: { code } }) => {
    const relation = table.relations.find(({ name }) => name === path?.at(-1));
    if (!relation) return code === 'COLUMN_TYPE_MISMATCH' && isMistyped;
    return REFUSALS.includes(code) && (relation.open[0] || liveRules(caller, relation.target).length === 0);
  };
  assert.deepEqual(
    errors.filter((error) => !isExpected(error)),
    [],
  );
}
