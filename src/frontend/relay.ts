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
import { AGGREGATE_FIELDS, PAYLOAD_TYPE, pageRequestOf } from './pages.js';
import { applyMove, joinPlaces, type PagePlaces, planMove, type RowPlaces } from './places.js';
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

/** A node of the Relay compiler's output: an operation, a field, or a fragment or condition around fields. */
interface Selection {
  readonly kind: string;
  readonly name?: string;
  readonly alias?: string | null;
  readonly concreteType?: string | null;
  readonly selections?: readonly Selection[];
  readonly fragment?: object;
}

type Handler = { update(store: RecordSourceProxy, payload: HandleFieldPayload): void };

/** A Relay environment for the gateway at `url`. */
export function createRelayEnvironment(url: string, options: RelayOptions = {}): Environment {
  // Relay does not tell the network what an operation selects, which is needed to see through aliases.
  const selections = new WeakMap<RequestParameters, Selection>();
  const noteSelection = ({ request: { node } }: OperationDescriptor): void => {
    selections.set(node.params, node.operation);
  };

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
    // Relay passes every declared variable, with null for a variable that has no value.
    const request = { kind, variables, declared: Object.keys(variables) };
    return Observable.create<GraphqlResponse>((sink) => lists.send(request, send, sink)).map((answer) => {
      // A preloaded query can be answered before its selection is known, so `executeWithSource` checks it.
      const isChecked = kind === 'subscription' ? !answer.data : selections.has(operation);
      return (isChecked ? unlessFailed(answer, selections.get(operation)) : answer) as GraphQLResponse;
    });
  };

  class GatewayEnvironment extends Environment {
    override execute(config: Parameters<Environment['execute']>[0]): Observable<GraphQLResponse> {
      noteSelection(config.operation);
      return super.execute(config).do({ next: () => cache.recordOpener(config.operation) });
    }

    override executeMutation(config: Parameters<Environment['executeMutation']>[0]): Observable<GraphQLResponse> {
      noteSelection(config.operation);
      return super.executeMutation(config);
    }

    override executeWithSource({
      operation,
      source,
    }: Parameters<Environment['executeWithSource']>[0]): Observable<GraphQLResponse> {
      const checked = source.map((answer) => unlessFailed(answer as GraphqlResponse, operation.request.node.operation));
      const running = super.executeWithSource({ operation, source: checked as Observable<GraphQLResponse> });
      return running.do({ next: () => cache.recordOpener(operation) });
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

/** Relay's default handlers, with a connection handler that also joins `nodes`. Use it in your own environment. */
export function handlerProvider(name: string): Handler {
  return name === 'connection' ? { update: updateConnection } : DefaultHandlerProvider(name);
}

/** A payload or an event has the same `id` as its row. This keeps Relay from storing the two as one record. */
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

// Relay reports no error for a response that has data, so `loadNext` would keep succeeding without adding rows. Such a
// response is therefore turned into a failure, unless the error affects only a row, a cell, a count or an aggregate.
function unlessFailed(answer: GraphqlResponse, operation: Selection | undefined): GraphqlResponse {
  const failure = answer.errors?.find(({ path = [], extensions }) => {
    const isWithinRow = path.some((step) => typeof step === 'number');
    return !isWithinRow && !isWithinAggregate(path, operation) && extensions?.code !== 'COLUMN_TYPE_MISMATCH';
  });
  if (failure) throw Object.assign(new Error(failure.message), { extensions: failure.extensions });
  return answer;
}

/** A path holds aliases, and a table or a relation may itself be named `groups`, so each step's field is looked up. */
function isWithinAggregate([key, ...rest]: readonly unknown[], parent: Selection | undefined): boolean {
  return fieldsOf(parent).some((field) => {
    if ((field.alias ?? field.name) !== key) return false;
    const isAggregate = parent?.concreteType?.endsWith('Connection') && AGGREGATE_FIELDS.includes(field.name as string);
    return isAggregate || isWithinAggregate(rest, field);
  });
}

function fieldsOf(parent: Selection | undefined): Selection[] {
  return (parent?.selections ?? []).flatMap((one) =>
    one.kind.endsWith('Field') ? one : fieldsOf((one.fragment as Selection | undefined) ?? one),
  );
}

// Extra fields on a list's record. Relay can set only scalars, so `places` is stored as JSON text.
const PLACES = '__places';
const OPENED_AT = '__opened_at';

const placesIn = (text: unknown): PagePlaces | null => JSON.parse((text as string | undefined) ?? 'null');

/** Runs Relay's connection handler, and also joins `nodes` and `places`. Returns the list if this is its first page. */
function updateConnection(store: RecordSourceProxy, payload: HandleFieldPayload): RecordProxy | undefined {
  const parent = store.get(payload.dataID);
  const page = parent?.getLinkedRecord(payload.fieldKey);
  const before = parent?.getLinkedRecord(payload.handleKey);
  const { side, from } = pageRequestOf(payload.args);
  // Relay would treat a failed page as if the whole list were gone.
  if (!page && from !== null && before) return undefined;

  const opens = !before || from === null || before.getValue(OPENED_AT) === `${side} ${from}`;
  const continuesList = from === before?.getLinkedRecord('pageInfo')?.getValue(`${side}Cursor`);
  ConnectionHandler.update(store, opens ? { ...payload, args: {} } : payload);
  const list = parent?.getLinkedRecord(payload.handleKey);
  if (!list) return undefined;
  copyNodes(list);

  const places = page?.getValue('places') as unknown as PagePlaces | null | undefined;
  const parts = opens ? [places] : [placesIn(list.getValue(PLACES)), places];
  if (opens || continuesList)
    list.setValue(JSON.stringify(joinPlaces(side === 'end' ? parts : parts.reverse()) ?? null), PLACES);
  return opens ? list.setValue(`${side} ${from}`, OPENED_AT) : undefined;
}

function copyNodes(list: RecordProxy): void {
  const nodes = list.getLinkedRecords('edges')?.map((edge) => edge?.getLinkedRecord('node') ?? null);
  if (nodes && list.getLinkedRecords('nodes')) list.setLinkedRecords(nodes, 'nodes');
}

/** Tracks the `@connection` lists of one environment, and acts as their connection handler. */
class RelayLists implements ListCache {
  /** The query that brought each list's first page, by the id of the list's record. */
  private readonly openers = new Map<string, OperationDescriptor>();
  private readonly justOpened: string[] = [];

  constructor(private readonly environment: Environment) {}

  update(store: RecordSourceProxy, payload: HandleFieldPayload): void {
    const list = updateConnection(store, payload);
    if (list) this.justOpened.push(list.getDataID());
  }

  /** Records which query opened the newest lists. Relay does not tell a handler which query it is handling. */
  recordOpener(operation: OperationDescriptor): void {
    for (const id of this.justOpened.splice(0)) this.openers.set(id, operation);
  }

  pages(): PagePlaces[] {
    return this.lists().map(({ places }) => places);
  }

  place(row: RowPlaces): void {
    const { environment } = this;
    for (const { id, opener, places } of this.lists()) {
      const move = planMove(places, row);
      if (!move) continue;
      const isComplete = (): boolean => environment.check(opener).status !== 'missing';
      const wasComplete = isComplete();
      const lacksRow = move.edge && !environment.getStore().getSource().get(row.id);
      environment.commitUpdate((store) => {
        const list = store.get(id);
        if (!list || lacksRow) return;
        const edges = applyMove(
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
      // Unlike Apollo and urql, Relay does not refetch a list by itself when a row lacks a selected field.
      if (lacksRow || (wasComplete && !isComplete())) this.restart(places.list);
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
