const PAUSE_MS = { first: 250, most: 30_000 };

/** The error codes and limits that may be temporary. UNAUTHENTICATED is one, because a retry gets a fresh token. */
const RETRYABLE = /^(UPSTREAM_|UNAUTHENTICATED$|BUDGET_EXHAUSTED$|subscriptions$|memoryBytes$)|PerMinute$/;

export type Variables = Readonly<Record<string, unknown>>;
export type Stop = () => void;

interface CodedError {
  readonly extensions?: { readonly code?: unknown; readonly limit?: unknown };
}

export interface Answer {
  readonly data?: object | null;
  readonly errors?: readonly CodedError[];
}

/** The observer interface of graphql-ws, graphql-sse, Apollo and Relay. */
export interface Sink<A> {
  next(answer: A): void;
  error(error: unknown): void;
  complete(): void;
}

/** Sends one operation with these variables. */
export type Send<A> = (variables: Variables, sink: Sink<A>) => Stop;

interface Listener<A> {
  event(answer: A): void;
  /**
   * The subscription has ended permanently. Errors that came in a response go to `refused`, and thrown errors to
   * `failed`.
   */
  refused(answer: A): void;
  failed(error: unknown): void;
  /** Called before `refused` or `failed` if the caller may no longer read the rows. */
  forbidden(): void;
}

/** Subscribes, and subscribes again with exponential backoff whenever the cause of an ending may be temporary. */
export function keepSubscribed<A extends Answer>(subscribe: (sink: Sink<A>) => Stop, listener: Listener<A>): Stop {
  let pause = PAUSE_MS.first;
  let stop: Stop;

  const connect = (): void => {
    let isOver = false;
    let events = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let unsubscribe: Stop | undefined;
    const close = (): void => {
      isOver = true;
      clearTimeout(timer);
      unsubscribe?.();
      unsubscribe = undefined;
    };
    const end = (errors: readonly CodedError[] = [], giveUp?: () => void): void => {
      if (isOver) return;
      close();
      if (errors.some(({ extensions }) => extensions?.code === 'FORBIDDEN')) listener.forbidden();
      if (!errors.every(isRetryable)) {
        giveUp?.();
        return;
      }
      // The pause is random, so that the clients of a gateway that has shut down do not all reconnect at once.
      timer = setTimeout(connect, pause * (1 + Math.random()));
      pause = Math.min(2 * pause, PAUSE_MS.most);
    };
    stop = close;
    unsubscribe = subscribe({
      next(answer) {
        if (isOver) return;
        if (!answer.data) return end(answer.errors, () => listener.refused(answer));
        // The first event is always READY. Only a second event shows that the subscription is stable.
        if (++events > 1) pause = PAUSE_MS.first;
        listener.event(answer);
      },
      error: (error) => end(Array.isArray(error) ? error : (error as Answer)?.errors, () => listener.failed(error)),
      complete: () => end(),
    });
  };
  connect();
  return () => stop();
}

function isRetryable({ extensions }: CodedError): boolean {
  return !extensions?.code || RETRYABLE.test(`${extensions.limit ?? extensions.code}`);
}
