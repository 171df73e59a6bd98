import type { ExecutionResult } from 'graphql';
import type { GraphQLParams } from 'graphql-yoga';
import type { MaybePromise } from '../../data/maybe-promise.js';
import { badInput } from '../../errors.js';
import type { Operation } from '../../graph/plan/operation.js';
import type { GatewayContext, RequestSession, Session } from '../../graph/run/execution.js';
import { SESSION } from '../../graph/run/execution.js';
import type { OperationRequest } from '../../graph/run/run.js';
import { run } from '../../graph/run/run.js';
import type { Subscribed } from '../../graph/run/subscribe.js';
import { refusal } from './reply.js';
import type { HttpRequest } from './request.js';
import { acceptsResult } from './request.js';

/** A session with the request that opened it. */
export interface HttpSession extends RequestSession {
  readonly request: HttpRequest;
  /** Set for an operation in a batch. The operation must await this before it executes. */
  readonly waitForTurn?: (kind: Operation['kind']) => MaybePromise<unknown>;
  /** True once the request has proved to be a valid subscription, whether or not that then starts. */
  isSubscription?: boolean;
  /** The subscription's results, before any plugin has seen them. */
  results?: Subscribed;
}

export const sessionOf = (context: unknown): HttpSession => (context as GatewayContext)[SESSION] as HttpSession;

// Making a Request is slow, and most resolvers never ask for it. Yoga assigns its own.
const LAZY_REQUEST: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: GatewayContext): Request {
    this.request = sessionOf(this).request.toRequest();
    return this.request;
  },
  set(this: GatewayContext, value: Request): void {
    Object.defineProperty(this, 'request', { value, enumerable: true, writable: true, configurable: true });
  },
};

/** Makes a shutdown wait for work that outlasts its request. */
export type WaitUntil = (work: Promise<void> | undefined) => void;

/** The context of resolvers and plugins. It has the same fields for every method and transport. */
export function contextOf(
  session: Session & Pick<HttpSession, 'request'>,
  waitUntil: WaitUntil,
  params?: GraphQLParams,
): GatewayContext {
  const { request, viewer } = session;
  const context = {
    req: request.req,
    res: request.res,
    claims: viewer.caller.claims,
    params,
    waitUntil,
    [SESSION]: session,
  };
  return Object.defineProperty(context, 'request', LAZY_REQUEST) as object as GatewayContext;
}

/** Runs a query or a mutation, whether Yoga has read the request or not. */
export async function runOperation(request: OperationRequest & { session: HttpSession }): Promise<ExecutionResult> {
  const http = request.session.request;
  if (request.operation.kind === 'mutation') {
    // Yoga refuses an Accept header only after execution, when the rows are already written.
    if (!acceptsResult(http)) return { errors: [refusal(badInput('A mutation needs "Accept: application/json".'))] };
    http.mayHaveWritten = true;
  }
  const result = await run(request);
  if (result.data === undefined) result.errors = result.errors?.map((error) => refusal(error));
  return result;
}
