import { execFile } from 'node:child_process';
import { getEventListeners, once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer as createHttpsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { TablestoreError } from '../../src/client/transport/errors.js';
import { decodeMessage } from '../../src/protocol/messages.js';
import { SIGNATURE_HEADERS } from '../../src/protocol/signature.js';
import { fromHex, readVectors } from '../protocol/vectors.js';
import { makeCertificate } from './transport-certificate.js';
import {
  consumed,
  credentials,
  failureOf,
  inTurn,
  listTables,
  refusal,
  send,
  silence,
  startMock,
  tables,
} from './transport-mock.js';

const ONE_TRY = { maxAttempts: 1 };

afterEach(() => vi.useRealTimers());

describe('requests', () => {
  const withoutOptionalHeaders = readVectors('signatures').filter(({ headers }) => !headers['x-ots-sdk-traceid']);

  it.each(withoutOptionalHeaders)("sends the official SDKs' headers for $name", async (vector) => {
    const { headers, accessKeySecret, operation } = vector;
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(headers['x-ots-date']) });
    const { transport, calls } = await startMock(() => refusal(400, 'OTSParameterInvalid'), {
      instanceName: headers['x-ots-instancename'],
      region: headers['x-ots-signregion'],
      credentials: {
        accessKeyId: headers['x-ots-accesskeyid'],
        accessKeySecret,
        sessionToken: headers['x-ots-ststoken'],
      },
    });
    await failureOf(transport.call(operation, decodeMessage(`${operation}Request`, fromHex(vector.bodyHex))));
    const sent = Object.entries(calls[0].headers).filter(([name]) => name.startsWith('x-ots-'));
    expect(Object.fromEntries(sent)).toEqual({ ...headers, [SIGNATURE_HEADERS[vector.version]]: vector.signature });
  });

  it('derives a new V4 key when the UTC day changes', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date('2025-12-31T23:59:59.999Z') });
    const { transport, calls } = await startMock(() => tables, { ...ONE_TRY, region: 'cn-hangzhou' });
    await listTables(transport);
    vi.setSystemTime(new Date('2026-01-01T00:00:00Z'));
    await listTables(transport);
    expect(calls.map(({ headers }) => headers['x-ots-signdate'])).toEqual(['20251231', '20260101']);
  });

  it('opens no more sockets than `connections`, and reuses them', async () => {
    const { transport, server } = await startMock(() => tables, { connections: 2 });
    const connected = vi.fn();
    server.on('connection', connected);
    await Promise.all(Array.from({ length: 20 }, () => listTables(transport)));
    expect(connected).toHaveBeenCalledTimes(2);
  });

  it('reports each try to the observer', async () => {
    const seen = [];
    const observe = (attempt) => (outcome) => seen.push({ ...attempt, ...outcome, error: outcome.error?.code });
    const row = { message: { consumed, row: Buffer.alloc(0) } };
    const { transport } = await startMock(inTurn(refusal(503, 'OTSServerBusy'), row), { observe });
    await transport.call('GetRow', { tableName: 't', primaryKey: Buffer.alloc(0) });
    expect(seen).toEqual([
      { operation: 'GetRow', table: 't', number: 1, requestId: 'request-1', capacityUnits: 0, error: 'OTSServerBusy' },
      { operation: 'GetRow', table: 't', number: 2, requestId: 'request-2', capacityUnits: 1, error: undefined },
    ]);
  });

  it('sends nothing when a setting would break out of its header', async () => {
    const { transport, calls } = await startMock(() => tables, { instanceName: 'a\r\nx-other: b' });
    await expect(listTables(transport)).rejects.toThrow('no header can hold');
    expect(calls).toEqual([]);
  });

  it('finishes the calls in flight on close, and refuses later ones', async () => {
    const { transport } = await startMock(() => sleep(20, tables));
    const [answer] = await Promise.all([listTables(transport), transport.close()]);
    expect(answer).toEqual({ tableNames: ['t'], requestId: 'request-1' });
    await expect(listTables(transport)).rejects.toThrow('The client is closed.');
  });
});

