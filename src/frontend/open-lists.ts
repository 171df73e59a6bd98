import {
  contentsOf,
  type EventPlaces,
  oldestSince,
  type PagePlaces,
  type Payload,
  type RowPlaces,
  rowPlacesOf,
} from './places.js';
import { type Answer, keepSubscribed, type Send, type Sink, type Stop, type Variables } from './resubscribe.js';

// The most lists that a mutation may ask the gateway about.
const MAX_LISTS = 100;
// The most times that one query is sent. Without a limit, an app that writes constantly would never get its page.
const MAX_READS = 3;

/** The operations that OpenLists needs from the cache of Apollo, urql or Relay. */
export interface ListCache {
  /** Returns the `places` of every cached page that selected that field. */
  pages(): PagePlaces[];
  /** Moves a row into, within or out of each page. Omitted if the cache does this while it stores the response. */
  place?(row: RowPlaces): void;
  /** Fetches a list again, because its cached pages may be wrong. */
  restart(list: string): void;
}

export interface Request {
  readonly kind: string;
  readonly variables: Variables;
  /** The names of the variables that the operation declares. */
  readonly declared: readonly string[];
}

/** A query or a mutation in progress. Its response may be older than writes and events that arrive before it. */
interface PendingRequest {
  /** The row types that were written, and the lists that were restarted, since the request was sent. */
  readonly outdated: Set<string>;
  /** The last event for each row since the request was sent, by list and row id. */
  readonly events: Map<string, { list: string; id: string; deliver(): void }>;
}

/** Keeps cached lists up to date. Every operation passes through it, between the client's cache and its transport. */
export class OpenLists {
  private readonly pendingRequests = new Set<PendingRequest>();
  private readonly pageListeners = new Set<(page: PagePlaces) => void>();

  constructor(private readonly cache: ListCache) {}

  send<A extends Answer>({ kind, variables, declared }: Request, send: Send<A>, sink: Sink<A>): Stop {
    if (kind === 'query') return this.query(variables, send, sink);
    if (kind === 'mutation') {
      const lists = declared.includes('lists') && [...new Set(this.cache.pages().map(({ list }) => list))];
      return this.mutate(lists ? { ...variables, lists: lists.slice(-MAX_LISTS) } : variables, send, sink);
    }
    if (!declared.includes('list') || !declared.includes('since')) return send(variables, sink);
    // The app has no `list` value until the first page arrives, so nothing is sent yet.
    return typeof variables.list === 'string' ? this.follow(variables.list, variables, send, sink) : () => undefined;
  }

  /**
   * A page that was read before a write but arrives after it would undo the write in the cache, so it is read again.
   */
  private query<A extends Answer>(variables: Variables, send: Send<A>, sink: Sink<A>, reads = 1): Stop {
    let stopAgain: Stop | undefined;
    const stop = this.sendTracked(variables, send, {
      next: (answer, { outdated }, pages) => {
        if (stopAgain) return;
        if (reads < MAX_READS && pages.some(({ type, list }) => outdated.has(type) || outdated.has(list))) {
          stopAgain = this.query(variables, send, sink, reads + 1);
          return;
        }
        sink.next(answer);
        for (const page of pages) for (const listener of [...this.pageListeners]) listener(page);
      },
      error: (error) => stopAgain || sink.error(error),
      complete: () => stopAgain || sink.complete(),
    });
    return () => {
      stop();
      stopAgain?.();
    };
  }

  private mutate<A extends Answer>(variables: Variables, send: Send<A>, sink: Sink<A>): Stop {
    return this.sendTracked(variables, send, {
      next: (answer) => {
        sink.next(answer);
        const rows = payloadsOf(answer).flatMap((payload) => rowPlacesOf(payload) ?? []);
        for (const { outdated } of this.pendingRequests) for (const { type } of rows) outdated.add(type);
        const pages = rows.length > 0 ? this.cache.pages() : [];
        const listsOf = (type: string): string[] => pages.flatMap((page) => (page.type === type ? page.list : []));
        const unknown = rows.flatMap((row) => this.place(row, listsOf(row.type)));
        for (const list of new Set(unknown)) this.restart(list);
      },
      error: (error) => sink.error(error),
      complete: () => sink.complete(),
    });
  }

