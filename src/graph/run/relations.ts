import { type GraphQLFieldResolver, type GraphQLResolveInfo, type GraphQLSchema, getArgumentValues } from 'graphql';
import type { Relation } from '../../catalog/model.js';
import { isJoinHidden } from '../../catalog/relations.js';
import { relatedParts } from '../../data/access/grants.js';
import { type KnownValues, knownValues } from '../../data/keys/known-values.js';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import type { Early } from '../../data/spending/work.js';
import type { Position } from '../../protocol/key-order.js';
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
  constructor(
    private readonly relation: Relation,
    private readonly nodes: RowNodes,
    private readonly executions: Executions,
  ) {}

  /**
   * The resolver carries its relation. If a plugin wraps the resolver, it may change the arguments or refuse the field.
   * The wrapper then carries no relation, and nothing is read before the plugin has run.
   */
  resolver(): Resolver {
    const resolve = this.executions.resolver((execution, { $row }: RowNode, args: ConnectionArguments, info) => {
      const parts = relatedParts(this.relation, (column) => $row.partOf(column), execution.viewer.caller.claims);
      const field = execution.once(info, () => this.open(execution, args, info));
      return whenReady<RowField | ConnectionField, RowNode | Connection | null>(field, (ready) =>
        ready.readRelated(parts, this.relation.theirs),
      );
    });
    return Object.assign(resolve, { relation: this });
  }

  /** Starts the read for a parent that has the `known` values, and the reads of the relations that follow from it. */
  async startEarly(root: Root, { definition, nodes }: FieldPlan, known: KnownValues): Promise<void> {
    const { theirs } = this.relation;
    const parts = relatedParts(this.relation, known, root.execution.viewer.caller.claims) as Position[];
    if (!definition || parts.some((part) => part === undefined) || !this.isReadableFromQuery(root.info.schema)) return;
    const info = { ...root.info, fieldNodes: nodes, fieldName: definition.name };
    const field = await this.open(root.execution, getArgumentValues(definition, nodes[0], info.variableValues), info);
    const reading = field.startEarly(root.early, parts, theirs);
    await Promise.allSettled([reading, ...startEach(root, field.selection, knownValues(theirs, parts))]);
  }

  /** Whether callers could make the same read from Query. Only then may it start before its parent row is known. */
  private isReadableFromQuery(schema: GraphQLSchema): boolean {
    const { relation } = this;
    const name = relation.kind === 'one' ? relation.table.names.byKey : relation.source.names.field;
    const isServed = relation.table.isRoot && relation.theirs.every(({ hidden }) => !hidden);
    return isServed && this.executions.isUnwrapped(schema.getQueryType()?.getFields()[name]);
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
        : new ConnectionField(
            execution,
            { source: relation.source, nodes, isJoinHidden: isJoinHidden(relation) },
            args,
            info,
          );
    return execution.startsEarly ? execution.onceFor(execution.planOf(info), open) : open();
  }
}

/** The field of Query under which reads start early. */
interface Root {
  readonly execution: Execution;
  readonly info: GraphQLResolveInfo;
  readonly early: Early;
}

const startEach = (root: Root, { relations }: RowSelection, known: KnownValues): Promise<void>[] =>
  relations.flatMap(
    (field) => (field.definition?.resolve as Resolver | undefined)?.relation?.startEarly(root, field, known) ?? [],
  );

/** For a field of Query: starts each selected relation whose key follows from the field's arguments. */
export const startRelationsOf =
  (execution: Execution, info: GraphQLResolveInfo): OnStarted =>
  (reading, selection, known) => {
    if (!execution.startsEarly || selection.relations.length === 0 || !(reading instanceof Promise)) return;
    for (const read of startEach({ execution, info, early: { turn: reading } }, selection, known))
      execution.addEarlyRead(read);
  };
