import type { EnumRef, FieldMap, ObjectFieldBuilder, ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { AggregateNames, Column, Table } from '../../catalog/model.js';
import { enumValueOf } from '../../catalog/names.js';
import { type Answers, hasStatistic, MAX_GROUPS, STATISTICS, type Statistic } from '../../data/aggregate/request.js';
import { reads } from '../plan/reads.js';
import type { AggregateFields, GroupNode } from '../run/aggregates.js';
import { outputScalarOf, type ScalarName } from '../run/presentation.js';
import type { Builder, SchemaTypes } from './builder.js';
import type { TypeRegistry } from './type-registry.js';

/** A connection that can say something about all its matches. */
export interface Aggregated {
  readonly aggregates: AggregateFields;
  answers(): Promise<Answers>;
}

export interface AggregateTypes {
  readonly aggregate: ObjectRef<SchemaTypes, GroupNode>;
  readonly group: ObjectRef<SchemaTypes, GroupNode>;
  /** Undefined if there is no column to group by. */
  readonly field: EnumRef<SchemaTypes, string> | undefined;
}

type ValuesRef = ObjectRef<SchemaTypes, Record<string, unknown>>;

const STATISTIC_DESCRIPTIONS: Record<Statistic, string> = {
  sum: 'The sum of each column. That of an INTEGER column is exact, and can pass 64 bits.',
  avg: 'The mean of each column.',
  min: 'The least value of each column.',
  max: 'The greatest value of each column.',
};

export function defineAggregateTypes(
  builder: Builder,
  table: Table,
  names: AggregateNames,
  columns = table.columns.filter(({ field }) => field !== undefined),
  offers = hasStatistic,
): AggregateTypes {
  /** Undefined if no column has the statistic, since a type needs a field. */
  const defineValues = (name: string, of: Statistic, typeOf: (column: Column) => ScalarName): ValuesRef | undefined => {
    const measured = columns.filter((column) => offers(column, of));
    if (measured.length === 0) return undefined;
    return builder.objectRef<Record<string, unknown>>(name).implement({
      description: `A value for each column of ${table.names.row}. Missing and mistyped cells are left out.`,
      fields: (t) =>
        Object.fromEntries(
          measured.map((column) => [
            column.field,
            t.expose(
              column.field as never,
              {
                type: typeOf(column),
                description: `Over column \`${column.name}\`, or null if no row has a value.`,
                extensions: reads({ kind: 'column', column }),
              } as never,
            ),
          ]),
        ),
    });
  };
  const sum = defineValues(names.sum, 'sum', ({ type }) => (type === 'INTEGER' ? 'BigInt' : 'Float'));
  const avg = defineValues(names.avg, 'avg', () => 'Float');
  const minMax = defineValues(names.minMax, 'min', outputScalarOf);
  const valueTypes = { sum, avg, min: minMax, max: minMax };

  const measureFields = (t: ObjectFieldBuilder<SchemaTypes, GroupNode>): FieldMap => {
    const fields: FieldMap = { count: t.exposeInt('count', { nullable: false, description: 'How many rows.' }) };
    for (const statistic of STATISTICS) {
      const type = valueTypes[statistic];
      if (!type) continue;
      const extensions = reads({ kind: 'statistic', statistic });
      const description = STATISTIC_DESCRIPTIONS[statistic];
      fields[statistic] = t.expose(statistic, { type, nullable: false, description, extensions });
    }
    return fields;
  };
  return {
    aggregate: builder.objectRef<GroupNode>(names.aggregate).implement({
      description: `Figures over every ${table.names.row} that matches.`,
      fields: measureFields,
    }),
    group: builder.objectRef<GroupNode>(names.group).implement({
      description: `Figures over each matching ${table.names.row} that has one value, or lies in one interval.`,
      fields: (t) => ({
        key: t.expose('key' as never, {
          type: 'CellValue',
          description: 'The value, or the start of the interval in ISO 8601. Null for the rows that have none.',
          extensions: reads('groupKey'),
        }),
        ...measureFields(t),
      }),
    }),
    field:
      columns.length === 0
        ? undefined
        : builder.enumType(names.field, {
            description: `A field of ${table.names.row} that shows a column.`,
            values: Object.fromEntries(
              columns.map((column) => [
                enumValueOf(column, table),
                { value: column.field as string, description: `Column \`${column.name}\`.` },
              ]),
            ),
          }),
  };
}

/** `totalCount`, `aggregate` and `groups`. `how` says how the connection finds their answers. */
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
      args: { max: t.arg.int({ description: 'Stop counting here, as for a badge that shows "99+".' }) },
      extensions: reads('count'),
      resolve: executions.resolver(async (_, parent: Aggregated, args: { max?: number | null }) =>
        parent.aggregates.countOf(await parent.answers(), args),
      ),
    }),
    aggregate: t.field({
      type: types.aggregate,
      description: `Sums, means and extremes of the rows that match, on all pages. ${how}`,
      extensions: reads('aggregate'),
      resolve: executions.resolver(async (_, parent: Aggregated, __, info) => (await groupsOf(parent, info))[0]),
    }),
    ...(types.field && {
      groups: t.field({
        type: [types.group],
        description: `The same for each value of a field, in ascending order, ${MAX_GROUPS} at most. ${how}`,
        args: {
          by: t.arg({ type: types.field, required: true, description: 'The field whose values make the groups.' }),
          every: t.arg({ type: shared.interval, description: 'For a DateTime: one group for each such interval.' }),
          timeZone: t.arg.string({ defaultValue: 'UTC', description: 'The IANA time zone of the intervals.' }),
        },
        extensions: reads('groups'),
        resolve: executions.resolver((_, parent: Aggregated, __, info) => groupsOf(parent, info)),
      }),
    }),
  };
}
