import type { GraphQLResolveInfo } from 'graphql';
import type { Table } from '../../catalog/model.js';
import type { KeyLookup, KeyReader, KnownRow } from '../../data/access/key-reader.js';
import { type KnownValues, knownValues } from '../../data/keys/known-values.js';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import { Memo } from '../../data/memo.js';
import type { Row } from '../../data/rows/row.js';
import { describeTime } from '../../data/rows/row.js';
import type { Early } from '../../data/spending/work.js';
import { decodeRowId } from '../../data/tokens.js';
import { forbidden } from '../../errors.js';
import { type Position, splitPosition } from '../../protocol/key-order.js';
import type { RowSelection } from '../plan/selection.js';
import { checkIdCount } from '../plan/size.js';
import type { AnswerSize } from './answer-size.js';
import { type Input, parseTimeRange, parseWholeKey } from './arguments.js';
import { toCodedError } from './errors.js';
import type { Execution } from './execution.js';
import type { RowNode, RowNodes } from './row-node.js';

/** A field that gives rows of one table by key. Each key is read once, however often the field asks for it. */
export class RowField {
  private readonly reads = new Map<Position, MaybePromise<Row | null>>();

  private constructor(
    readonly keys: KeyReader,
    private readonly size: AnswerSize,
    readonly selection: RowSelection,
    private readonly toNode: (row: Row) => RowNode,
  ) {}

  static open(
    execution: Execution,
    { nodes, by, time, index }: { nodes: RowNodes } & Pick<KeyLookup, 'by' | 'time' | 'index'>,
    info: GraphQLResolveInfo,
  ): MaybePromise<RowField> {
    const { viewer, work, selections, size } = execution;
    const { table } = nodes;
    const selection = selections.ofRow(execution.planOf(info), table);
    const keys = viewer.keys(work, {
      table,
      by,
      time,
      index,
      projection: execution.projectionOf(selection, table, info),
    });
    return whenReady(keys, (ready) => new RowField(ready, size, selection, nodes.factory()));
  }

  /** Finds the row for a key that the caller gave. `parts` is undefined if no row can have that key. */
  findByKey(parts: readonly Position[] | undefined): MaybePromise<RowNode | null> {
    if (!parts) return null;
    if (!this.keys.allows(parts)) throw forbidden('That key names a row that you may not read.');
    return this.find(parts);
  }

  /** Finds the row that a relation leads to. There is none if a value is missing. */
  readRelated(parts: readonly (Position | undefined)[]): MaybePromise<RowNode | null> {
    return parts.includes(undefined) ? null : this.find(parts as Position[]);
  }

  /** Starts the read that `readRelated` will need. */
  startEarly(early: Early, parts: readonly Position[]): MaybePromise<unknown> {
    return this.read(parts, undefined, early);
  }

  /** Null if there is no such row, or none that the caller may read. */
  find(parts: readonly Position[], written?: KnownRow): MaybePromise<RowNode | null> {
    const { size } = this;
    const { output } = this.selection;
    const addToAnswer = (row: Row): RowNode => {
      size.addRows([row], output);
      return this.toNode(row);
    };
    return whenReady(this.read(parts, written), (row) => row && size.pace(output.stepsOf(row), () => addToAnswer(row)));
  }

  private read(parts: readonly Position[], written?: KnownRow, early?: Early): MaybePromise<Row | null> {
    const position = parts.join('');
    // One field can write a row twice, so a row that was just written replaces an earlier read.
    const reading = (!written && this.reads.get(position)) || this.keys.read(parts, written, early);
    this.reads.set(position, reading);
    return reading;
  }
}

/** Called once a field's own read has been allowed and started, with the values that all its rows have. */
export type OnStarted = (reading: unknown, selection: RowSelection, known: KnownValues) => void;

export function resolveByKey(
  execution: Execution,
  nodes: RowNodes,
  args: Input,
  info: GraphQLResolveInfo,
  onStarted?: OnStarted,
): MaybePromise<RowNode | null> {
  const { keyFields } = nodes.table;
  const time = parseTimeRange(args.timeRange as Input | undefined);
  if (time) execution.hints?.checkTimeRange(args.timeRange as Input, info);
  return whenReady(RowField.open(execution, { nodes, by: keyFields, time }, info), (field) => {
    const parts = parseWholeKey(args, nodes.table, (column) => field.keys.claimedPart(column));
    const finding = field.findByKey(parts);
    if (parts) onStarted?.(finding, field.selection, knownValues(keyFields, parts));
    return finding;
  });
}

export function resolveNodes(
  execution: Execution,
  nodesOf: (table: Table) => RowNodes,
  ids: readonly string[],
  info: GraphQLResolveInfo,
): Promise<RowNode | null | Error>[] {
  checkIdCount(ids.length, execution.limits);
  return resolveEach(execution, ids, finderById(execution, nodesOf, info));
}

/** Makes a function that finds one field's rows by id. With `only`, an id of any other table gives null. */
export function finderById(
  execution: Execution,
  nodesOf: (table: Table) => RowNodes,
  info: GraphQLResolveInfo,
): (id: string, only?: Table) => MaybePromise<RowNode | null> {
  const fields = new Memo<string>();
  return (id, only) => {
    const address = decodeRowId(id, execution.viewer.backend.catalog.tables);
    if (!address?.table.isRoot || (only && address.table !== only)) return null;
    const { table, time, position } = address;
    const open = (): MaybePromise<RowField> =>
      RowField.open(execution, { nodes: nodesOf(table), by: table.key, time }, info);
    return whenReady(fields.get(`${table.name} ${describeTime(time)}`, open), (field) =>
      field.find(splitPosition(position).parts),
    );
  };
}

/** An item that fails becomes an Error at its index, so that the other items still resolve. */
export function resolveEach<Item>(
  execution: Execution,
  items: readonly Item[],
  find: (item: Item) => MaybePromise<RowNode | null>,
): Promise<RowNode | null | Error>[] {
  const findOne = async (item: Item): Promise<RowNode | null> => find(item);
  return items.map((item) => findOne(item).catch((error: Error) => (execution.isDropped ? null : toCodedError(error))));
}
