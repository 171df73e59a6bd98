import { type GraphQLFieldResolver, type GraphQLResolveInfo, getArgumentValues } from 'graphql';
import type { Relation } from '../../catalog/model.js';
import { relatedParts } from '../../data/access/permissions.js';
import { type KnownValues, knownValues } from '../../data/keys/known-values.js';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import type { FieldPlan } from '../plan/plan.js';
import type { RowSelection } from '../plan/selection.js';
import type { ConnectionArguments } from './arguments.js';
import { type Connection, ConnectionField } from './connection.js';
import type { Execution, Executions, GatewayContext } from './execution.js';
import { type OnStarted, RowField } from './row-field.js';
import type { RowNode, RowNodes } from './row-node.js';

type Resolver = GraphQLFieldResolver<RowNode, GatewayContext, ConnectionArguments> & { relation?: RelationField };

/** A field of a row that leads to the rows of another table. */
export class RelationField {
  /** Whether callers could make the same read from Query. Only then may it start before its parent row is known. */
  private readonly isReadableFromQuery: boolean;

  constructor(
    private readonly relation: Relation,
    private readonly nodes: RowNodes,
  ) {
    this.isReadableFromQuery = relation.table.isRoot && relation.theirs.every(({ hidden }) => !hidden);
  }

  /**
   * The resolver carries its relation. If a plugin wraps the resolver, it may change the arguments or refuse the field.
   * The wrapper then carries no relation, and nothing is read before the plugin has run.
   */
  resolver(executions: Executions): Resolver {
    const resolve = executions.resolver((execution, { $row }: RowNode, args: ConnectionArguments, info) => {
      const parts = relatedParts(this.relation, (column) => $row.partOf(column));
      const field = execution.once(info, () => this.open(execution, args, info));
      return whenReady<RowField | ConnectionField, RowNode | Connection | null>(field, (ready) =>
        ready.readRelated(parts, this.relation.theirs),
      );
    });
    return Object.assign(resolve, { relation: this });
  }

  /** Starts the read for a parent that has the `known` values, and the reads of the relations that follow from it. */
  async startEarly(
    execution: Execution,
    { definition, nodes }: FieldPlan,
    known: KnownValues,
    root: GraphQLResolveInfo,
  ): Promise<void> {
    const { theirs } = this.relation;
    const parts = relatedParts(this.relation, known);
    if (!definition || !this.isReadableFromQuery || parts.includes(undefined)) return;
    const info = { ...root, fieldNodes: nodes, fieldName: definition.name };
    const field = await this.open(execution, getArgumentValues(definition, nodes[0], root.variableValues), info);
    const reading = field.startEarly(parts, theirs);
    if (reading)
      await Promise.allSettled([reading, ...startEach(execution, root, field.selection, knownValues(theirs, parts))]);
  }

  /** In a query, the executor gets the field that an early read opened. A mutation must read again after each write. */
  private open(
    execution: Execution,
    args: ConnectionArguments,
    info: GraphQLResolveInfo,
  ): MaybePromise<RowField | ConnectionField> {
    const { relation, nodes } = this;
    const open = (): MaybePromise<RowField | ConnectionField> =>
      relation.kind === 'one'
        ? RowField.open(execution, { nodes, by: relation.theirs, index: relation.index }, info)
        : new ConnectionField(execution, { source: relation.source, nodes }, args, info);
    return execution.startsEarly ? execution.onceFor(execution.planOf(info), open) : open();
  }
}

function startEach(
  execution: Execution,
  root: GraphQLResolveInfo,
  { relations }: RowSelection,
  known: KnownValues,
): Promise<void>[] {
  return relations.flatMap(
    (field) =>
      (field.definition?.resolve as Resolver | undefined)?.relation?.startEarly(execution, field, known, root) ?? [],
  );
}

/** For a field of Query: starts each selected relation whose key follows from the field's arguments. */
export const startRelationsOf =
  (execution: Execution, root: GraphQLResolveInfo): OnStarted =>
  (selection, known) => {
    if (!execution.startsEarly) return;
    for (const reading of startEach(execution, root, selection, known)) execution.addEarlyRead(reading);
  };
