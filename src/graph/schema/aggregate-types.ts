import type { EnumRef, FieldMap, ObjectFieldBuilder, ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { AggregateNames, Column, Table } from '../../catalog/model.js';
import { enumValueOf } from '../../catalog/names.js';
import {
  type AggregateResult,
  hasStatistic,
  MAX_GROUPS,
  STATISTICS,
  type Statistic,
} from '../../data/aggregate/request.js';
import { reads } from '../plan/reads.js';
import type { AggregateFields, GroupNode } from '../run/aggregates.js';
import { type ColumnType, outputTypeOf } from '../run/column-types.js';
import type { Builder, Properties, SchemaTypes } from './builder.js';
import { byField, defineObject } from './builder.js';
import type { TypeRegistry } from './type-registry.js';

/** A connection that can count and aggregate all its matching rows. */
export interface Aggregated {
  readonly aggregates: AggregateFields;
  answers(): Promise<AggregateResult>;
}

export interface AggregateTypes {
  readonly aggregate: ObjectRef<SchemaTypes, GroupNode>;
  readonly group: ObjectRef<SchemaTypes, GroupNode>;
  /** Undefined if there is no column to group by. */
  readonly field: EnumRef<SchemaTypes, string> | undefined;
}

type ValuesRef = ObjectRef<SchemaTypes, Record<string, unknown>>;

const STATISTIC_DESCRIPTIONS: Record<Statistic, string> = {
  sum: 'The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits.',
  avg: 'The mean of each column.',
  min: 'The minimum of each column.',
  max: 'The maximum of each column.',
};

export function defineAggregateTypes(
  builder: Builder,
  table: Table,
  names: AggregateNames,
  columns = table.columns.filter(({ field }) => field !== undefined),
  offers = hasStatistic,
): AggregateTypes {
  /** Undefined if no column has the statistic, since a type needs a field. */
  const defineValues = (name: string, of: Statistic, typeOf: (column: Column) => ColumnType): ValuesRef | undefined => {
    const measured = columns.filter((column) => offers(column, of));
    if (measured.length === 0) return undefined;
    const fields = byField(measured, (column) => ({
      type: typeOf(column),
      nullable: true,
      description: `The result for column \`${column.name}\`, or null if no row has a value.`,
      extensions: reads({ kind: 'column', column }),
    }));
    const description = `A value for each column of ${table.names.row}. Missing and mistyped cells are left out.`;
    return defineObject<Record<string, unknown>>(builder, name, description, fields);
  };
  const sum = defineValues(names.sum, 'sum', ({ type }) => (type === 'INTEGER' ? 'BigInt' : 'Float'));
  const avg = defineValues(names.avg, 'avg', () => 'Float');
  const minMax = defineValues(names.minMax, 'min', outputTypeOf);
  const valueTypes = { sum, avg, min: minMax, max: minMax };

  const statistics: Properties = { count: { type: 'Int', description: 'The number of rows.' } };
  for (const statistic of STATISTICS) {
    const [type, description] = [valueTypes[statistic], STATISTIC_DESCRIPTIONS[statistic]];
    if (type) statistics[statistic] = { type, description, extensions: reads({ kind: 'statistic', statistic }) };
  }
  const { row } = table.names;
  const aggregate = defineObject<GroupNode>(
    builder,
    names.aggregate,
    `Statistics of every matching ${row}.`,
    statistics,
  );
  const ofGroup = `Statistics of the matching ${row} rows that share one value or one time interval.`;
  const group = defineObject<GroupNode>(builder, names.group, ofGroup, {
    key: {
      type: 'CellValue',
      nullable: true,
      description: 'The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value.',
      extensions: reads('groupKey'),
    },
    ...statistics,
  });
  if (columns.length === 0) return { aggregate, group, field: undefined };
  const values: Record<string, { value: string; description: string }> = {};
  for (const column of columns) {
    values[enumValueOf(column, table)] = { value: column.field as string, description: `Column \`${column.name}\`.` };
  }
  const field = builder.enumType(names.field, { description: `A field of ${row} that shows a column.`, values });
  return { aggregate, group, field };
}

/** The fields `totalCount`, `aggregate` and `groups`. `how` is a sentence that says how they are computed. */
export function aggregateFields(
  t: ObjectFieldBuilder<SchemaTypes, Aggregated>,
  { shared, executions }: TypeRegistry,
  types: AggregateTypes,
  how: string,
): FieldMap {
  const groupsOf = async (parent: Aggregated, info: GraphQLResolveInfo): Promise<GroupNode[]> =>
    parent.aggregates.groupsOf(await parent.answers(), info);
  return {
    totalCount: t.int({
      description: `How many rows match, on all pages. ${how}`,
      args: { max: t.arg.int({ description: 'Stops counting here, such as for a badge that shows "99+".' }) },
      extensions: reads('count'),
      resolve: executions.resolver(async (_, parent: Aggregated, args: { max?: number | null }) =>
        parent.aggregates.countOf(await parent.answers(), args),
      ),
    }),
    aggregate: t.field({
      type: types.aggregate,
      description: `Sums, means, minimums and maximums of the rows that match, on all pages. ${how}`,
      extensions: reads('aggregate'),
      resolve: executions.resolver(async (_, parent: Aggregated, __, info) => (await groupsOf(parent, info))[0]),
    }),
    ...(types.field && {
      groups: t.field({
        type: [types.group],
        description: `Statistics for each value of a field, in ascending order, up to ${MAX_GROUPS} groups. ${how}`,
        args: {
          by: t.arg({ type: types.field, required: true, description: 'The field whose values make the groups.' }),
          every: t.arg({ type: shared.interval, description: 'Groups a DateTime field by this interval.' }),
          timeZone: t.arg.string({ defaultValue: 'UTC', description: 'The IANA time zone of the intervals.' }),
        },
        extensions: reads('groups'),
        resolve: executions.resolver((_, parent: Aggregated, __, info) => groupsOf(parent, info)),
      }),
    }),
  };
}
