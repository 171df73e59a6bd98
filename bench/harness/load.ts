import { Pool } from 'undici';

export interface GraphQLRequest {
  query: string;
  variables?: Record<string, unknown>;
  token?: string;
  /** Sends the operation as a batch, once with each of these sets of variables. */
  batch?: Record<string, unknown>[];
}

/** Gives the request with that serial number. Numbers that are VARIANTS apart must read the same rows. */
export type Requests = (serial: number) => GraphQLRequest;

export const VARIANTS = 32;

export interface Stretch {
  latenciesMs: number[];
  elapsedMs: number;
}

/** Sends one series of requests to one server, over connections that stay open. */
export class Load {
  private readonly pool: Pool;
  private serial = 0;

  constructor(
    origin: string,
    private readonly requests: Requests,
  ) {
    this.pool = new Pool(origin);
  }

  /** The body of the next answer. Any error ends the run, since a refusal is quick and would flatter the server. */
  async next(): Promise<Buffer> {
    const { status, body } = await this.post(this.requests(this.serial++));
    if (status === 200 && !body.includes('"errors":')) return body;
    throw new Error(`A request failed with HTTP ${status}: ${body.subarray(0, 600)}`);
  }

  /** Keeps `concurrency` requests in flight for `durationMs`, or until `enough` are answered, then lets them finish. */
  async sustain(durationMs: number, concurrency: number, enough = Number.POSITIVE_INFINITY): Promise<Stretch> {
    const latenciesMs: number[] = [];
    const start = performance.now();
    const sendInTurn = async (): Promise<void> => {
      for (let sentAt = start; sentAt - start < durationMs && latenciesMs.length < enough; sentAt = performance.now()) {
        await this.next();
        latenciesMs.push(performance.now() - sentAt);
      }
    };
    await Promise.all(Array.from({ length: concurrency }, sendInTurn));
    return { latenciesMs, elapsedMs: performance.now() - start };
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  // The load shares its cores with the server, so it takes undici's cheapest interface.
  private post({ token, batch, ...request }: GraphQLRequest): Promise<{ status: number; body: Buffer }> {
    const headers = { 'content-type': 'application/json', authorization: token && `Bearer ${token}` };
    const body = JSON.stringify(batch?.map((variables) => ({ ...request, variables })) ?? request);
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      this.pool.dispatch(
        { path: '/graphql', method: 'POST', headers, body },
        {
          onRequestStart: () => undefined,
          onResponseStart: (_, statusCode) => {
            status = statusCode;
          },
          onResponseData: (_, chunk) => chunks.push(chunk),
          onResponseEnd: () => resolve({ status, body: Buffer.concat(chunks) }),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
  }
}
