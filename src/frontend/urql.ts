import { type Exchange, makeErrorResult, makeOperation, type Operation, type OperationResult } from '@urql/core';
import type { KeyingConfig, ResolverConfig, UpdateResolver, UpdatesConfig } from '@urql/exchange-graphcache';
import { filter, makeSubject, merge, onPush, pipe } from 'wonka';
import { OpenLists } from './open-lists.js';
import { type ConnectionFields, mapFields, PAYLOAD_TYPE, variablesOf } from './pages.js';
import { type Payload, rowPlacesOf } from './places.js';
import type { Answer, Send, Sink, Stop } from './resubscribe.js';
import { PageCopies } from './urql-copies.js';
import { joinPages } from './urql-resolver.js';

export type { ConnectionFields };

export interface ConnectionCache {
  keys: KeyingConfig;
  resolvers: ResolverConfig;
  updates: UpdatesConfig;
  /**
   * Put this after `cacheExchange`. It puts the rows from mutations and live events at their positions in the lists.
   */
  exchange: Exchange;
}

// Graphcache warns about each type that has no id and is not in `keys`. Every table has such types, named like this.
const KEYLESS_TYPE = /(Aggregate|Group|Sum|Avg|MinMax|Payload|Change)$/;
const keyIfAny: KeyingConfig[string] = ({ id }) => (id == null ? null : `${id}`);

/** For `cacheExchange`: makes a query of each of these fields give every page up to the one that it asks for. */
export function connectionCache(fields: ConnectionFields): ConnectionCache {
  const shared: Shared = { copies: new PageCopies() };
  const { copies } = shared;
  const keys = new Proxy<KeyingConfig>(
    { Cell: () => null, ReadCost: () => null, Highlight: () => null, HighlightPart: () => null },
    { get: (known, type) => Reflect.get(known, type) ?? (KEYLESS_TYPE.test(String(type)) ? keyIfAny : undefined) },
  );

  const notePage: UpdateResolver = (parent, args, cache, { parentKey, fieldName, optimistic }) => {
    const key = cache.resolve(parentKey, fieldName, args);
    if (optimistic || typeof key !== 'string' || !parent[fieldName]) return;
    const outdated = copies.written(cache, key, parent[fieldName] as object, shared.reader);
    // Graphcache does not refetch a query when another query's response leaves it incomplete, so that is done here. A
    // refetch never causes another refetch, or a busy list could loop for ever.
    if (outdated.length > 0 && !shared.reader?.context.isFetchedAgain)
      queueMicrotask(() => shared.fetchAgain?.(outdated));
  };
  const places: UpdateResolver = (payload, _, cache, info) => {
    const row = rowPlacesOf(payload as Payload);
    if (row && !info.optimistic) copies.place(cache, row);
    // Without a copy, Graphcache would treat `parent` as a cached entity and give the app null for this payload.
    info.parent = { ...info.parent };
  };
  const updates = new Proxy<UpdatesConfig>(
    mapFields(fields, () => notePage),
    {
      get: (known, type) =>
        PAYLOAD_TYPE.test(String(type)) ? { places, ...Reflect.get(known, type) } : Reflect.get(known, type),
    },
  );
  return { keys, resolvers: mapFields(fields, () => joinPages(copies)), updates, exchange: listExchange(shared) };
}

type Result = OperationResult & Answer;

/** State that the exchange shares with Graphcache's updaters, which are not told which query they are handling. */
interface Shared {
  readonly copies: PageCopies;
  /** The query whose response is being cached. */
  reader?: Operation | undefined;
  fetchAgain?(queries: readonly Operation[]): void;
}

/** Passes each operation that the cache cannot answer through OpenLists. */
function listExchange(shared: Shared): Exchange {
  return ({ client, forward }) => {
    const { copies } = shared;
    const fetchAgain = (queries: readonly Operation[]): void => {
      for (const { key, query, variables, context } of new Map(queries.map((one) => [one.key, one])).values()) {
        const again = { ...context, requestPolicy: 'network-only', isFetchedAgain: true } as const;
        void client.executeQuery({ key, query, variables }, again).toPromise();
      }
    };
    shared.fetchAgain = fetchAgain;
    const lists = new OpenLists({ pages: () => copies.pages(), restart: (list) => fetchAgain(copies.readersOf(list)) });
    const outgoing = makeSubject<Operation>();
    const answers = makeSubject<OperationResult>();
    /** Stops each running operation. The key is that of the app's operation, or of the subscription sent for it. */
    const stops = new Map<number, Stop>();

    const sender =
      (operation: Operation): Send<Result> =>
      (variables, listSink) => {
        const context = { ...operation.context, listSink };
        const { kind } = operation;
        if (kind !== 'subscription') {
          outgoing.next(makeOperation(kind, { ...operation, variables }, context));
          return () => undefined;
        }
        // When a subscription completes, urql ends every operation with its key. A new key keeps the app's operation
        // open.
        const sent = makeOperation(kind, { ...operation, key: operation.key + 0.5, variables }, context);
        stops.set(sent.key, () => listSink.complete());
        outgoing.next(sent);
        return () => stops.delete(sent.key) && outgoing.next(makeOperation('teardown', sent, context));
      };

    const start = (operation: Operation): Stop => {
      const { kind, variables = {}, query } = operation;
      let isOpen = kind === 'subscription';
      const next = (result: OperationResult): void => {
        shared.reader = kind === 'query' ? operation : undefined;
        isOpen = result.hasNext;
        answers.next({ ...result, operation });
        shared.reader = undefined;
      };
      return lists.send<Result>({ kind, variables, declared: variablesOf(query) }, sender(operation), {
        next,
        error: (error) => next(makeErrorResult(operation, error as Error)),
        complete: () => isOpen && client.reexecuteOperation(makeOperation('teardown', operation, operation.context)),
      });
    };

    const receive = (operation: Operation): void => {
      const { kind, key } = operation;
      if (kind === 'mutation') {
        start(operation);
        return;
      }
      if (kind === 'teardown') {
        const stop = stops.get(key);
        stops.delete(key);
        stop?.();
        outgoing.next(operation);
        return;
      }
      stops.get(key)?.();
      stops.set(key, start(operation));
    };

    const route = (result: OperationResult): void => {
      const sink: Sink<Result> | undefined = result.operation.context.listSink;
      const errors = result.error?.graphQLErrors;
      // When an error ends a subscription, urql attaches the previous event's data to it. That data must be dropped.
      const hasEnded = result.operation.kind === 'subscription' && errors?.some(({ path }) => !path);
      sink?.next({ ...result, errors, ...(hasEnded && { data: undefined }) });
      if (!result.hasNext) sink?.complete();
    };
    const none = (): boolean => false;
    return (operations) =>
      merge([
        answers.source,
        pipe(forward(outgoing.source), onPush(route), filter(none)),
        pipe(operations, onPush(receive), filter(none)) as never,
      ]);
  };
}
