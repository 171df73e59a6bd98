import type { ObjectRef } from '@pothos/core';
import { GraphQLSchema } from 'graphql';
import type { AggregateNames, Source, Table } from '../../catalog/model.js';
import { baseOfTable, sourceNames } from '../../catalog/names.js';
import type { Backend } from '../../data/backend.js';
import { Memo } from '../../data/memo.js';
import type { Edge } from '../run/connection.js';
import { Executions } from '../run/execution.js';
import type { RowNode } from '../run/row-node.js';
import { RowNodes } from '../run/row-node.js';
import { defineAggregateTypes } from './aggregate-types.js';
import { type Builder, createBuilder, type SchemaTypes } from './builder.js';
import { type ConnectionTypes, defineConnection, defineEdge, defineFilter, type RowRef } from './connection-types.js';
import { addScalars } from './scalars.js';
import { type InputRef, SharedTypes } from './shared-types.js';

/** The Pothos references of every table and index, made first so that relations can point both ways. */
export class TypeRegistry {
  readonly builder: Builder = createBuilder();
  readonly shared: SharedTypes;
  readonly executions: Executions;
  private readonly nodes = new Map<Table, RowNodes>();
  private readonly rows = new Map<Table, RowRef>();
  private readonly connections = new Map<Source, ConnectionTypes>();
  private readonly filters = new Memo<Table>();
  private readonly edges = new Memo<Table>();
  private knownSchema: GraphQLSchema | undefined;

  constructor(readonly backend: Backend) {
    const { builder } = this;
    this.executions = new Executions(backend);
    addScalars(builder);
    this.shared = new SharedTypes(builder);
    for (const table of backend.catalog.tables) {
      const row = builder.objectRef<RowNode>(table.names.row);
      this.rows.set(table, row);
      this.nodes.set(table, new RowNodes(table));
      if (table.sources.length === 0) continue;
      const filter = this.filterOf(table);
      const names = backend.catalog.aggregateNames.get(table) as AggregateNames;
      const aggregates = defineAggregateTypes(builder, table, names);
      for (const source of table.sources) {
        this.connections.set(source, defineConnection(this, source, { row, filter, aggregates }));
      }
    }
  }

  /** The schema of the types so far. It is built when first asked for, unsorted so that keys keep their order. */
  get schema(): GraphQLSchema {
    this.knownSchema ??= withoutEmptyRoots(this.builder.toSchema({ sortSchema: false }));
    return this.knownSchema;
  }

  rowOf(table: Table): RowRef {
    return this.rows.get(table) as RowRef;
  }

  filterOf(table: Table): InputRef {
    return this.filters.get(table, () => defineFilter(this.builder, this.shared, table));
  }

  /** The edge of the table's own connection. A mutation's payload has one even if there is no such connection. */
  edgeOf(table: Table): ObjectRef<SchemaTypes, Edge> {
    return this.edges.get(table, () =>
      defineEdge(this.builder, sourceNames(baseOfTable(table)), this.rowOf(table), this.hasChanges(table)),
    );
  }

  /** Whether callers can hear of writes to the table, as it is live or has mutations. */
  hasChanges(table: Table): boolean {
    const { live, mutations } = this.backend.catalog;
    return live.has(table) || mutations.some((mutation) => mutation.table === table);
  }

  nodesOf(table: Table): RowNodes {
    return this.nodes.get(table) as RowNodes;
  }

  connectionOf(source: Source): ConnectionTypes {
    return this.connections.get(source) as ConnectionTypes;
  }
}

/** Mutation and Subscription are declared before anyone knows whether they will get a field. */
function withoutEmptyRoots(schema: GraphQLSchema): GraphQLSchema {
  const [mutation, subscription] = [schema.getMutationType(), schema.getSubscriptionType()];
  const empty: unknown[] = [mutation, subscription].filter(
    (root) => root && Object.keys(root.getFields()).length === 0,
  );
  if (empty.length === 0) return schema;
  const config = schema.toConfig();
  return new GraphQLSchema({
    ...config,
    mutation: empty.includes(mutation) ? undefined : mutation,
    subscription: empty.includes(subscription) ? undefined : subscription,
    types: config.types.filter((type) => !empty.includes(type)),
  });
}
