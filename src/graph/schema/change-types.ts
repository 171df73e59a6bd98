import type { EnumRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { Source, Table } from '../../catalog/model.js';
import { type Change, rowOfChange, Subscriber } from '../../data/live/subscriber.js';
import type { List } from '../../data/range/range-query.js';
import { mergeProjections, type Projection } from '../../data/rows/projection.js';
import { decodeSince, encodeSince, encodeToken, TOKEN_KINDS } from '../../data/tokens.js';
import { badInput } from '../../errors.js';
import { subfieldsOf } from '../plan/plan.js';
import { GIVES_ROWS } from '../plan/reads.js';
import { type ConnectionArguments, parseRangeQuery } from '../run/arguments.js';
import { positionText } from '../run/connection.js';
import type { Execution } from '../run/execution.js';
import { decodeList } from '../run/list-token.js';
import { Payload } from '../run/mutation.js';
import type { InputOptions, SchemaTypes } from './builder.js';
import { toArguments } from './builder.js';
import { connectionOf, edgeOf, POSITION_DESCRIPTION } from './connection-types.js';
import { FOR_CLIENT_HELPERS, placesOfRow } from './place-fields.js';
import type { TypeRegistry } from './type-registry.js';

/** Adds a field of Subscription for each live table. */
export function defineChanges(types: TypeRegistry): void {
  const { live } = types.backend.catalog;
  if (live.size === 0) return;
  const kind = types.builder.enumType('ChangeKind', {
    description: 'The kind of an event in a subscription to changes.',
    values: {
      READY: { description: 'The first event. It repeats with a new `since` after each minute with no events.' },
      UPSERT: { description: 'A matching row was created or changed.' },
      REMOVE: { description: 'A row in the key range was deleted or does not match. You may never have received it.' },
      RESET: { description: 'Changes may have been missed, so query again.' },
    },
  });
  for (const [table, names] of live) defineChange(types, table, names, kind);
}

function defineChange(
  types: TypeRegistry,
  table: Table,
  names: { field: string; change: string },
  kind: EnumRef<SchemaTypes, Change['kind']>,
): void {
  const { builder, executions } = types;
  const [source] = table.sources as [Source];
  const payloadOf = ({ work }: Execution, change: Change): Payload | undefined => {
    const { position, row } = change;
    if (position === undefined) return undefined;
    const rowFor = (wanted: Projection) => rowOfChange(work, change, wanted);
    return new Payload(types.nodesOf(table), { position, rowFor }, !row);
  };
  const rowResolver = (part: 'node' | 'edge') =>
    executions.resolver(async (execution: Execution, change: Change, _: unknown, info: GraphQLResolveInfo) => {
      if (!change.row) return null;
      try {
        const value = await payloadOf(execution, change)?.[part](execution, info);
        if (!value) execution.newerEvent = { ...change, kind: 'REMOVE', row: undefined } satisfies Change;
        return value;
      } catch (error) {
        // The subscription must end, because an UPSERT without its row would move `since` past a change that the caller
        // never got. An event that fails as a whole is tried again, becomes a RESET, or ends the subscription by itself.
        if (!execution.work.refusal && !execution.work.isOutOfAllowance) execution.viewer.cancel(error as Error);
        throw error;
      }
    }) as never;

  const change = builder.objectRef<Change & { list?: string | null }>(names.change).implement({
    description: `One event of \`${names.field}\`. Events can repeat. If any are lost, a RESET is sent.`,
    fields: (t) => ({
      kind: t.expose('kind', { type: kind, nullable: false, description: 'The kind of event.' }),
      id: t.id({
        description: "The row's id, for UPSERT and REMOVE.",
        resolve: ({ position }) => position && encodeToken({ kind: TOKEN_KINDS.id, tag: table.tag, payload: position }),
      }),
      position: t.string({
        description: POSITION_DESCRIPTION,
        resolve: ({ position }) => position && positionText(position),
      }),
      node: t.field({
        type: types.rowOf(table),
        description: 'For UPSERT, the row as it is now.',
        extensions: GIVES_ROWS,
        resolve: rowResolver('node'),
      }),
      edge: t.field({
        type: edgeOf(types, table),
        description: 'For UPSERT, the row with its cursor.',
        resolve: rowResolver('edge'),
      }),
      places: t.field({
        type: 'JSON',
        description: `How the event changes the subscription's \`list\`. ${FOR_CLIENT_HELPERS}`,
        resolve: executions.resolver(async (execution, one: Change & { list?: string | null }, _, info) => {
          const payload = payloadOf(execution, one);
          const row =
            payload && (await placesOfRow(execution, table, { payload, lists: one.list ? [one.list] : [] }, info));
          return { kind: one.kind, since: encodeSince(one.since), ...row };
        }),
      }),
      since: t.string({
        nullable: false,
        description: 'Pass it to a new subscription, on any replica, to resume after this event.',
        resolve: ({ since }) => encodeSince(since),
      }),
    }),
  });

  builder.subscriptionField(names.field, (t) => {
    const { key, range, filter } = connectionOf(types, source).args;
    const since: InputOptions = {
      type: 'String',
      description: 'The `since` of a page or of an event, up to ten minutes old. Default: now.',
    };
    const list: InputOptions = {
      type: 'String',
      description: 'The `list` of a page, instead of `key`, `range` and `filter`.',
    };
    return t.field({
      type: change,
      nullable: false,
      description: `Sends the changes to a page of \`${source.names.field}\`, from any writer. Pass the page's \`key\`, \`range\` and \`filter\`.`,
      args: toArguments(t.arg, { key, range, filter, list, since }) as never,
      subscribe: (_, args: ChangesArguments, context, info) =>
        executions.within(context, info, (execution) =>
          Subscriber.open(execution.viewer, {
            list: watchedList(execution, source, args, info),
            projection: selectedColumns(execution, table, info),
            since: args.since == null ? undefined : decodeSince(args.since),
          }),
        ),
      resolve: (event, { list }: ChangesArguments) => ({ ...(event as Change), list }),
    });
  });
}

type ChangesArguments = ConnectionArguments & { list?: string | null; since?: string | null };

/** The columns that an event's `node` and `edge` select. */
function selectedColumns(execution: Execution, table: Table, info: GraphQLResolveInfo): Projection {
  const fields = subfieldsOf(execution.planOf(info)).filter(({ selectionSets }) => selectionSets.length > 0);
  return mergeProjections(fields.map((field) => execution.selections.ofRow(field, table).projection));
}

function watchedList(
  execution: Execution,
  source: Source,
  args: ChangesArguments,
  { schema }: GraphQLResolveInfo,
): List {
  const { limits, viewer } = execution;
  if (args.list == null) return { query: parseRangeQuery(args, source, limits), on: [] };
  if (args.key || args.range || args.filter)
    throw badInput('Give "list", or "key", "range" and "filter", but not both.');
  const list = decodeList(args.list, source.table, { schema, catalog: viewer.backend.catalog, limits });
  if (list?.query.source === source) return list;
  throw badInput(`"list" must come from "${source.names.field}" or from a relation to it. Indexes are not live.`);
}
