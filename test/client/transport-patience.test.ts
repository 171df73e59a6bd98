import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { getEncodedRange, getEncodedRows } from '../../src/client/encoded-reads.js';
import { encodeKey, encodeRows } from '../../src/protocol/plain-buffer.js';
import {
  consumed,
  failureOf,
  inTurn,
  listTables,
  refusal,
  silence,
  startMock,
  tables,
  until,
} from './transport-mock.js';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const keyOf = (id) => encodeKey([{ name: 'id' }], [id]);
const row = { message: { consumed, row: Buffer.alloc(0) } };
const moving = refusal(503, 'OTSPartitionUnavailable');
const get = (transport, id, options) => transport.call('GetRow', { tableName: 't', primaryKey: keyOf(id) }, options);
const batch = (...rows) => ({ message: { tables: [{ tableName: 't', rows }] } });
const found = { isOk: true, consumed };
const unavailable = { isOk: false, error: moving.message };
const newMeter = () => ({ calls: 0, capacityUnits: 0 });

describe('a partition that moves', () => {
  it('fails no read, however often each is turned away while other partitions answer', async () => {
    const script = ({ request }) => (request.primaryKey.equals(keyOf('moving')) && refused++ < 900 ? moving : row);
    let refused = 0;
    const { transport } = await startMock(script, { connections: 8 });
    let isDone = false;
    const waiting = Promise.all(times(100, () => get(transport, 'moving'))).finally(() => (isDone = true));
    while (!isDone) await Promise.all(times(8, () => get(transport, 'other')));
    expect(await waiting).toHaveLength(100);
  });

  it('fails no row of a batch, and asks again only for those in it', async () => {
    let isMoving = true;
    const script = ({ request }) =>
      batch(...request.tables[0].primaryKey.map((key) => (isMoving && key.equals(keyOf('m')) ? unavailable : found)));
    const { transport, calls } = await startMock(script, { connections: 8 });
    const reads = times(100, () => getEncodedRows(transport, { tableName: 't' }, ['a', 'm'].map(keyOf), {}));
    // No more tokens than 50 and half of one for each batch are to be had, so the last call is a probe.
    await until(() => calls.length > 200);
    isMoving = false;
    expect((await Promise.all(reads)).flatMap(({ rows }) => rows).filter(Boolean)).toEqual([]);
    expect(calls.filter(({ request }) => request.tables[0].primaryKey.length === 2)).toHaveLength(100);
  });

  it("does not hold up a retry behind another table's outage", async () => {
    const other = inTurn(moving, tables);
    let otherCalls = 0;
    const script = (call) => (call.operation === 'GetRow' ? moving : other(call, ++otherCalls));
    const { transport, calls } = await startMock(script, { connections: 8 });
    const stuck = times(300, () => failureOf(get(transport, 'a')));
    await until(() => calls.length > 350);
    await expect(listTables(transport)).resolves.toMatchObject(tables.message);
    await transport.close();
    expect(new Set((await Promise.all(stuck)).map(({ message }) => message))).toEqual(
      new Set(['The client is closed.']),
    );
  });
});

describe('a silence', () => {
  it("takes a read's slow first answer after it was sent again, and drops the other try", async () => {
    const slow = () => until(() => calls.length > 1).then(() => row);
    const { transport, calls } = await startMock(inTurn(slow, silence), { silenceMs: 20 });
    await expect(get(transport, 'a')).resolves.toMatchObject({ requestId: 'request-1' });
    await until(() => calls[1].response.closed);
  });

  it('still takes the slow answer when the try beside it fails', async () => {
    const slow = () => until(() => calls.length > 1).then(() => sleep(50, row));
    const { transport, calls } = await startMock(inTurn(slow, moving), { silenceMs: 20, maxAttempts: 2 });
    await expect(get(transport, 'a')).resolves.toMatchObject({ requestId: 'request-1' });
  });

  it('is survived when lost answers hold every socket', async () => {
    const { transport } = await startMock(inTurn(silence, silence, row), { silenceMs: 50, connections: 2 });
    expect(await Promise.all(times(6, () => get(transport, 'a')))).toHaveLength(6);
  });

  it('is survived when a connection never finishes opening', async () => {
    const sockets = [];
    const server = createServer((socket) => sockets.push(socket)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const { connect } = await startMock(silence);
    const transport = connect({
      endpoint: `https://127.0.0.1:${server.address().port}`,
      silenceMs: 20,
      maxAttempts: 2,
    });
    const meter = newMeter();
    const failure = failureOf(listTables(transport, { meter }));
    await until(() => sockets.length === 2);
    for (const socket of sockets) socket.destroy();
    expect([(await failure).code, meter.calls]).toEqual(['NetworkError', 0]);
  });

  it('is waited out by a write, which is sent once', async () => {
    const { transport, calls } = await startMock(() => sleep(150, { message: {} }), { silenceMs: 10 });
    await transport.call('DeleteTable', { tableName: 't' });
    expect(calls).toHaveLength(1);
  });
});

describe('the meter', () => {
  it('counts failed, abandoned and answered tries, but none that was never sent', async () => {
    const { transport, calls } = await startMock(inTurn(moving, row, silence), { connections: 1 });
    const meter = newMeter();
    await get(transport, 'a', { meter });
    expect(meter).toEqual({ calls: 2, capacityUnits: 1 });

    const controller = new AbortController();
    const abandoned = times(3, () => failureOf(get(transport, 'a', { meter, signal: controller.signal })));
    await until(() => calls.length === 3);
    controller.abort();
    await Promise.all(abandoned);
    await transport.close();
    expect(meter).toEqual({ calls: 3, capacityUnits: 1 });
  });

  it('counts the calls for failed rows of a batch', async () => {
    const { transport } = await startMock(inTurn(batch(found, unavailable), batch(found)));
    const meter = newMeter();
    await getEncodedRows(transport, { tableName: 't' }, ['a', 'b'].map(keyOf), { meter });
    expect(meter).toEqual({ calls: 2, capacityUnits: 2 });
  });

  it('keeps what a split row cost before its rest failed', async () => {
    const rows = encodeRows([{ key: [{ name: 'id', value: 'a' }], cells: [] }]);
    const part = { message: { consumed, rows, nextStartPrimaryKey: keyOf('a'), nextToken: Buffer.of(1) } };
    const { transport } = await startMock(inTurn(part, part, refusal(404, 'OTSObjectNotExist')));
    const range = { inclusiveStartPrimaryKey: keyOf('a'), exclusiveEndPrimaryKey: keyOf('z') };
    const meter = newMeter();
    await failureOf(getEncodedRange(transport, { tableName: 't', direction: 'FORWARD', ...range }, { meter }));
    expect(meter).toEqual({ calls: 3, capacityUnits: 2 });
  });
});
