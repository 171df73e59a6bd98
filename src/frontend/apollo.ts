import { type ApolloClient, ApolloLink, type FieldPolicy, Observable, type TypePolicies } from '@apollo/client';
import { canonicalStringify, isReference, print } from '@apollo/client/utilities';
import type { FieldNode } from 'graphql';
import { fieldIndexOf, noteNewCopy } from './apollo-index.js';
import {
  type Connection,
  isSameRequest,
  join,
  listFrom,
  mapLists,
  pagesOf,
  placesIn,
  rowOf,
  type Stored,
  type StoredPage,
  store,
  withPage,
} from './apollo-pages.js';
import { type ListCache, OpenLists } from './open-lists.js';
import { type ConnectionFields, listArguments, mapFields, pageRequestOf, variablesOf } from './pages.js';
import { applyMove, planMove } from './places.js';

export type { ConnectionFields };

/** For `new InMemoryCache({ typePolicies })`: makes `fetchMore` add its page to the list of each of these fields. */
export function connectionPolicies(fields: ConnectionFields): TypePolicies {
  const policies = Object.entries(mapFields(fields, connectionPolicy));
  return Object.fromEntries(policies.map(([type, byField]) => [type, { fields: byField }]));
}

/**
 * The policy for one connection field. Pages are stored separately and joined when they are read, so lists that start
 * at different ends or have different page sizes are not mixed up.
 */
export function connectionPolicy(): FieldPolicy<Stored, Connection | null, Connection | null> {
  return {
    // The alias is part of the key, because Apollo merges two aliases with the same key before it calls `merge`.
    keyArgs: (args, { field }) => canonicalStringify({ alias: field?.alias?.value, ...listArguments(args ?? {}) }),

    merge(_, connection, { args, field, existingData, cache }) {
      // On a refetch, Apollo leaves the first argument undefined.
      const pages = pagesOf(existingData as Stored | undefined);
      const request = pageRequestOf(args ?? {});
      const hasFailed =
        !connection && request.from !== null && pages.some((one) => isSameRequest(one, request) && one.connection);
      if (hasFailed) return store(pages);
      const list = connection?.places?.list;
      if (!pages.some((page) => page.connection?.places?.list === list)) noteNewCopy(cache, list);
      const edges = connection?.edges;
      const pageInfo = { startCursor: edges?.[0]?.cursor, endCursor: edges?.at(-1)?.cursor, ...connection?.pageInfo };
      const age = pages.reduce((most, page) => Math.max(most, page.age), 0) + 1;
      return store(withPage(pages, { ...request, selection: selectionOf(field), age, pageInfo, connection }));
    },

    read(stored, { args, field, canRead, cache, storage }) {
      // `cache.restore` does not call `merge`, so a restored field is noticed when it is first read.
      if (!storage.wasRead) for (const { list } of placesIn(stored)) noteNewCopy(cache, list);
      storage.wasRead = stored !== undefined;
      const [pages, request, selection] = [pagesOf(stored), pageRequestOf(args ?? {}), selectionOf(field)];
      const copies = pages.filter((page) => isSameRequest(page, request)).sort((a, b) => a.age - b.age);
      const opening = copies.find((page) => page.selection === selection) ?? copies.at(-1);
      if (!opening?.connection) return opening?.connection;
      return mapLists(join(listFrom(opening, selection, pages)), (items, name) =>
        items.filter((item) => !isReference(rowOf(name, item)) || canRead(rowOf(name, item))),
      );
    },
  };
}

const selectionOf = (field: FieldNode | null): string => (field?.selectionSet ? print(field.selectionSet) : '');

/** Use this as the first link. It puts the rows from mutations and live events at their positions in the lists. */
export function connectionLink(): ApolloLink {
  const byClient = new WeakMap<ApolloClient, OpenLists>();
  return new ApolloLink((operation, forward) => {
    const { client, query, variables, operationType: kind } = operation;
    const lists = byClient.get(client) ?? new OpenLists(listCache(client));
    byClient.set(client, lists);
    return new Observable((observer) =>
      lists.send<ApolloLink.Result>(
        { kind, variables, declared: variablesOf(query) },
        (sent, sink) => {
          operation.variables = sent;
          const subscription = forward(operation).subscribe(sink);
          return () => subscription.unsubscribe();
        },
        {
          next(answer) {
            // By default Apollo discards a response that has any error. The write still happened, so its rows are
            // cached here.
            if (kind !== 'query' && answer.errors && answer.data) {
              client.cache.write({ query, variables, result: answer.data, dataId: `ROOT_${kind.toUpperCase()}` });
            }
            observer.next(answer);
          },
          error: (error) => observer.error(error),
          complete: () => observer.complete(),
        },
      ),
    );
  });
}

function listCache(client: ApolloClient): ListCache {
  const { cache } = client;
  const index = fieldIndexOf(cache);
  return {
    pages: () => index.rebuild(),

    place(row) {
      const ref = cache.identify({ __typename: row.type, id: row.id });
      const node = { __ref: ref as string };
      const change = (page: StoredPage): StoredPage => {
        const move = planMove(page.connection?.places, row);
        if (!move) return page;
        const next = move.next && cache.identify({ __typename: row.type, id: move.next });
        const connection = mapLists({ ...page.connection, places: move.places }, (items, name) =>
          applyMove(
            items,
            { ...move, id: node.__ref, next },
            (item) => rowOf(name, item)?.__ref,
            (edge) => (name === 'edges' ? { ...edge, node } : node),
          ),
        );
        return { ...page, connection };
      };
      const edit = (stored: Stored): Stored =>
        placesIn(stored).some((page) => planMove(page, row)) ? store(pagesOf(stored).map(change)) : stored;
      for (const { id, name } of Object.keys(row.lists).flatMap((list) => index.fieldsOf(list))) {
        cache.modify({ id, fields: { [name]: (stored) => edit(stored as Stored) } });
      }
    },

    restart(list) {
      const outdated = index.fieldsOf(list);
      const updateCache = (): void => {
        for (const { id, name } of outdated) cache.modify({ id, fields: { [name]: (_, { DELETE }) => DELETE } });
      };
      // Each query reports its own failure.
      client.refetchQueries({ updateCache }).catch(() => undefined);
    },
  };
}
