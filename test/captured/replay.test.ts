// Sends requests that were recorded on their way to the real service to the local one, and compares the answers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decodeMessage } from '../../src/protocol/messages.js';
import { decodeRows, encodeRows } from '../../src/protocol/plain-buffer.js';
import { IGNORE, start } from '../local/harness.js';

const folder = process.env.CAPTURED_VECTORS;
if (!folder) throw new Error('CAPTURED_VECTORS is not set. Set it to the folder that holds captured-exchanges.json.');

const exchanges = JSON.parse(readFileSync(join(folder, 'captured-exchanges.json'), 'utf8'));
const decode = (name, hex) => decodeMessage(name, Buffer.from(hex, 'hex'));
const responseOf = ({ operation, responseHex }) => decode(`${operation}Response`, responseHex);
const recorded = (name) => responseOf(exchanges.find((exchange) => exchange.name === name));
const ranges = exchanges.filter(({ operation }) => operation === 'GetRange');

// The recorded timestamps are far from now, and a table takes none once it has an index, so the indexes come last.
async function startWith({ tableMeta, tableOptions, indexMetas = [] }, plainBuffer) {
  const { call } = await start();
  const { tableName } = tableMeta;
  const anyTime = { ...tableOptions, deviationCellVersionInSec: 2n ** 40n };
  await call('CreateTable', { tableMeta, tableOptions: anyTime, reservedThroughput: { capacityUnit: {} } });
  for (const row of decodeRows(plainBuffer))
    await call('PutRow', { tableName, row: encodeRows([row]), condition: IGNORE });
  await call('UpdateTable', { tableName, tableOptions });
  for (const indexMeta of indexMetas)
    await call('CreateIndex', { mainTableName: tableName, indexMeta, includeBaseData: true });
  return call;
}

async function expectSameAnswer(call, exchange) {
  const { requestId: _, ...answer } = await call('GetRange', decode('GetRangeRequest', exchange.requestHex));
  expect(answer).toEqual(responseOf(exchange));
}

describe('a table with a local and a global index', () => {
  const description = recorded('testgetquery-post-22');
  const queries = ranges.filter(({ name }) => name.startsWith('testgetquery'));
  const startWithScores = () => startWith(description, recorded('testgetquery-post-21').rows);

  it('has all of its recorded queries', () => expect(queries).toHaveLength(21));

  it.each(queries)('answers $name byte for byte', async (exchange) => {
    await expectSameAnswer(await startWithScores(), exchange);
  });

  it('is described as the service describes it', async () => {
    const { tableId: _, ...tableMeta } = description.tableMeta;
    const call = await startWithScores();
    expect(await call('DescribeTable', { tableName: tableMeta.tableName })).toEqual({
      ...description,
      tableMeta,
      reservedThroughputDetails: { ...description.reservedThroughputDetails, lastIncreaseTime: expect.any(BigInt) },
      creationTime: expect.any(BigInt),
      requestId: expect.any(String),
    });
  });
});

// Only these answers show what the table held, so they test the encoding and the cost of a read, not its choice of rows.
describe('a table with every type of value', () => {
  it.each(ranges.filter(({ name }) => name.startsWith('testatomicwrites')))(
    'answers $name byte for byte',
    async (exchange) => {
      await expectSameAnswer(
        await startWith(recorded('testatomicwrites-post-39'), responseOf(exchange).rows),
        exchange,
      );
    },
  );
});
