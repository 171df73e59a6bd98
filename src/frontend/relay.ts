import {
  ConnectionHandler,
  DefaultHandlerProvider,
  Environment,
  type GraphQLResponse,
  type HandleFieldPayload,
  Network,
  Observable,
  type OperationDescriptor,
  type RecordProxy,
  RecordSource,
  type RecordSourceProxy,
  type RequestParameters,
  Store,
} from 'relay-runtime';
import type { ListCache } from './open-lists.js';
import { OpenLists } from './open-lists.js';
import { AGGREGATE_FIELDS, PAYLOAD_TYPE, placeOf } from './pages.js';
import { joinPlaces, moved, moveIn, type PagePlaces, type RowPlaces } from './places.js';
import type { Send, Sink, Stop, Variables } from './resubscribe.js';

export interface RelayOptions {
  /** Sent with each request. A function is called each time, for a token that changes. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** A client of graphql-ws or graphql-sse. */
  subscriptions?: { subscribe(request: { query: string }, sink: Sink<unknown>): Stop };
}

interface GraphqlResponse {
  data?: object | null;
  errors?: { message: string; path?: (string | number)[]; extensions?: { code?: string } }[];
}

type Handler = { update(store: RecordSourceProxy, payload: HandleFieldPayload): void };

/** A Relay environment for the gateway at `url`. */
export function createRelayEnvironment(url: string, options: RelayOptions = {}): Environment {
  const run = (operation: RequestParameters, variables: Variables): Observable<GraphQLResponse> => {
    const kind = operation.operationKind;
    const send: Send<GraphqlResponse> = (sent, sink) => {
      const request = requestOf(operation, sent);
      if (kind !== 'subscription') {
        return Observable.from(post(url, request, options)).subscribe(sink).unsubscribe;
      }
      if (options.subscriptions) return options.subscriptions.subscribe(request as { query: string }, sink);
      throw new Error(
        'To subscribe, give createRelayEnvironment a graphql-ws or graphql-sse client as "subscriptions".',
      );
    };
    // Relay gives every declared variable a value, if only null.
    const request = { kind, variables, declared: Object.keys(variables) };
    return Observable.create<GraphqlResponse>((sink) => lists.send(request, send, sink)).map((answer) => {
      const failure = kind === 'subscription' && answer.data ? undefined : answer.errors?.find(isFailedRead);
      if (failure) throw Object.assign(new Error(failure.message), { extensions: failure.extensions });
      return answer as GraphQLResponse;
    });
  };

  class GatewayEnvironment extends Environment {
    override execute(config: Parameters<Environment['execute']>[0]): Observable<GraphQLResponse> {
      return super.execute(config).do({ next: () => cache.creditTo(config.operation) });
    }
  }
  const environment = new GatewayEnvironment({
    network: Network.create(run, run),
    handlerProvider: (name) => (name === 'connection' ? cache : DefaultHandlerProvider(name)),
    getDataID,
    store: new Store(new RecordSource()),
  });
  const cache: RelayLists = new RelayLists(environment);
  const lists = new OpenLists(cache);
  return environment;
}

/** Relay's handlers, with one for connections that also joins `nodes`. For an environment of your own. */
export function handlerProvider(name: string): Handler {
  return name === 'connection' ? { update: updateConnection } : DefaultHandlerProvider(name);
}

/** Relay selects the `id` of a payload or an event, which is its row's, and would take the two for one record. */
export function getDataID({ id }: { readonly id?: unknown }, type: string): string | undefined {
  return id != null && PAYLOAD_TYPE.test(type) ? `${type}:${id}` : (id as string | undefined);
}

function requestOf({ text, id, name }: RequestParameters, variables: Variables): object {
  return { ...(text === null ? { documentId: id } : { query: text }), operationName: name, variables };
}

async function post(url: string, request: object, options: RelayOptions): Promise<GraphqlResponse> {
  const headers = new Headers(typeof options.headers === 'function' ? await options.headers() : options.headers);
  headers.set('content-type', 'application/json');
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(request) });
  if (response.headers.get('content-type')?.includes('json')) return response.json();
  throw new Error(`${url} answered with status ${response.status} and no JSON. Is it the gateway's /graphql?`);
}

// Relay reports no error from an answer that has data, so `loadNext` would succeed and add nothing, for ever.
// An error within a list's row, in one cell, or in a count or an aggregate leaves a page that is worth having.
function isFailedRead({ path = [], extensions }: NonNullable<GraphqlResponse['errors']>[number]): boolean {
  const isWithinRow = path.some((step) => typeof step === 'number');
  return (
    !isWithinRow && !AGGREGATE_FIELDS.includes(path.at(-1) as string) && extensions?.code !== 'COLUMN_TYPE_MISMATCH'
  );
}

