// The input types that choose rows: filters, key conditions, key ranges and their comparisons.
import type { Column, IndexedColumn, KeyColumn, Keyed, SearchIndex, Source, Table } from '../../catalog/model.js';
import { OPERATORS, type Operator } from '../../data/rows/filter.js';
import { MAX_CONTAINED_CHARACTERS } from '../../data/search/conditions.js';
import { role } from '../plan/reads.js';
import { inputScalarOf, operatorsOf, type ScalarName } from '../run/column-types.js';
import { byField, defineInput, type InputRef, type Inputs, inputFields, listFields } from './builder.js';
import type { TypeRegistry } from './type-registry.js';

const OPERATOR_DESCRIPTIONS: Record<Operator, string> = {
  eq: 'Equal to this value. Null is an error, so that an unset variable cannot list every row.',
  neq: 'Present, and not equal to this value.',
  gt: 'Greater than this value.',
  gte: 'Greater than or equal to this value.',
  lt: 'Less than this value.',
  lte: 'Less than or equal to this value.',
  in: 'Equal to one of these values. An empty list matches nothing.',
  startsWith: 'Begins with this prefix.',
  contains: 'Contains this text.',
  has: 'Is a list that contains this item.',
  isNull: 'If true, matches rows that lack the column. If false, matches rows that have it.',
};
const IGNORE_CASE = 'If true, `eq`, `neq`, `in`, `startsWith` and `contains` are case-insensitive.';
const CONTAINS_LIMITS = ` The text can have at most ${MAX_CONTAINED_CHARACTERS} characters, and no \`*\`, \`?\` or backslash. This can be slow.`;

export function filterOf(types: TypeRegistry, { names, columns }: Table): InputRef {
  const description =
    `Conditions on ${names.row}, all of which must hold. Rows that do not match are still scanned and paid for, ` +
    'unless a condition on the leading key columns narrows the scan.';
  return types.once(names.filter, () =>
    defineFilter(types, names.filter, description, columns, (column) => comparisonOf(types, column, 'filter')),
  );
}

export function defineSearchFilter(types: TypeRegistry, { names, table, columns }: SearchIndex): InputRef {
  const description = `Conditions on ${table.names.row}, all of which must hold. The index tests them, so only matches are paid for.`;
  return defineFilter(types, names.filter, description, [...columns.keys()], (column) => {
    const indexed = columns.get(column) as IndexedColumn;
    const isAsInRange = column.type !== 'STRING' || (column.items && indexed.list) || (column.enum && indexed.exact);
    return isAsInRange ? comparisonOf(types, column, 'filter') : searchComparisonOf(types, indexed, !column.items);
  });
}

function defineFilter(
  { builder }: TypeRegistry,
  name: string,
  description: string,
  columns: readonly Column[],
  typeOf: (column: Column) => InputRef,
): InputRef {
  const filter = builder.inputRef<Record<string, unknown>>(name);
  const fields: Inputs = {
    ...byField(columns, (column) => ({
      type: typeOf(column),
      description: `Tests column \`${column.name}\`.`,
      deprecationReason: column.deprecated,
    })),
    and: { type: [filter], description: 'All of these filters must match.' },
    or: { type: [filter], description: 'At least one of these filters must match. An empty list matches nothing.' },
    not: { type: filter, description: 'This filter must not match. A row that lacks a compared column passes.' },
  };
  filter.implement({ extensions: role('filter'), description, fields: (t) => inputFields(t, fields) as never });
  return filter;
}

function operatorFields(operators: readonly Operator[], scalar: ScalarName): Inputs {
  const fields: Inputs = {};
  for (const operator of operators) {
    const type = operator === 'isNull' ? 'Boolean' : operator === 'in' ? ([scalar] as [ScalarName]) : scalar;
    fields[operator] = { type, description: OPERATOR_DESCRIPTIONS[operator] };
  }
  return fields;
}