describe('answers', () => {
  const altered = (change) => ({
    ...tables,
    send: (answer, response) => send({ ...answer, ...change(answer) }, response),
  });
  const without = (name) => altered(({ headers: { [name]: _, ...headers } }) => ({ headers }));

  describe.each([undefined, 'cn-hangzhou'])('with the region %s', (region) => {
    it.each([
      ['a changed body', altered(() => ({ body: fromHex('0a0178') })), /MD5/],
      ['no MD5', without('x-ots-contentmd5'), /MD5/],
      ['no signature', without('authorization'), /signature/],
      ["another secret's signature", { ...tables, secret: 'other' }, /signature/],
      ['an unsigned header', altered(({ headers }) => ({ headers: { ...headers, 'x-ots-a': 'b' } })), /signature/],
      ['no request id', without('x-ots-requestid'), /other than Tablestore/],
      ['a body that is not protobuf', { body: Buffer.from('<html>') }, /unreadable/],
    ])('refuses an answer with %s', async (_, reply, message) => {
      const { transport } = await startMock(inTurn(tables, reply), { ...ONE_TRY, region });
      await listTables(transport);
      const error = await failureOf(listTables(transport));
      expect(error.code).toBe('InvalidResponse');
      expect(error.message).toMatch(message);
    });
  });

  it("gives an error the service's code, message, status and request id, and no secret", async () => {
    const { transport } = await startMock(() => refusal(404, 'OTSObjectNotExist', 'Requested table does not exist.'));
    const error = await failureOf(transport.call('DescribeTable', { tableName: 't' }));
    expect(error).toBeInstanceOf(TablestoreError);
    expect({ ...error, message: error.message }).toEqual({
      name: 'TablestoreError',
      code: 'OTSObjectNotExist',
      message: 'Requested table does not exist.',
      operation: 'DescribeTable',
      status: 404,
      requestId: 'request-1',
    });
  });

  it('takes an unsigned error at its word', async () => {
    const { transport } = await startMock(() => ({ ...without('authorization'), ...refusal(403, 'OTSAuthFailed') }));
    await expect(listTables(transport)).rejects.toMatchObject({ code: 'OTSAuthFailed' });
  });

  it('reports the status and request id of an error that does not parse', async () => {
    const { transport } = await startMock(() => ({ status: 400, body: Buffer.from('<html>') }));
    await expect(listTables(transport)).rejects.toMatchObject({
      code: 'HttpError',
      status: 400,
      requestId: 'request-1',
    });
  });

  it.each([301, 302, 307, 308])('does not follow a %i', async (status) => {
    const elsewhere = await startMock(() => tables);
    const location = `http://127.0.0.1:${elsewhere.port}/ListTable`;
    const { transport, calls } = await startMock(({ response }) => void response.writeHead(status, { location }).end());
    await expect(listTables(transport)).rejects.toMatchObject({ code: 'HttpError', status });
    expect([calls.length, elsewhere.calls.length]).toEqual([1, 0]);
  });

  it("names the system's code when the connection is refused", async () => {
    const { transport, server } = await startMock(() => tables, ONE_TRY);
    await once(server.close(), 'close');
    await expect(listTables(transport)).rejects.toMatchObject({ code: 'NetworkError', systemCode: 'ECONNREFUSED' });
  });
});

describe('deadlines', () => {
  const dripping = (pauseMs) => ({
    message: { tableNames: ['a'.repeat(40)] },
    async send({ status, headers, body }, response) {
      response.writeHead(status, headers);
      for (const byte of body) response.write(await sleep(pauseMs, Buffer.of(byte)));
      response.end();
    },
  });

  it("gives up at the client's timeout, or at the call's own deadline", async () => {
    const { transport, connect } = await startMock(silence, { timeoutMs: 30, silenceMs: 600_000 });
    await expect(listTables(transport)).rejects.toMatchObject({ code: 'Timeout' });
    const patient = connect({ timeoutMs: 600_000, silenceMs: 600_000 });
    await expect(listTables(patient, { deadline: Date.now() + 30 })).rejects.toMatchObject({ code: 'Timeout' });
  });

  it('sends nothing once the deadline has passed', async () => {
    const { transport, calls } = await startMock(() => tables);
    await listTables(transport);
    await expect(listTables(transport, { deadline: Date.now() })).rejects.toMatchObject({ code: 'Timeout' });
    await listTables(transport);
    expect(calls).toHaveLength(2);
  });

  it('tries a read again after a silence', async () => {
    const { transport } = await startMock(inTurn(silence, tables), { silenceMs: 200 });
    await expect(listTables(transport)).resolves.toMatchObject(tables.message);
  });

  it('waits for an answer that keeps coming, but not past the deadline', async () => {
    const { transport } = await startMock(() => dripping(15), { ...ONE_TRY, silenceMs: 400 });
    await expect(listTables(transport)).resolves.toMatchObject({ tableNames: ['a'.repeat(40)] });
    await expect(listTables(transport, { deadline: Date.now() + 100 })).rejects.toMatchObject({ code: 'Timeout' });
  });

  it('takes Infinity as no limit', async () => {
    const limits = { timeoutMs: Number.POSITIVE_INFINITY, silenceMs: Number.POSITIVE_INFINITY };
    const options = { ...ONE_TRY, ...limits, credentials: () => sleep(10, credentials) };
    const { transport } = await startMock(() => sleep(20, tables), options);
    await expect(listTables(transport)).resolves.toMatchObject(tables.message);
  });
});

