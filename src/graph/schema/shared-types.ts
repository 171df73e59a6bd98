import type { EnumRef, ImplementableInputObjectRef, ObjectRef } from '@pothos/core';
import type { Column } from '../../catalog/model.js';
import type { Interval } from '../../data/aggregate/request.js';
import { OPERATORS, type Operator } from '../../data/rows/filter.js';
import type { Cell } from '../../data/rows/projection.js';
import { reads } from '../plan/reads.js';
import type { ReadCost } from '../run/connection.js';
import { inputScalarOf } from '../run/presentation.js';
import type { Builder, SchemaTypes } from './builder.js';

export type InputRef = ImplementableInputObjectRef<SchemaTypes, Record<string, unknown>>;

export const OPERATOR_DESCRIPTIONS: Record<Operator, string> = {
  eq: 'Equal to this. Null is an error, so that an unset variable cannot list every row.',
  neq: 'Present, and not equal to this.',
  gt: 'Greater than this.',
  gte: 'Greater than or equal to this.',
  lt: 'Less than this.',
  lte: 'Less than or equal to this.',
  in: 'Equal to one of these. An empty list matches nothing.',
  startsWith: 'Begins with this.',
  contains: 'Has this somewhere in it.',
  isNull: 'True: the row has no such column. False: it has one.',
};

const IGNORE_CASE = 'True: `eq`, `neq`, `in`, `startsWith` and `contains` take capitals and small letters as the same.';

/** The types that every table uses. */
export class SharedTypes {
  readonly direction: EnumRef<SchemaTypes, 'FORWARD' | 'BACKWARD'>;
  readonly interval: EnumRef<SchemaTypes, Interval>;
  readonly timeRange: InputRef;
  readonly cell: ObjectRef<SchemaTypes, Cell>;
  readonly cost: ObjectRef<SchemaTypes, ReadCost>;
  private readonly comparisons = new Map<string, InputRef>();

  constructor(private readonly builder: Builder) {
    this.direction = builder.enumType('Direction', {
      description: 'The order of `edges`. `first`, `after`, `last` and `before` work within that order.',
      values: {
        FORWARD: { description: 'Ascending by key.' },
        BACKWARD: { description: 'Descending by key.' },
      },
    });
    this.interval = builder.enumType('Interval', {
      description: 'A stretch of the calendar, by the clocks of a time zone.',
      values: {
        MINUTE: { description: 'A minute.' },
        HOUR: { description: 'An hour. One that the clocks repeat is two groups.' },
        DAY: { description: 'A day, from midnight. It is longer or shorter when the clocks change.' },
        WEEK: { description: 'A week, from Monday.' },
        MONTH: { description: 'A month.' },
        YEAR: { description: 'A year.' },
      },
    });
    this.timeRange = builder.inputRef<Record<string, unknown>>('TimeRange');
    this.timeRange.implement({
      description:
        'The cell versions that fields, filters and `cells` see: those with `start <= timestamp < end`, or exactly ' +
        '`at`. A row with no such version is left out.',
      fields: (t) => ({
        start: t.field({ type: 'Time', description: 'The earliest timestamp, inclusive. Default: the beginning.' }),
        end: t.field({
          type: 'Time',
          description: 'The latest timestamp, exclusive. Alone, it reads the table as it was.',
        }),
        at: t.field({ type: 'Time', description: 'One exact millisecond, in place of `start` and `end`.' }),
      }),
    });
    this.cell = defineCell(builder);
    this.cost = builder.objectRef<ReadCost>('ReadCost').implement({
      description: 'What reading one connection cost. `extensions.cost` has the total of the request.',
      fields: (t) => ({
        capacityUnits: t.exposeInt('capacityUnits', {
          nullable: false,
          description: 'Read capacity units billed: about one per 4 KB scanned, rows that the filter rejects included.',
        }),
        calls: t.exposeInt('calls', { nullable: false, description: 'Calls sent to Tablestore, retries included.' }),
        budgetExhausted: t.exposeBoolean('budgetExhausted', {
          nullable: false,
          description:
            "True if the request's budget stopped the scan, so the page may be short or empty. " +
            'Its cursor goes on from where the scan stopped.',
        }),
      }),
    });
  }

  /** The operators for a column in `key` or in `filter`. Only the types that a schema uses are defined. */
  comparisonOf(column: Column, use: 'key' | 'filter'): InputRef {
    const scalar = inputScalarOf(column);
    const name = `${scalar}${use === 'key' ? 'Key' : ''}Comparison`;
    let ref = this.comparisons.get(name);
    if (ref) return ref;

    const offers = (operator: Operator): boolean => {
      if (operator === 'startsWith') return scalar === 'String' || (scalar === 'Base64' && use === 'key');
      if (operator === 'contains') return scalar === 'String' && use === 'filter';
      return use === 'filter' || (operator !== 'neq' && operator !== 'isNull');
    };
    ref = this.builder.inputRef<Record<string, unknown>>(name);
    ref.implement({
      description:
        (use === 'key'
          ? `The values to read of a ${scalar} key column. \`in\` makes one read per value, 100 at most.`
          : `Conditions on a ${scalar} field, all of which must hold. A missing column fails every comparison.`) +
        (scalar === 'String' ? ' Strings order by their UTF-8 bytes.' : ''),
      fields: (t) => ({
        ...Object.fromEntries(
          OPERATORS.filter(offers).map((operator) => {
            const type = operator === 'isNull' ? 'Boolean' : operator === 'in' ? ([scalar] as [typeof scalar]) : scalar;
            return [operator, t.field({ type, description: OPERATOR_DESCRIPTIONS[operator] })];
          }),
        ),
        ...(scalar === 'String' && use === 'filter' && { ignoreCase: t.boolean({ description: IGNORE_CASE }) }),
      }),
    });
    this.comparisons.set(name, ref);
    return ref;
  }
}

function defineCell(builder: Builder): ObjectRef<SchemaTypes, Cell> {
  const cellType = builder.enumType('CellType', {
    description: "A cell's type in Tablestore. It can differ between rows and between versions.",
    values: {
      STRING: { description: 'UTF-8 text.' },
      INTEGER: { description: 'A signed 64-bit integer.' },
      DOUBLE: { description: 'A 64-bit floating-point number.' },
      BOOLEAN: { description: 'True or false.' },
      BINARY: { description: 'Bytes.' },
    },
  });
  return builder.objectRef<Cell>('Cell').implement({
    description: 'One version of one attribute column.',
    fields: (t) => ({
      name: t.exposeString('name', {
        extensions: reads('cellName'),
        nullable: false,
        description: "The column's name in Tablestore.",
      }),
      type: t.expose('type', { type: cellType, nullable: false, description: 'How to read `value`.' }),
      value: t.expose('value', {
        extensions: reads('cellValue'),
        type: 'CellValue',
        nullable: false,
        description: 'The value of this version.',
      }),
      timestamp: t.expose('timestamp', {
        type: 'BigInt',
        nullable: false,
        description: 'The version: milliseconds since 1970, by default the time of the write.',
      }),
    }),
  });
}
