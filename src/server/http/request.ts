import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { GraphQLParams } from 'graphql-yoga';
import type { Holder } from '../../data/spending/memory.js';
import type { Viewer } from '../../data/viewer.js';
import { GatewayError } from '../../errors.js';

/** The client's IP address. Node has none for a closed socket, which must not be mistaken for a local pipe. */
export function clientAddressOf(socket: Socket): string | undefined {
  return socket.remoteAddress ?? (socket.destroyed || socket.localAddress ? 'unknown' : undefined);
}

/** Provides the constructor for Fetch API requests. */
export interface RequestSource {
  readonly Request: typeof Request;
}

/** One HTTP request, whether it came through Node or through Fetch. */
export abstract class HttpRequest implements Holder {
  /** Node's own request and response, for resolvers and plugins. The Fetch handler has neither. */
  readonly req?: IncomingMessage;
  readonly res?: ServerResponse;
  /** The memory that its body takes while it arrives. */
  heldBytes = 0;
  private viewer: Viewer | undefined = undefined;
  private isDisconnected = false;
  /** True once the caller is known, so that the answer is for that caller alone. */
  isSignedIn = false;
  /** True for a mutation. Its answer is never replaced by a refusal, which would invite the same writes again. */
  mayHaveWritten = false;
  /** True if the answer's encoding depends on the Accept-Encoding header. */
  variesByEncoding = false;
  /** The headers that identify the caller, to list in Vary. Set only if the answer could be cached. */
  variesByCaller: string | undefined = undefined;

  constructor(
    readonly method: string,
    /** The path and query. */
    readonly target: string,
    /** The peer's IP address, where the server tells it. */
    readonly address: string | undefined,
  ) {}

  abstract header(name: string): string | undefined;

  get isSocket(): boolean {
    return false;
  }

  /** Calls `accepts` with the number of bytes read so far, and gives undefined as soon as `accepts` returns false. */
  abstract readBody(accepts: (bytes: number) => boolean): Promise<string | undefined>;

  /** The same request for Yoga and for the application's code, with the body that was read. */
  abstract toRequest(body?: string): Request;

  /**
   * Cancels the viewer if the client goes away before it has its answer. This takes no callback, because V8 treats a
   * function that is assigned to a property as long-lived, and would keep each request's rows until a full collection.
   */
  cancelOnDisconnect(viewer: Viewer): void {
    this.viewer = viewer;
    if (this.isDisconnected) this.disconnect();
  }

  disconnect(): void {
    this.isDisconnected = true;
    this.viewer?.cancel(new GatewayError('UPSTREAM_UNAVAILABLE', 'The client went away, so its reads were cancelled.'));
  }
}

const GRAPHQL_RESPONSE = 'application/graphql-response+json';
const PARAMETERS = ['query', 'variables', 'operationName', 'extensions'];

/** The JSON media type to answer in: the first that `accept` allows, as in Yoga. Undefined if it allows none. */
export function jsonMediaTypeFor(accept: string | undefined): string | undefined {
  for (const range of (accept || '*/*').toLowerCase().split(',')) {
    if (/charset=(?!utf-8)/.test(range)) continue;
    const type = range.split(';', 1)[0]?.trim();
    if (type === GRAPHQL_RESPONSE) return type;
    if (type === 'application/json' || type === '*/*' || type === 'application/*') return 'application/json';
  }
  return undefined;
}

/** Whether the client accepts a format in which Yoga can send one result: JSON, server-sent events or multipart. */
export function acceptsResult(request: HttpRequest): boolean {
  const accept = request.header('accept');
  return jsonMediaTypeFor(accept) !== undefined || /text\/(event-stream|\*)|multipart\/(mixed|\*)/i.test(accept ?? '');
}

const isMap = (value: unknown): boolean => value == null || (typeof value === 'object' && !Array.isArray(value));

/** A page of another origin cannot send a JSON POST without a preflight, so only such requests may write. */
export function isJsonPost(request: HttpRequest): boolean {
  return (
    request.method === 'POST' &&
    request.header('content-type')?.split(';', 1)[0]?.trim().toLowerCase() === 'application/json'
  );
}

/** The parameters of a well-formed JSON POST. Undefined for any other request. Throws if the body is not JSON. */
export function paramsOfJsonPost(
  request: HttpRequest,
  body: string | undefined,
  extraNames: readonly string[],
): GraphQLParams | undefined {
  if (!isJsonPost(request) || !body) return undefined;
  const params = JSON.parse(body);
  if (!params || !isMap(params) || !isMap(params.variables) || !isMap(params.extensions)) return undefined;
  for (const name in params) if (!PARAMETERS.includes(name) && !extraNames.includes(name)) return undefined;
  return params;
}
