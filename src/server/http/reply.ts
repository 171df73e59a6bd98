import { type ExecutionResult, type FormattedExecutionResult, GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { GatewayError } from '../../errors.js';
import type { HttpRequest } from './request.js';
import { jsonMediaTypeFor } from './request.js';

/** An answer whose body is complete in memory. Yoga and plugins give a Response instead, which may stream. */
export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string | Uint8Array<ArrayBuffer>;
}

export type HttpAnswer = Reply | Response;

export const NO_COST = Object.freeze({ capacityUnits: 0, calls: 0 });

export function textReply(status: number, text: string): Reply {
  return { status, headers: { 'content-type': 'text/plain; charset=utf-8' }, body: `${text}\n` };
}

/** Refuses a request before Yoga sees it, in the form of a GraphQL answer. */
export function errorReply(
  request: HttpRequest,
  status: number,
  error: GatewayError,
  headers?: Record<string, string>,
): Reply {
  const errors = [{ message: error.message, extensions: error.extensions }];
  // Clients read the errors of a failed request only if they come in the GraphQL media type that they asked for.
  const mediaType = jsonMediaTypeFor(request.header('accept')) ?? 'application/json';
  return {
    status,
    headers: { 'content-type': `${mediaType}; charset=utf-8`, ...headers },
    body: JSON.stringify({ errors, extensions: { cost: NO_COST } }),
  };
}

export function unavailableReply(request: HttpRequest, error: GatewayError): Reply {
  return errorReply(request, 503, error, { 'retry-after': '1' });
}

/** Makes a Cache-Control header that keeps an answer out of shared caches. Other directives in `given` are kept. */
export function privateCacheControl(given: string | undefined): string {
  const others = given?.split(',').filter((directive) => !/^\s*(public|private|s-maxage)\b/i.test(directive)) ?? [];
  return ['private', ...others.map((directive) => directive.trim())].join(', ');
}

export interface HttpDetails {
  status: number;
  /** Under `Accept: application/json`, GraphQL over HTTP wants 200 for faults of the query itself. */
  spec?: boolean;
  headers?: Record<string, string>;
}

/**
 * Makes an error that refuses a whole request, with its HTTP status for Yoga. The default is 503 if memory ran out, and
 * otherwise 400.
 */
export function refusal(
  { message, extensions, nodes }: { message: string; extensions: object; nodes?: GraphQLError['nodes'] },
  http: HttpDetails = 'limit' in extensions && extensions.limit === 'memoryBytes'
    ? { status: 503, headers: { 'retry-after': '1' } }
    : { status: 400, spec: true },
): GraphQLError {
  return new GraphQLError(message, { nodes, extensions: { ...extensions, http } });
}

/** An error as a subscriber gets it, without Yoga's own extensions, which apply only to whole HTTP responses. */
export function formatError(error: GraphQLError): GraphQLFormattedError {
  const { http: _, unexpected: __, ...extensions } = error.extensions;
  return { ...error.toJSON(), extensions };
}

export const formatResult = (result: ExecutionResult): FormattedExecutionResult => ({
  ...result,
  errors: result.errors?.map(formatError),
});
