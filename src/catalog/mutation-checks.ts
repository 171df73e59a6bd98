import type { TableDescription } from '../client/tables.js';
import { quote } from '../config/wording.js';
import { findMissingSource, isAttribute, isCounter, keyOfWrite, sourcesOf, testedColumnsOf } from './key-fields.js';
import type { Column, Mutation } from './model.js';

export type UnnamedMutation = Omit<Mutation, 'names'>;

/** Throws if the mutation does not fit its table, its columns or its rules. */
export function checkMutation(mutation: UnnamedMutation, description: TableDescription): void {
  checkTable(mutation, description);
  checkColumns(mutation);
  checkRequired(mutation);
  checkRules(mutation);
}

function checkTable(
  { kind, table, upsert, atomic, errorAt }: UnnamedMutation,
  { allowUpdate }: TableDescription,
): void {
  const name = quote(table.name);
  if (kind === 'update' && allowUpdate === false) {
    throw errorAt(
      [kind],
      `Table ${name} does not allow updates (allow_update). List a create and a delete under "mutations" instead.`,
    );
  }
  const { autoIncrement } = table;
  if (!autoIncrement) return;
  const column = `the auto-increment column ${quote(autoIncrement.name)}`;
  if (upsert) throw errorAt(['upsert'], `No caller can make a row with a chosen value of ${column}. Remove "upsert".`);
  if (atomic) throw errorAt(['atomic'], `Table ${name} has ${column}, which rules out transactions. Remove "atomic".`);
  if (
    kind === 'create' &&
    table.columns.some(({ template }) => template && sourcesOf(template).includes(autoIncrement))
  ) {
    throw errorAt([kind], `A key is derived from ${column}, whose value is not known until the row is written.`);
  }
}

function checkColumns(mutation: UnnamedMutation): void {
  const { kind, table, key, input, required, increments, given, errorAt } = mutation;
  const refuse = (at: string, column: Column, problem: string): Error =>
    errorAt([at, column.name], `Column ${quote(column.name)} ${problem}`);
  const keyColumns: readonly Column[] = keyOfWrite(table, kind);
  const whyNotAttribute = (column: Column): string =>
    column.template
      ? 'is derived. Name its sources.'
      : `is part of the key, which ${kind === 'create' ? 'the service chooses' : 'cannot change'}. Remove it.`;

  for (const column of [...key, ...input]) {
    if (!column.field)
      throw refuse('input', column, 'is hidden or has no field, so no caller can give it. Put it under "set".');
  }
  for (const column of input) if (!isAttribute(table, column)) throw refuse('input', column, whyNotAttribute(column));
  for (const column of required) {
    if (![...key, ...input].includes(column)) throw refuse('required', column, 'is not under "input". Add it there.');
  }
  for (const column of given.set.keys()) {
    if (keyColumns.includes(column)) continue;
    if (!isAttribute(table, column)) throw refuse('set', column, whyNotAttribute(column));
    if (kind === 'delete') throw refuse('set', column, 'is not in the key, and a delete writes nothing. Remove it.');
  }
  const written = [...input, ...given.set.keys()];
  for (const column of given.increment.keys()) {
    if (!isCounter(table, column)) {
      throw refuse(
        'increment',
        column,
        'cannot be incremented. Name an integer attribute that is not reversed, an enum or a source of a key.',
      );
    }
    if (written.includes(column))
      throw refuse('increment', column, 'is also under "input" or "set". Remove it from one of them.');
  }
  if (mutation.many && kind === 'create' && key.length + input.length === 0) {
    throw errorAt(['many'], 'The caller gives nothing for a row. Add an "input", or remove "many".');
  }
  if (kind !== 'update') return;
  const found = findMissingSource(table, written);
  if (found) {
    const both = `${quote(found.given.name)} and ${quote(found.lacking.name)}`;
    throw errorAt(
      [],
      `An index key is derived from ${both}, so an update of one must give the other. Add it to "input" or "set".`,
    );
  }
  if (![...written, ...increments, ...given.increment.keys()].some((column) => isAttribute(table, column))) {
    throw errorAt([], 'This update changes nothing. Give it an "input", a "set" or an "increment".');
  }
}

function checkRequired({ kind, table, input, upsert, given, rules, errorAt }: UnnamedMutation): void {
  if (kind !== 'create' && !upsert) return;
  const written = [...input, ...given.set.keys(), ...given.increment.keys()];
  const isFilledIn = (column: Column): boolean =>
    kind === 'create' && (!!column.default || rules.every((rule) => testedColumnsOf(rule).includes(column)));
  const lacking = table.columns.find(
    (column) => column.required && isAttribute(table, column) && !written.includes(column) && !isFilledIn(column),
  );
  if (!lacking) return;
  const advice = `Name it under the "input" or "set" of an entry of "mutations"${upsert ? '' : ', or give the column a "default"'}.`;
  throw errorAt(
    [],
    `This ${upsert ? 'upsert' : kind} would leave out the required column ${quote(lacking.name)}. ${advice}`,
  );
}

function checkRules({ kind, table, rules, upsert, errorAt }: UnnamedMutation): void {
  const isOutsideKey = (column: Column): boolean => !table.inKey.has(column);
  for (const rule of rules) {
    const { role, claim, match, via } = rule;
    if (match.length > 0 && (role ?? claim ?? via) === undefined) {
      throw errorAt(
        ['access'],
        'With "match" alone, anyone could write such rows. Add a "role", "claim" or "via" to it.',
      );
    }
    if (via && !via.where) {
      throw errorAt(
        ['access'],
        'Reading never implies writing, so "via" needs "where" here. Add the rules for the related row.',
      );
    }
    const attribute = kind !== 'create' && via?.relation.ours.find(isOutsideKey);
    if (attribute) {
      const problem = `For ${kind === 'update' ? 'an' : 'a'} ${kind}, the relation of "via" must start from key columns, but ${quote(attribute.name)} could change before the write.`;
      throw errorAt(['access'], `${problem} Test a claim against a column of this row instead.`);
    }
    const tested = upsert && testedColumnsOf(rule).find(isOutsideKey);
    if (tested) {
      const problem = `A row that does not exist yet has no ${quote(tested.name)} for the rule to test.`;
      throw errorAt(['upsert'], `${problem} Remove "upsert", or put the rule on a key column.`);
    }
  }
}
