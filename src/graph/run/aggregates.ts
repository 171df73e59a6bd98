import { type GraphQLField, type GraphQLResolveInfo, getArgumentValues } from 'graphql';
import type { Column, Table } from '../../catalog/model.js';
import { Calendar } from '../../data/aggregate/calendar.js';
import type {
  AggregateRequest,
  AggregateResult,
  Group,
  Grouping,
  Interval,
  Measure,
  Summary,
} from '../../data/aggregate/request.js';
import { shownValue } from '../../data/rows/column-values.js';
import { presenterOf } from '../../data/rows/presentation.js';
import { badInput, budgetExhausted, GatewayError } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import { type FieldPlan, subfieldsOf } from '../plan/plan.js';
import { jsonBytes, nameBytesOf } from '../plan/selection.js';
import type { AnswerSize } from './answer-size.js';
import { outputTypeOf } from './column-types.js';
import { CodedError } from './errors.js';

// A count, a time or a type's name, in quotes.
const SHORT_VALUE_BYTES = 32;
// Each value is converted before the executor gets it.
const STEPS_PER_VALUE = 2;

/** An aggregate or a group as the executor sees it. The values of each statistic are keyed by field name. */
export type GroupNode = { key: unknown; count: number } & Record<Measure['statistic'], Record<string, unknown>>;

interface GroupsArguments {
  by: string;
  every?: Interval | null;
  timeZone?: string | null;
}

interface SelectedSummary extends Summary {
  /** How often the key and each measure appear in a group's answer, and the size of everything else. */
  readonly output: { keyCopies: number; copies: number[]; fixedBytes: number; values: number };
}

/** The request that a connection's `totalCount`, `aggregate` and `groups` make, and the values of those fields. */
export class AggregateFields implements AggregateRequest {
  readonly countUpTo: number = 0;
  readonly summaries: Summary[] = [];
  private readonly byResponseKey = new Map<string | number, SelectedSummary>();

  constructor(
    fields: readonly FieldPlan[],
    table: Table,
    info: GraphQLResolveInfo,
    private readonly size: AnswerSize,
  ) {
    for (const field of fields) {
      const definition = field.definition as GraphQLField<unknown, unknown>;
      const args: object = getArgumentValues(definition, field.nodes[0], info.variableValues);
      if (field.reads?.kind === 'count') {
        this.countUpTo = Math.max(this.countUpTo, parseMax(args));
        continue;
      }
      const by = field.reads?.kind === 'groups' ? parseGrouping(args as GroupsArguments, table) : undefined;
      const summary = { by, ...selectMeasures(field) };
      this.summaries.push(summary);
      this.byResponseKey.set(field.responseKey, summary);
    }
  }

  countOf({ count, isCountExact, narrowedBy }: AggregateResult, args: { max?: number | null }): number {
    const max = parseMax(args);
    if (count < max && !isCountExact) throw budgetExhausted('"totalCount" had counted every row', narrowedBy);
    return Math.min(count, max);
  }

  /** The value of `groups`, or a list with the one value of `aggregate`. As in a large page, items can be promises. */
  async groupsOf(result: AggregateResult, info: GraphQLResolveInfo): Promise<GroupNode[]> {
    const summary = this.byResponseKey.get(info.path.key) as SelectedSummary;
    const groups = result.summaries.get(summary) as readonly Group[] | GatewayError;
    if (groups instanceof GatewayError) throw groups;
    const { keyCopies, copies, fixedBytes, values } = summary.output;
    for (const group of groups) {
      const turn = this.size.work.pause(values);
      if (turn) await turn;
      let bytes = fixedBytes + keyCopies * jsonBytes(group.key);
      for (const [at, value] of group.values.entries()) {
        if (!(value instanceof GatewayError)) bytes += (copies[at] as number) * jsonBytes(value);
      }
      this.size.add(values, bytes);
    }
    return groups.map((group) => this.size.pace(STEPS_PER_VALUE * values, () => toNode(group, summary)) as GroupNode);
  }
}

function parseMax({ max }: { max?: number | null }): number {
  if (max != null && max < 0) throw badInput(`"max" cannot be negative, but it is ${max}.`);
  return max ?? Infinity;
}

function parseGrouping({ by, every, timeZone }: GroupsArguments, table: Table): Grouping {
  const column = table.columns.find(({ field }) => field === by) as Column;
  if (every == null) return { column };
  if (column.as !== 'DateTime') {
    throw badInput(`"every" needs a DateTime, but "${by}" is ${outputTypeOf(column)}. Leave "every" out.`);
  }
  try {
    if (timeZone != null) new Calendar(timeZone);
  } catch {
    throw badInput('"timeZone" is no known time zone. Give an IANA name, such as "Asia/Shanghai".');
  }
  return { column, every: { interval: every, timeZone: timeZone ?? 'UTC' } };
}

function selectMeasures(field: FieldPlan): Omit<SelectedSummary, 'by'> {
  const measures: Measure[] = [];
  const output = { keyCopies: 0, copies: [] as number[], fixedBytes: 0, values: 0 };
  for (const outer of subfieldsOf(field)) {
    const inner = subfieldsOf(outer);
    for (const one of [outer, ...inner]) output.fixedBytes += nameBytesOf(one) + SHORT_VALUE_BYTES;
    output.values += 1 + inner.length;
    if (outer.reads?.kind === 'groupKey') output.keyCopies++;
    if (outer.reads?.kind !== 'statistic') continue;
    const { statistic } = outer.reads;
    for (const { reads } of inner) {
      if (reads?.kind !== 'column') continue;
      let at = measures.findIndex((one) => one.statistic === statistic && one.column === reads.column);
      if (at < 0) at = measures.push({ statistic, column: reads.column }) - 1;
      output.copies[at] = (output.copies[at] ?? 0) + 1;
    }
  }
  return { measures, output };
}

function toNode({ key, count, values }: Group, { by, measures }: Summary): GroupNode {
  const node: GroupNode = {
    key: by && !by.every && key !== undefined ? presentKey(key, by.column) : key,
    count,
    sum: {},
    avg: {},
    min: {},
    max: {},
  };
  for (const [at, measure] of measures.entries()) {
    const value = values[at];
    node[measure.statistic][measure.column.field as string] = value === undefined ? null : present(value, measure);
  }
  return node;
}

function presentKey(stored: Value, column: Column): unknown {
  if (column.as !== 'DateTime') return column.enum?.shown.get(stored as string) ?? shownValue(column, stored);
  const time = presenterOf(column)?.(stored);
  return typeof time === 'string' ? time : new Date(Number(time)).toISOString();
}

// Executors treat an Error that a field returns like one that it throws.
function present(value: Value | GatewayError, { statistic, column }: Measure): unknown {
  if (value instanceof GatewayError) return new CodedError(value);
  const isStored = statistic === 'min' || statistic === 'max';
  const presenter = isStored ? presenterOf(column) : undefined;
  const shown = presenter ? presenter(value) : value;
  if (shown !== undefined && shown !== Infinity && shown !== -Infinity) return shown;
  const message = `The ${statistic} of "${column.field}" does not fit ${isStored ? outputTypeOf(column) : 'Float'}.`;
  return new CodedError(new GatewayError('COLUMN_TYPE_MISMATCH', message, { column: column.name }));
}
