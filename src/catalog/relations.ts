import type { ConfigPath } from '../config/error.js';
import { claimNamedBy } from '../config/rule-schema.js';
import type { RelationConfig } from '../config/table-schema.js';
import { quote, suggest } from '../config/wording.js';
import { type BuiltTable, buildSource } from './build-table.js';
import { findServed } from './columns.js';
import { leadingSteps } from './key-fields.js';
import type { Column, KeyColumn, Keyed, Relation } from './model.js';

export function buildRelation(field: string, config: RelationConfig, from: BuiltTable, to: BuiltTable): Relation {
  const { errorAt } = from.plan;
  const path = [...from.plan.path, 'relations', field];
  const { table } = to;

  const indexNames = to.plan.description.indexes.map(({ name }) => name);
  if (config.index !== undefined && !indexNames.includes(config.index)) {
    const problem = `Table ${quote(table.name)} has no index ${quote(config.index)}.`;
    throw errorAt([...path, 'index'], `${problem} ${suggest(config.index, indexNames)}`);
  }
  const sourceName = config.index ?? table.name;
  const keyNames = to.plan.description.indexes.find(({ name }) => name === sourceName)?.key ?? [];
  // No caller gets a connection from a hidden relation, so it can also go through a source that is not served.
  const isUsable = config.hidden && keyNames.every((name) => table.columnsByName.has(name));
  const source =
    table.sources.find(({ name }) => name === sourceName) ??
    (isUsable ? buildSource(to.plan, table, sourceName, field) : undefined);
  const unserved = (): Error =>
    errorAt(
      [...path, config.index === undefined ? 'table' : 'index'],
      `${quote(sourceName)} cannot be read as a connection, because ${to.plan.unserved.get(sourceName)}. ` +
        'Change that, go through an "index" that is served, or add "hidden: true" if only rules use the relation.',
    );
  if (config.index !== undefined && !source) throw unserved();

  const target = source ?? table;
  const relation = { field, table, ...matchKey(config, target, from, to, [...path, 'on']) };
  if (relation.theirs.length === target.keyFields.length) {
    return { ...relation, kind: 'one', index: config.index === undefined ? undefined : source };
  }
  if (!source) throw unserved();
  return { ...relation, kind: 'many', source };
}

/** The leading key fields that `on` names, in the key's order, and our columns that fill them. */
function matchKey(
  { on, index }: RelationConfig,
  target: Keyed,
  from: BuiltTable,
  to: BuiltTable,
  path: ConfigPath,
): Pick<Relation, 'theirs' | 'from' | 'ours'> {
  const { errorAt } = from.plan;
  const names = [...on.keys()];
  const keyNames = target.keyFields.map(({ name }) => name);
  const keyText = `key of ${quote(index ?? to.table.name)} (${keyNames.map(quote).join(', ')})`;
  const matchingIndex = to.table.sources.find((source) => source.kind !== 'table' && beginsWith(source.key, names));
  const indexAdvice = matchingIndex && `Add "index: ${matchingIndex.name}" to go through that index.`;

  for (const [theirs, ours] of on) {
    if (keyNames.includes(theirs)) continue;
    if (target.key.some(({ name }) => name === theirs)) {
      throw errorAt([...path, theirs], `${quote(theirs)} is derived. Pair its sources, which are in the ${keyText}.`);
    }
    const swapped = keyNames.includes(ours) && from.table.columns.some(({ name }) => name === theirs);
    const advice =
      indexAdvice ?? (swapped ? 'Write their key column first, and then ours.' : suggest(theirs, keyNames));
    throw errorAt([...path, theirs], `${quote(theirs)} is not in the ${keyText}. ${advice}`);
  }
  if (!beginsWith(target.key, names)) {
    const missing = quote(keyNames.find((name) => !on.has(name)) as string);
    const advice = indexAdvice ?? `Add ${missing}, or go through an "index" that begins with these columns.`;
    throw errorAt(path, `The columns under "on" must be the first columns of the ${keyText}. ${advice}`);
  }
  const theirs =
    names.length === keyNames.length ? target.keyFields : target.keyFields.filter(({ name }) => on.has(name));
  const paired = theirs.map(({ name, type }) => {
    const claim = claimNamedBy(on.get(name) as string);
    if (claim && type === 'BINARY') throw errorAt([...path, name], 'Their column is binary, so no claim can equal it.');
    if (claim) return { claim };
    const column = findServed(from.plan, from.table.columns, on.get(name) as string, [...path, name]);
    if (column.type === type) return column;
    const types = `Their column is ${type.toLowerCase()}, but our ${quote(column.name)} is ${column.type.toLowerCase()}.`;
    throw errorAt([...path, name], `${types} Pair columns of the same type.`);
  });
  return { theirs, from: paired, ours: paired.filter((one): one is Column => !('claim' in one)) };
}

/** Whether the leading fields of `key` are the named ones, in any order. */
export function beginsWith(key: readonly KeyColumn[], names: readonly string[]): boolean {
  const leading = leadingSteps(key, ({ name }) => names.includes(name)).flatMap(({ sources }) => sources);
  return names.every((name) => leading.some((column) => column.name === name));
}

/** Whether the relation joins on a value that callers must not learn from it. */
export const isJoinHidden = ({ ours }: Relation): boolean => ours.some(({ hidden }) => hidden);