/** The operators for a column in `key` or in `filter`. A schema has only the comparison types that it uses. */
function comparisonOf(types: TypeRegistry, column: Column, use: 'key' | 'filter'): InputRef {
  const scalar = inputScalarOf(column);
  const name = column.enum?.names[use] ?? `${scalar}${column.items ? 'List' : use === 'key' ? 'Key' : ''}Comparison`;
  return types.once(name, () => {
    const fields = operatorFields(operatorsOf(column, use), scalar);
    if (fields.contains) fields.ignoreCase = { type: 'Boolean', description: IGNORE_CASE };
    const summary =
      use === 'key'
        ? `Which values of a ${scalar} key column to read. \`in\` makes one read for each value, and 100 at most.`
        : `Conditions on a ${scalar}${column.items ? ' list' : ''} field, all of which must hold. A missing column fails every comparison.`;
    const order = scalar === 'String' && !column.items ? ' Strings are ordered by their UTF-8 bytes.' : '';
    return defineInput(types.builder, name, summary + order, fields);
  });
}

/** The operators for a string column in a search depend on how the column is indexed. */
function searchComparisonOf(types: TypeRegistry, indexed: IndexedColumn, isComparable: boolean): InputRef {
  const { texts, point, list } = indexed;
  const exact = isComparable && indexed.exact;
  const kinds = [exact && 'Keyword', texts.length > 0 && 'Text', point && 'Point', list && 'List'];
  const name = `${kinds.filter(Boolean).join('')}Comparison`;
  return types.once(name, () => {
    const fields = operatorFields(exact ? OPERATORS.filter((operator) => operator !== 'has') : ['isNull'], 'String');
    if (fields.contains) fields.contains.description += CONTAINS_LIMITS;
    if (texts.length > 0) {
      fields.match = { type: 'String', description: 'Contains all the words of this text, in any order.' };
      fields.phrase = { type: 'String', description: 'Contains the words of this text together, in the same order.' };
    }
    if (point) fields.near = { type: circleOf(types), description: 'Is a point within this circle.' };
    if (list) fields.has = { type: 'String', description: 'Is a JSON array that contains this string.' };
    const description = 'Conditions on a String field of a search index, all of which must hold.';
    return defineInput(types.builder, name, description, fields);
  });
}

function circleOf(types: TypeRegistry): InputRef {
  return types.once('Near', () =>
    defineInput(types.builder, 'Near', "A circle on the Earth's surface.", {
      latitude: { type: 'Float', required: true, description: 'The latitude of the centre, in degrees north.' },
      longitude: { type: 'Float', required: true, description: 'The longitude of the centre, in degrees east.' },
      meters: { type: 'Float', required: true, description: 'The radius, in meters.' },
    }),
  );
}

/** An input field for each of `columns`, which are key columns or the sources of a derived key. */
export function keyInputs(
  { key }: Keyed,
  columns: readonly KeyColumn[],
  typeOf: (column: Column) => InputRef | ScalarName,
  isRequired?: (column: Column) => boolean,
): Inputs {
  return byField(columns, (column) => {
    const at = key.indexOf(column);
    const description =
      at < 0
        ? `Column \`${column.name}\`, from which the key is derived.`
        : `Key column ${at + 1} of ${key.length}, \`${column.name}\`.`;
    return { type: typeOf(column), required: isRequired?.(column) ?? false, description };
  });
}

export function defineKeyCondition(types: TypeRegistry, source: Source): InputRef {
  const description =
    `Conditions on the key (${listFields(source.keyFields)}): \`eq\` or \`in\` on the leading columns, ` +
    'and then bounds on at most one more column.';
  const fields = keyInputs(source, source.keyFields, (column) => comparisonOf(types, column, 'key'));
  return defineInput(types.builder, source.names.keyCondition, description, fields);
}

export function defineKeyRange({ builder }: TypeRegistry, source: Source): InputRef {
  const { names, key } = source;
  const ofBound = `The leading columns of a key (${listFields(key)}). A column that is left out counts as its lowest value.`;
  const type = defineInput(builder, names.keyBound, ofBound, keyInputs(source, key, inputScalarOf));
  const ofRange =
    'The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction.';
  return defineInput(builder, names.keyRange, ofRange, {
    from: { type, description: 'The lowest key, inclusive. Default: the start of the table.' },
    until: { type, description: 'The highest key, exclusive. Default: the end of the table.' },
  });
}
