import { once, setMaxListeners } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { bearer } from '../../test/server/shop.js';

export interface Result {
  // biome-ignore lint/suspicious/noExplicitAny: Each case knows the shape of its own query's data.
  data?: any;
  errors?: { message: string; extensions: { code: string; limit?: string } }[];
  extensions?: { cost?: { capacityUnits: number } };
}

// No case keeps a request or a subscription open for this long, unless the gateway hangs.
const GIVE_UP_MS = 90_000;

export const unitsShown = (result: Result): number => result.extensions?.cost?.capacityUnits ?? 0;

/** The limit or the code of a result's first error. */
export function failureOf({ errors }: Result): string | undefined {
  return errors?.[0] && (errors[0].extensions.limit ?? errors[0].extensions.code);
}

/** One user of a gateway, over plain HTTP, with a connection for each request. */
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
  async *subscribe(query: string): AsyncGenerator<Result, undefined> {
    const response = await this.send({ query }, 'text/event-stream');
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

  private async send(body: object, accept: string): Promise<IncomingMessage> {
    const headers = { 'content-type': 'application/json', accept, ...(this.sub && (await bearer({ sub: this.sub }))) };
    const sent = request(this.url, { method: 'POST', agent: false, headers, signal: this.ending });
    const limit = setTimeout(() => sent.destroy(new Error('The gateway took too long.')), GIVE_UP_MS).unref();
    // An error after the response has begun also reaches whoever reads the response.
    sent.on('error', () => undefined).on('close', () => clearTimeout(limit));
    return (await once(sent.end(JSON.stringify(body)), 'response'))[0];
  }
}