// Fields of a list's record. Relay lets only scalars be set, so the first holds JSON.
const PLACES = '__places';
const OPENED_AT = '__opened_at';

const placesIn = (text: unknown): PagePlaces | null => JSON.parse((text as string | undefined) ?? 'null');

/** Relay's handler of connections, which also joins `nodes` and `places`. Gives the list, if the page opened it. */
function updateConnection(store: RecordSourceProxy, payload: HandleFieldPayload): RecordProxy | undefined {
  const parent = store.get(payload.dataID);
  const page = parent?.getLinkedRecord(payload.fieldKey);
  const before = parent?.getLinkedRecord(payload.handleKey);
  const { side, from } = placeOf(payload.args);
  // Relay would take a page that failed for a list that is gone.
  if (!page && from !== null && before) return undefined;

  const opens = !before || from === null || before.getValue(OPENED_AT) === `${side} ${from}`;
  const goesOn = from === before?.getLinkedRecord('pageInfo')?.getValue(`${side}Cursor`);
  ConnectionHandler.update(store, opens ? { ...payload, args: {} } : payload);
  const list = parent?.getLinkedRecord(payload.handleKey);
  if (!list) return undefined;
  copyNodes(list);

  const places = page?.getValue('places') as unknown as PagePlaces | null | undefined;
  const parts = opens ? [places] : [placesIn(list.getValue(PLACES)), places];
  if (opens || goesOn)
    list.setValue(JSON.stringify(joinPlaces(side === 'end' ? parts : parts.reverse()) ?? null), PLACES);
  return opens ? list.setValue(`${side} ${from}`, OPENED_AT) : undefined;
}

function copyNodes(list: RecordProxy): void {
  const nodes = list.getLinkedRecords('edges')?.map((edge) => edge?.getLinkedRecord('node') ?? null);
  if (nodes && list.getLinkedRecords('nodes')) list.setLinkedRecords(nodes, 'nodes');
}

/** The lists under `@connection` in one environment. It is their handler too. */
class RelayLists implements ListCache {
  /** The query that brought each list's first page, by the id of the list's record. */
  private readonly openers = new Map<string, OperationDescriptor>();
  private readonly justOpened: string[] = [];

  constructor(private readonly environment: Environment) {}

  update(store: RecordSourceProxy, payload: HandleFieldPayload): void {
    const list = updateConnection(store, payload);
    if (list) this.justOpened.push(list.getDataID());
  }

  /** A handler is not told whose answer it handles. */
  creditTo(operation: OperationDescriptor): void {
    for (const id of this.justOpened.splice(0)) this.openers.set(id, operation);
  }

  pages(): PagePlaces[] {
    return this.lists().map(({ places }) => places);
  }

  place(row: RowPlaces): void {
    const { environment } = this;
    for (const { id, opener, places } of this.lists()) {
      const move = moveIn(places, row);
      if (!move) continue;
      const isWhole = (): boolean => environment.check(opener).status !== 'missing';
      const wasWhole = isWhole();
      const lacksRow = move.edge && !environment.getStore().getSource().get(row.id);
      environment.commitUpdate((store) => {
        const list = store.get(id);
        if (!list || lacksRow) return;
        const edges = moved(
          list.getLinkedRecords('edges') ?? [],
          move,
          (edge) => edge?.getLinkedRecord('node')?.getDataID(),
          ({ __typename, cursor, position }) =>
            ConnectionHandler.createEdge(store, list, store.get(row.id) as RecordProxy, __typename)
              .setValue(cursor, 'cursor')
              .setValue(position, 'position'),
        );
        copyNodes(list.setLinkedRecords(edges, 'edges').setValue(JSON.stringify(move.places), PLACES));
      });
      // The other clients fetch a list again by themselves when a row lacks one of its fields.
      if (lacksRow || (wasWhole && !isWhole())) this.restart(places.list);
    }
  }

  restart(list: string): void {
    const openers = this.lists().flatMap(({ opener, places }) => (places.list === list ? opener : []));
    // After a failure the list stays as it is.
    for (const operation of new Set(openers)) this.environment.execute({ operation }).subscribe({ error() {} });
  }

  private lists(): { id: string; opener: OperationDescriptor; places: PagePlaces }[] {
    const source = this.environment.getStore().getSource();
    return [...this.openers].flatMap(([id, opener]) => {
      const record = source.get(id);
      if (!record) this.openers.delete(id);
      const places = placesIn(record?.[PLACES]);
      return places ? { id, opener, places } : [];
    });
  }
}
