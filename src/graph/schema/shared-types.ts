import type { EnumRef, ObjectRef } from '@pothos/core';
import type { Interval } from '../../data/aggregate/request.js';
import type { Cell } from '../../data/rows/row.js';
import { reads } from '../plan/reads.js';
import type { ReadCost } from '../run/connection.js';
import { type Builder, defineInput, defineObject, type InputOptions, type SchemaTypes } from './builder.js';

/** The types that every table uses. */
export interface SharedTypes {
  readonly direction: EnumRef<SchemaTypes, 'FORWARD' | 'BACKWARD'>;
  readonly interval: EnumRef<SchemaTypes, Interval>;
  readonly timeRangeArgument: InputOptions;
  readonly cell: ObjectRef<SchemaTypes, Cell>;
  readonly cost: ObjectRef<SchemaTypes, ReadCost>;
}

export function defineSharedTypes(builder: Builder): SharedTypes {
  const direction = builder.enumType('Direction', {
    description: 'The order of `edges`. `first`, `after`, `last` and `before` work within that order.',
    values: { FORWARD: { description: 'Ascending by key.' }, BACKWARD: { description: 'Descending by key.' } },
  });
  const interval = builder.enumType('Interval', {
    description: 'A calendar interval, in the local time of a time zone.',
    values: {
      MINUTE: { description: 'A minute.' },
      HOUR: { description: 'An hour. When the clocks go back, the repeated hour makes two groups.' },
      DAY: { description: 'A day, from midnight. It is longer or shorter when the clocks change.' },
      WEEK: { description: 'A week, from Monday.' },
      MONTH: { description: 'A month.' },
      YEAR: { description: 'A year.' },
    },
  });
  const cost = defineObject<ReadCost>(
    builder,
    'ReadCost',
    'The cost of reading one connection. `extensions.cost` has the total for the request.',
    {
      capacityUnits: {
        type: 'Int',
        description: 'Read capacity units billed: about one per 4 KB scanned, including rows that the filter rejects.',
      },
      calls: { type: 'Int', description: 'The number of calls sent to Tablestore, including retries.' },
      budgetExhausted: {
        type: 'Boolean',
        description:
          "True if the request's budget stopped the scan, so the page may be short or empty. " +
          "The page's cursor continues from where the scan stopped.",
      },
    },
  );
  return { direction, interval, cost, cell: defineCell(builder), timeRangeArgument: defineTimeRange(builder) };
}

function defineTimeRange(builder: Builder): InputOptions {
  const description =
    'The cell versions that fields, filters and `cells` see: versions with `start <= timestamp < end`, or exactly ' +
    '`at`. A row with no such version is left out.';
  const type = defineInput(builder, 'TimeRange', description, {
    start: { type: 'Time', description: 'The earliest timestamp, inclusive. Default: no limit.' },
    end: {
      type: 'Time',
      description: 'The latest timestamp, exclusive. Without `start`, it reads the table as it was then.',
    },
    at: { type: 'Time', description: 'One exact millisecond, instead of `start` and `end`.' },
  });
  return { type, description: 'Reads only the cell versions in this time range. Default: the newest versions.' };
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
  return defineObject<Cell>(builder, 'Cell', 'One version of one attribute column.', {
    name: { type: 'String', extensions: reads('cellName'), description: "The column's name in Tablestore." },
    type: { type: cellType, description: 'The type of `value`.' },
    value: { type: 'CellValue', extensions: reads('cellValue'), description: 'The value of this version.' },
    timestamp: {
      type: 'BigInt',
      description: 'The version, in milliseconds since 1970. By default it is the time of the write.',
    },
  });
}
