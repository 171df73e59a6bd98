import type { ImplementableObjectRef } from '@pothos/core';
import type { GraphQLSchema } from 'graphql';
import type { Table } from '../../catalog/model.js';
import type { Backend } from '../../data/backend.js';
import { Memo } from '../../data/memo.js';
import { Executions } from '../run/execution.js';
import { type RowNode, RowNodes } from '../run/row-node.js';
import { type Builder, createBuilder, type SchemaTypes } from './builder.js';
import { addScalars } from './scalars.js';
import { defineSharedTypes, type SharedTypes } from './shared-types.js';

export type RowRef = ImplementableObjectRef<SchemaTypes, RowNode, RowNode>;

/** What the parts of one schema share while it is built. It knows nothing of the files that define the types. */
export class TypeRegistry {
  readonly builder: Builder = createBuilder();
  readonly shared: SharedTypes;
  readonly executions: Executions;
  /** The finished schema. It is set before any resolver runs. */
  schema!: GraphQLSchema;
  /** The tables whose payload some mutation returns. */
  readonly written: Set<Table>;
  private readonly defined = new Memo<string>();
  private readonly nodes: ReadonlyMap<Table, RowNodes>;

  constructor(readonly backend: Backend) {
    this.written = new Set(backend.catalog.mutations.map(({ table }) => table));
    this.executions = new Executions(backend);
    this.nodes = new Map(backend.catalog.tables.map((table) => [table, new RowNodes(table)]));
    addScalars(this.builder);
    this.shared = defineSharedTypes(this.builder);
  }

  /** Calls `define` the first time that the type with this name is needed, and returns the same result afterwards. */
  once<Ref>(name: string, define: () => Ref): Ref {
    return this.defined.get(name, define);
  }

  /** The reference exists before the type is implemented, so that relations can point both ways. */
  rowOf({ names }: Table): RowRef {
    return this.once(names.row, () => this.builder.objectRef<RowNode>(names.row));
  }

  nodesOf(table: Table): RowNodes {
    return this.nodes.get(table) as RowNodes;
  }
}
