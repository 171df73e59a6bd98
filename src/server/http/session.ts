import type { Plugin } from 'graphql-yoga';
import type { Claims } from '../../data/access/grants.js';
import type { Viewer } from '../../data/viewer.js';
import type { GatewayContext } from '../../graph/run/execution.js';
import { Batch, type BatchPlace } from './batch.js';
import type { HttpRequest } from './request.js';

/** Who is asking, as the router found. */
export interface Session {
  readonly request: HttpRequest;
  readonly viewer: Viewer;
  /** Whether introspection is on for this request. */
  readonly seesSchema: boolean;
  readonly mayWrite: boolean;
  /** Set once Yoga has found a list of operations in the body. */
  batch?: Batch;
  /** Each operation of a batch has a session of its own, with this. */
  readonly place?: BatchPlace;
}

const SESSION: unique symbol = Symbol('tablestore-graphql session');

export const sessionOf = (context: unknown): Session => (context as { [SESSION]: Session })[SESSION];

export function serverContextOf(session: Session): GatewayContext {
  return {
    ...session.request.serverContext(),
    claims: session.viewer.caller.claims,
    [SESSION]: session,
  } as GatewayContext;
}

/** The context of a request that Yoga does not see. Most never need their Request, which is slow to make. */
export class DirectContext implements GatewayContext {
  readonly #http: HttpRequest;
  #request: Request | undefined;

  constructor(
    http: HttpRequest,
    readonly claims: Claims | undefined,
  ) {
    this.#http = http;
    Object.assign(this, http.serverContext());
  }

  get request(): Request {
    this.#request ??= this.#http.toRequest();
    return this.#request;
  }
}

/** Gives each operation of a batch a session with its place. Yoga alone would start them all at once. */
export function batchPlugin(): Plugin {
  return {
    onRequestParse: ({ serverContext }) => ({
      onRequestParseDone({ requestParserResult: operations }) {
        const session = sessionOf(serverContext);
        if (Array.isArray(operations)) session.batch = new Batch(session.viewer, operations.length);
      },
    }),
    instrumentation: {
      operation({ context }, answer) {
        const session = sessionOf(context);
        if (!session.batch) return answer();
        return session.batch.add((place) => {
          Object.assign(context, { [SESSION]: { ...session, place } });
          return answer();
        });
      },
    },
  };
}
