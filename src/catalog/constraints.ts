import type { ColumnConfig } from '../config/table-schema.js';
import { quote } from '../config/wording.js';
import { parseInt64 } from '../protocol/values.js';
import type { Column, ColumnEnum, Table } from './model.js';
import { baseOfTable, isEnumValueName, type LaterNames, upperFirst } from './names.js';

type Refuse = (key: keyof ColumnConfig, problem: string) => Error;
type Constraints = Pick<Column, 'items' | 'enum' | 'required' | 'length' | 'bounds' | 'default' | 'deprecated'>;

/** Checks what a column's entry says about its values against the column's type. */
export function constraintsOf(given: ColumnConfig, type: Column['type'], refuse: Refuse): Constraints {
  const { as, items, required = false, minLength, maxLength, min, max, deprecated } = given;
  const isNumber = (type === 'INTEGER' || type === 'DOUBLE') && as !== 'DateTime';
  const need = (keys: (keyof ColumnConfig)[], holds: boolean, what: string): void => {
    const key = keys.find((one) => given[one] !== undefined);
    if (key && !holds) throw refuse(key, `This key is only for ${what}. Remove it.`);
  };
  need(['minLength', 'maxLength'], type === 'STRING' || type === 'BINARY', 'a string, a list or bytes');
  need(['min', 'max'], isNumber, 'a number that is not a time');
  need(
    ['enum'],
    (type === 'STRING' && !as) || (type === 'INTEGER' && isNumber && !given.reversed),
    'a plain string or integer',
  );
  need(['required', 'default', 'enum'], given.derive === undefined, 'a column that is not derived');
  if ((minLength ?? 0) > (maxLength ?? Infinity)) throw refuse('minLength', 'This is above "maxLength". Swap them.');
  if ((min ?? -Infinity) > (max ?? Infinity)) throw refuse('min', 'This is above "max". Swap them.');
  const fraction = (['min', 'max'] as const).find((key) => !Number.isSafeInteger(given[key] ?? 0));
  if (fraction && type === 'INTEGER')
    throw refuse(fraction, 'The column is an integer. Write a whole number below 2^53.');
  return {
    items,
    enum: given.enum && enumOf(given.enum, type, (problem) => refuse('enum', problem)),
    required,
    length: (minLength ?? maxLength) === undefined ? undefined : { min: minLength, max: maxLength },
    bounds: (min ?? max) === undefined ? undefined : { min, max },
    default:
      given.default == null ? undefined : { given: given.default, error: (problem) => refuse('default', problem) },
    deprecated,
  };
}

function enumOf(
  pairs: NonNullable<ColumnConfig['enum']>,
  type: Column['type'],
  error: (problem: string) => Error,
): ColumnEnum {
  const stored = new Map<string, string | bigint>();
  for (const [name, given] of pairs) {
    const value = type === 'INTEGER' ? parseInt64(given) : typeof given === 'string' ? given : undefined;
    if (value === undefined)
      throw error(`${quote(`${given}`)} is not ${type === 'INTEGER' ? 'an integer' : 'text'}, as the column is.`);
    if (!isEnumValueName(name))
      throw error(
        `${quote(name)} cannot be a name in a GraphQL enum. Write a mapping, such as { NAME: ${JSON.stringify(given)} }.`,
      );
    if ([...stored.values()].includes(value)) throw error(`${quote(`${given}`)} is listed twice. Remove one.`);
    stored.set(name, value);
  }
  const shown = new Map([...stored].map(([name, value]) => [value, name]));
  return { stored, shown, names: { type: '', filter: '', key: '' } };
}

/** Names the enum types, such as `IssuesStatus`. */
export function nameEnums(tables: readonly Table[], names: LaterNames): void {
  const owners = tables.flatMap((table) =>
    table.columns.flatMap(({ name, field = name, enum: values }) =>
      values
        ? {
            name: `${table.name}.${name}`,
            base: upperFirst(baseOfTable(table)) + upperFirst(field.replace(/\W/g, '_')),
            values,
          }
        : [],
    ),
  );
  const given = names.give(owners, {
    kind: 'enum of column',
    baseOf: ({ base }) => base,
    namesOf: (type) => ({ type, filter: `${type}Comparison`, key: `${type}KeyComparison` }),
  });
  for (const [{ values }, own] of given) Object.assign(values.names, own);
}
