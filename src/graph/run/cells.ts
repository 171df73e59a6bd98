import type { GraphQLResolveInfo } from 'graphql';
import type { MaybePromise } from '../../data/maybe-promise.js';
import { selectCells } from '../../data/rows/projection.js';
import type { Cell } from '../../data/rows/row.js';
import { subfieldsOf } from '../plan/plan.js';
import type { FieldReads } from '../plan/reads.js';
import { jsonBytes, MAX_JSON_GROWTH, nameBytesOf } from '../plan/selection.js';
import type { CellArguments, Execution } from './execution.js';
import { parseCellArguments } from './execution.js';
import type { RowNode } from './row-node.js';

// A timestamp or a type's name, in quotes.
const SHORT_VALUE_BYTES = 15;

export function resolveCells(
  execution: Execution,
  { $row: row }: RowNode,
  args: CellArguments,
  info: GraphQLResolveInfo,
): MaybePromise<Cell[]> {
  if (execution.isDropped) return [];
  const { query, fixedBytes, fieldCount, names, values } = execution.once(info, () => {
    if (args.columns) execution.hints?.checkColumns(args.columns, row.view.table, info);
    const fields = subfieldsOf(execution.planOf(info));
    const count = (kind: FieldReads['kind']): number => fields.filter(({ reads }) => reads?.kind === kind).length;
    const [names, values] = [count('cellName'), count('cellValue')];
    const shortValues = SHORT_VALUE_BYTES * (fields.length - names - values);
    const fixedBytes = fields.reduce((bytes, field) => bytes + nameBytesOf(field), 2 + shortValues);
    return { query: parseCellArguments(args, row.view.table), fixedBytes, fieldCount: fields.length, names, values };
  });
  const cells = selectCells(row.cells ?? [], query);
  if (cells.length === 0) {
    execution.size.addValues(1, 0);
    return cells;
  }
  execution.size.addBytes(cells.length * fixedBytes + MAX_JSON_GROWTH * row.size * Math.max(names, values), () =>
    cells.reduce(
      (bytes, cell) => bytes + fixedBytes + names * jsonBytes(cell.name) + values * jsonBytes(cell.value),
      0,
    ),
  );
  let bytes = cells.length * fixedBytes;
  for (const { name, value } of cells)
    bytes += names * name.length + values * ((value as { length?: number }).length ?? 0);
  // The list and each cell take the executor as long as a value does.
  const count = 1 + cells.length * (1 + fieldCount);
  execution.size.addValues(count, bytes);
  return execution.size.paceCells(cells, count);
}
