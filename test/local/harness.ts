import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { TablestoreClient } from '../../src/client/index.js';
import { Transport } from '../../src/client/transport/transport.js';
import { startLocalTablestore } from '../../src/local/index.js';
import { decodeRows, encodeKey, encodeRows } from '../../src/protocol/plain-buffer.js';
import { INF_MAX, INF_MIN } from '../../src/protocol/values.js';

export const KEY = [
  { name: 'p', type: 'STRING' },
  { name: 'n', type: 'INTEGER' },
];
export const IGNORE = { rowExistence: 'IGNORE' };

/** Connects a typed client and a protocol-level `call` until the test ends. Neither retries. */
export function connect(clientOptions) {
  const options = { ...clientOptions, maxAttempts: 1 };
  const client = new TablestoreClient(options);
  const transport = new Transport(options);
  onTestFinished(() => Promise.all([client.close(), transport.close()]));
  return { client, call: (operation, request) => transport.call(operation, request) };
}

export async function start(options) {
  const local = await startLocalTablestore(options);
  onTestFinished(() => local.close());
  return { local, ...connect(local.clientOptions) };
}

/** A server with the table `t`, keyed by KEY unless the definition says otherwise. */
export async function startWithTable(definition, options) {
  const started = await start(options);
  await started.client.createTable({ name: 't', key: KEY, ...definition });
  return started;
}

/** Creates a table that allows transactions, keyed by KEY unless `meta` says otherwise. */
export const createTransactional = (call, meta, fields) =>
  call('CreateTable', {
    tableMeta: { tableName: 't', primaryKey: KEY, ...meta },
    reservedThroughput: { capacityUnit: {} },
    enableLocalTxn: true,
    ...fields,
  });

/** Starts a transaction on `t`, and returns a `call` that sends the transaction's id. */
export async function begin(call, p = 'a') {
  const { transactionId } = await call('StartLocalTransaction', { tableName: 't', key: encodeKey([KEY[0]], [p]) });
  return (operation, request) => call(operation, { ...request, transactionId });
}

export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'tablestore-local-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs the built `local` command. `output` resolves once the command has printed something or exited. */
export function runCommand(flags, env = {}) {
  const main = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
  const child = spawn(process.execPath, [main, 'local', ...flags], { env });
  const exited = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const output = Promise.race([
    once(child.stdout, 'data').then(([chunk]) => ({ stdout: String(chunk) })),
    exited.then(([status]) => ({ status, stderr })),
  ]);
  return { child, exited, output };
}

export function environmentIn(stdout) {
  return Object.fromEntries([...stdout.matchAll(/export (\w+)=(.*)/g)].map(([, name, value]) => [name, value]));
}

export const keyOf = (...values) => encodeKey(KEY, values, INF_MIN);

export const rowOf = ([p, n], cells = []) =>
  encodeRows([
    {
      key: [
        { name: 'p', value: p },
        { name: 'n', value: n },
      ],
      cells,
    },
  ]);

export const put = (rowKey, cells, condition = IGNORE) => ({ type: 'PUT', rowChange: rowOf(rowKey, cells), condition });
export const batch = (rows, fields) => ({ tables: [{ tableName: 't', rows }], ...fields });
export const outcomes = ({ tables }) => tables.flatMap(({ rows }) => rows.map(({ error }) => error?.code ?? 'ok'));

export const wholeRange = (fields) => ({
  tableName: 't',
  direction: 'FORWARD',
  maxVersions: 1,
  inclusiveStartPrimaryKey: keyOf(INF_MIN),
  exclusiveEndPrimaryKey: keyOf(INF_MAX),
  ...fields,
});

/** Formats each row as its key's values, then `name=value` for each cell. */
export const sketch = (plainBuffer) =>
  decodeRows(plainBuffer ?? Buffer.alloc(0)).map(({ key, cells }) =>
    [...key.map(({ value }) => String(value)), ...cells.map(({ name, value }) => `${name}=${value}`)].join(' '),
  );

export async function allRows(client, table, options) {
  const rows = [];
  for await (const row of client.iterateRange(table, options)) rows.push(row);
  return rows;
}

/** Reads a stream that has one shard, from `time` or else from its oldest record. */
export async function wholeShard(client, table, time = undefined) {
  const [{ id }] = await client.listStreams(table);
  const { shards } = await client.describeStream(id);
  const records = [];
  let page = { next: await client.getShardIterator(id, shards[0].id, { time }), mayHaveMore: true };
  while (page.mayHaveMore) {
    page = await client.getStreamRecords(table, page.next);
    records.push(...page.records);
  }
  return records;
}

export const refusal = (message, code = 'OTSParameterInvalid') => ({
  code,
  message: typeof message === 'string' ? message : expect.stringMatching(message),
});
