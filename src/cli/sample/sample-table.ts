import type { RowPut, TableDefinition } from '../../client/index.js';

export interface SampleTable extends TableDefinition {
  rows: RowPut[];
}