describe('cancellation', () => {
  const reason = new Error('No longer wanted.');

  it('sends nothing for a signal that is already aborted', async () => {
    const { transport, calls } = await startMock(() => tables);
    await expect(listTables(transport, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    expect(calls).toEqual([]);
  });

  it('drops the connection of a call in flight, and never sends one that is queued', async () => {
    const { transport, calls } = await startMock(inTurn(silence, tables), { connections: 1 });
    const controller = new AbortController();
    const failures = [1, 2].map(() => failureOf(listTables(transport, controller)));
    await vi.waitUntil(() => calls.length > 0, { timeout: 30_000, interval: 5 });
    const dropped = once(calls[0].response, 'close');
    controller.abort(reason);
    expect(await Promise.all(failures)).toEqual([reason, reason]);
    await dropped;
    await expect(listTables(transport)).resolves.toMatchObject({ requestId: 'request-2' });
  });

  it('ends the pause before a retry', async () => {
    const controller = new AbortController();
    const observe = () => () => setImmediate(() => controller.abort(reason));
    const { transport, calls } = await startMock(() => refusal(503, 'OTSServerBusy'), { observe });
    await expect(listTables(transport, controller)).rejects.toBe(reason);
    expect(calls).toHaveLength(1);
  });

  it('leaves no listener on a signal that outlives its calls', async () => {
    const { signal } = new AbortController();
    const script = inTurn(refusal(503, 'OTSServerBusy'), tables, refusal(400, 'OTSParameterInvalid'));
    const { transport } = await startMock(script, { credentials: () => credentials });
    await listTables(transport, { signal });
    await failureOf(listTables(transport, { signal }));
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});

describe('https', () => {
  const certificate = makeCertificate('localhost');
  const startSecureMock = () => startMock(() => tables, {}, createHttpsServer(certificate));

  it('refuses a certificate that nobody vouches for, and does not try again', async () => {
    const { port, connect, calls } = await startSecureMock();
    const observe = vi.fn();
    const error = await failureOf(listTables(connect({ endpoint: `https://localhost:${port}`, observe })));
    expect([error.code, error.systemCode]).toEqual(['NetworkError', 'DEPTH_ZERO_SELF_SIGNED_CERT']);
    expect([observe.mock.calls.length, calls.length]).toEqual([1, 0]);
  });

  it('does not try again when the port speaks plain http', async () => {
    const { port, connect } = await startMock(() => tables);
    const error = await failureOf(listTables(connect({ endpoint: `https://127.0.0.1:${port}` })));
    expect([error.code, error.transient]).toEqual(['NetworkError', false]);
  });

  // Node reads NODE_EXTRA_CA_CERTS only as it starts, so the client runs in a process of its own.
  it('calls a server whose certificate is trusted, under the name that it bears only', async () => {
    const { port } = await startSecureMock();
    const folder = await mkdtemp(join(tmpdir(), 'tablestore-https-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, 'ca.pem'), certificate.cert);
    const program = `
      import { Transport } from '${new URL('../../src/client/transport/transport.ts', import.meta.url)}';
      for (const host of ['localhost', '127.0.0.1']) {
        const options = { endpoint: 'https://' + host + ':${port}', instanceName: 'test' };
        const transport = new Transport({ ...options, credentials: ${JSON.stringify(credentials)} });
        console.log(await transport.call('ListTable', {}).then((ok) => ok.tableNames[0], (error) => error.systemCode));
        await transport.close();
      }`;
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['--import=tsx', '--input-type=module', '-e', program],
      {
        env: { ...process.env, NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem') },
      },
    );
    expect(stdout).toBe('t\nERR_TLS_CERT_ALTNAME_INVALID\n');
  });
});
