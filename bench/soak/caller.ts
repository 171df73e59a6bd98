import { on, once, setMaxListeners } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { bearer } from '../../test/server/shop.js';

export interface Result {
  // biome-ignore lint/suspicious/noExplicitAny: Each case knows the shape of its own query's data.
  data?: any;
  errors?: { message: string; extensions: { code: string; limit?: string } }[];
  extensions?: { cost?: { capacityUnits: number } };
}

// No case keeps a request or a subscription open for this long, unless the gateway hangs.
const GIVE_UP_MS = 300_000;

export type Results = AsyncGenerator<Result, undefined>;

export const unitsShown = (result: Result): number => result.extensions?.cost?.capacityUnits ?? 0;

/** The limit or the code of a result's first error. */
export function failureOf({ errors }: Result): string | undefined {
  return errors?.[0] && (errors[0].extensions.limit ?? errors[0].extensions.code);
}

/** One user of a gateway, with a connection for each request. */
export class Caller {
  /** With no `sub`, the caller is anonymous. `ending` closes all the caller's connections. */
  constructor(
    private readonly url: string,
    private readonly sub: string | undefined,
    private readonly ending: AbortSignal,
  ) {
    setMaxListeners(0, ending);
  }

  async post<Body = Result>(body: object): Promise<{ status: number; body: Body }> {
    const response = await this.send(body, 'application/json');
    return { status: response.statusCode as number, body: (await json(response)) as Body };
  }

  async ask(query: string, variables?: object): Promise<Result> {
    return (await this.post({ query, variables })).body;
  }

  /** Subscribes over SSE. The connection is read only while a result is being asked for. */
  async *subscribe(query: string, variables?: object): Results {
    const response = await this.send({ query, variables }, 'text/event-stream');
    // A caller whose allowance is spent is refused before any stream begins.
    if (response.statusCode !== 200) return void (yield (await json(response)) as Result);
    let line = '';
    for await (const chunk of response.setEncoding('utf8')) {
      const [rest, ...starts] = (chunk as string).split('\n');
      line += rest;
      for (const start of starts) {
        if (line.startsWith('data: {')) yield JSON.parse(line.slice('data: '.length));
        line = start;
      }
    }
  }

  /** The same over a WebSocket. It answers a ping only when its reading gets there, as a slow network would make it. */
  async *subscribeOverWebSocket(query: string, variables?: object): Results {
    const socket = new WebSocket(this.url.replace('http', 'ws'), 'graphql-transport-ws');
    const messages = on(socket, 'message', { close: ['close'], highWaterMark: 1, signal: this.ending });
    const send = (message: object): void => socket.send(JSON.stringify(message));
    const limit = setTimeout(() => socket.terminate(), GIVE_UP_MS).unref();
    try {
      await once(socket, 'open');
      send({ type: 'connection_init', payload: this.sub && (await bearer({ sub: this.sub })) });
      for await (const [data] of messages) {
        const { type, payload } = JSON.parse(data);
        if (type === 'connection_ack') send({ type: 'subscribe', id: '1', payload: { query, variables } });
        else if (type === 'next') yield payload;
        else if (type === 'error') yield { errors: payload };
        else if (type === 'complete') return;
      }
    } finally {
      clearTimeout(limit);
      socket.terminate();
    }
  }

  private async send(body: object, accept: string): Promise<IncomingMessage> {
    const headers = { 'content-type': 'application/json', accept, ...(this.sub && (await bearer({ sub: this.sub }))) };
    const sent = request(this.url, { method: 'POST', agent: false, headers, signal: this.ending });
    const limit = setTimeout(() => sent.destroy(new Error('The gateway took too long.')), GIVE_UP_MS).unref();
    // An error after the response has begun also reaches whoever reads the response.
    sent.on('error', () => undefined).on('close', () => clearTimeout(limit));
    return (await once(sent.end(JSON.stringify(body)), 'response'))[0];
  }
}