  /** Places a row in the cache. Returns the `lists` in which the response did not say where the row belongs. */
  private place(row: RowPlaces, lists: readonly string[]): string[] {
    this.cache.place?.(row);
    return lists.filter((list) => row.lists[list] === undefined);
  }

  private restart(list: string): void {
    for (const { outdated } of this.pendingRequests) outdated.add(list);
    this.cache.restart(list);
  }

  /**
   * Sends a request. Once its response is cached, any event that the response may have overwritten is delivered again.
   */
  private sendTracked<A extends Answer>(
    variables: Variables,
    send: Send<A>,
    sink: Omit<Sink<A>, 'next'> & { next(answer: A, pending: PendingRequest, pages: readonly PagePlaces[]): void },
  ): Stop {
    const pending: PendingRequest = { outdated: new Set(), events: new Map() };
    this.pendingRequests.add(pending);
    // A client caches a response a few microtasks after receiving it, so the request stays pending until then.
    const end = (): void => void setTimeout(() => this.pendingRequests.delete(pending));
    const stop = send(variables, {
      next(answer) {
        const { ids, pages } = contentsOf(answer.data);
        setTimeout(() => {
          for (const { list, id, deliver } of pending.events.values()) {
            if (ids.has(id) || pages.some((page) => page.list === list)) deliver();
          }
        });
        sink.next(answer, pending, pages);
      },
      error(error) {
        sink.error(error);
        end();
      },
      complete() {
        sink.complete();
        end();
      },
    });
    return () => {
      stop();
      end();
    };
  }

  private follow<A extends Answer>(list: string, variables: Variables, send: Send<A>, sink: Sink<A>): Stop {
    let start = oldestSince(this.cache.pages().filter((page) => page.list === list));
    let since = start?.token ?? null;
    let isStopped = false;
    /** True from a restart until a new page of the list arrives. */
    let isStale = false;
    const restart = (): void => {
      isStale = true;
      this.restart(list);
    };

    const receive = (answer: A): void => {
      const [change] = payloadsOf(answer);
      const event = change?.places as EventPlaces | undefined;
      if (!event) {
        sink.error(new Error('A subscription that takes $list must select "places".'));
        return;
      }
      const row = rowPlacesOf(change);
      since = event.since;
      const deliver = (): void => {
        if (isStopped) return;
        sink.next(answer);
        if (row && this.place(row, [list]).length > 0) restart();
      };
      if (row)
        for (const { events } of this.pendingRequests) events.set(`${list} ${row.id}`, { list, id: row.id, deliver });
      deliver();
      // READY arrives after each reconnection and after each idle minute, which is a chance to retry a failed restart.
      if (event.kind === 'RESET' || (event.kind === 'READY' && isStale)) restart();
    };
    const subscribe = (): Stop =>
      keepSubscribed((inner) => send({ ...variables, since }, inner), {
        event: receive,
        refused: (answer) => {
          sink.next(answer);
          sink.complete();
        },
        failed: (error) => sink.error(error),
        forbidden: restart,
      });

    let stop = subscribe();
    const onPage = (page: PagePlaces): void => {
      if (page.list !== list || !page.since) return;
      isStale = false;
      // If the page was read before the subscription started, subscribe again from that time to get the missed changes.
      if (start && start.time <= page.since.time) return;
      start = page.since;
      since = start.token;
      stop();
      stop = subscribe();
    };
    this.pageListeners.add(onPage);
    return () => {
      isStopped = true;
      this.pageListeners.delete(onPage);
      stop();
    };
  }
}

const payloadsOf = ({ data }: Answer): (Payload | null)[] => Object.values(data ?? {}).flat();
