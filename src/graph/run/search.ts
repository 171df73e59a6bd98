import type { GraphQLResolveInfo } from 'graphql';
import type { Column, SearchIndex } from '../../catalog/model.js';
import type { Limits } from '../../config/settings.js';
import type { IndexQuery, SearchPage } from '../../data/access/search-reader.js';
import { OPERATORS } from '../../data/rows/filter.js';
import type { IndexCondition, SearchCondition, SearchFilter } from '../../data/search/conditions.js';
import type { SortField } from '../../data/search/search-order.js';
import type { Words } from '../../data/search/text.js';
import { badInput } from '../../errors.js';
import { type FieldPlan, subfieldsOf } from '../plan/plan.js';
import { jsonBytes, nameBytesOf } from '../plan/selection.js';
import { addConditions, type ConnectionArguments, type Input, parseFilterOf } from './arguments.js';
import { type Connection, PagedField } from './connection.js';
import type { Execution } from './execution.js';
import type { RowNodes } from './row-node.js';

const INDEX_OPERATORS = ['match', 'phrase', 'near'] as const;
// A cursor holds the cells that its row was sorted by, escaped and in base64.
const CURSOR_GROWTH = 3;

export interface SearchArguments extends ConnectionArguments {
  text?: string | null;
  words?: Words | null;
  nearest?: { field: string; vector: readonly number[] } | null;
  orderBy?: readonly { field: string; order?: 'ASC' | 'DESC' | null }[] | null;
  offset?: number | null;
}

/** A search connection field, with its arguments checked. */
export class SearchField extends PagedField {
  private readonly query: IndexQuery;
  private readonly offset: number;
  /** Every selected `highlights` field, and all their subfields. */
  private readonly highlightFields: readonly FieldPlan[];

  constructor(
    execution: Execution,
    index: SearchIndex,
    nodes: RowNodes,
    args: SearchArguments,
    info: GraphQLResolveInfo,
  ) {
    super(execution, nodes, args, info);
    this.query = parseQuery(args, index, execution.limits);
    this.offset = args.offset ?? 0;
    if (this.offset < 0) throw badInput(`"offset" cannot be negative, but it is ${this.offset}.`);
    const withSubfields = (field: FieldPlan): FieldPlan[] => [field, ...subfieldsOf(field).flatMap(withSubfields)];
    this.highlightFields = subfieldsOf(execution.planOf(info))
      .flatMap((field) => subfieldsOf(field))
      .filter(({ reads }) => reads?.kind === 'highlights')
      .flatMap(withSubfields);
  }

  async read(): Promise<Connection> {
    const { viewer, work } = this.execution;
    const reader = await viewer.search(work, this.query);
    const wantsHighlights = this.highlightFields.length > 0;
    const reading = reader.page({ ...this.pageRequest(false), offset: this.offset, wantsHighlights });
    const scan = this.startScan(reader, reading);
    const page = await reading;
    this.countHits(page);
    return this.addToAnswer(this.connect(reader, page, scan));
  }

  /** Adds the size of cursors and highlights to the answer's size. */
  private countHits(page: SearchPage): void {
    const { highlightFields: fields, selection, execution } = this;
    const nameBytes = fields.reduce((sum, field) => sum + nameBytesOf(field), 0);
    const cursorCopies = this.query.orderBy.length > 0 ? selection.output.keyCopies : 0;
    let [bytes, values] = [0, 0];
    for (const row of page.rows) {
      bytes += cursorCopies * CURSOR_GROWTH * page.hitOf(row).found.row.length;
      for (const { text } of fields.length > 0 ? page.highlightsOf(row).flatMap(({ parts }) => parts) : []) {
        bytes += nameBytes + fields.length * jsonBytes(text);
        values += fields.length;
      }
    }
    execution.size.add(values, bytes);
  }
}

export function parseQuery(args: SearchArguments, index: SearchIndex, limits: Limits): IndexQuery {
  const { text, words, nearest, filter, orderBy } = args;
  const columnOf = (field: string): Column => index.table.columns.find((one) => one.field === field) as Column;
  const terms: SortField[] = [];
  for (const { field, order } of orderBy ?? []) {
    const column = columnOf(field);
    if (terms.some((term) => term.column === column)) throw badInput(`"orderBy" names "${field}" twice.`);
    terms.push({ column, descending: (order === 'DESC') !== column.reversed });
  }
  return {
    index,
    filter: parseFilterOf<SearchCondition>(filter, limits, (conditions, input) => {
      for (const column of index.columns.keys()) addSearchConditions(conditions, input, column);
    }),
    text: text?.trim() || undefined,
    words: words ?? 'ALL',
    nearest: nearest ? { column: columnOf(nearest.field), vector: nearest.vector } : undefined,
    orderBy: terms,
  };
}

/** Like a null bound, a null `match`, `phrase` or `near` is left out. */
function addSearchConditions(conditions: SearchFilter[], input: Input, column: Column): void {
  const comparison = column.field ? (input[column.field] as Input | null | undefined) : undefined;
  const own = INDEX_OPERATORS.filter((kind) => comparison?.[kind] !== undefined);
  for (const kind of own) {
    if (comparison?.[kind] !== null) conditions.push({ kind, column, operand: comparison?.[kind] } as IndexCondition);
  }
  if (own.length === 0 || OPERATORS.some((kind) => comparison?.[kind] !== undefined)) {
    addConditions(conditions, input, column, 'filter');
  }
}
