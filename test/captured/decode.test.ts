// Traffic recorded from the real service by other projects. docs/protocol.md says where it comes from.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decodeMessage, encodeMessage } from '../../src/protocol/messages.js';
import { decodeRows, encodeRows } from '../../src/protocol/plain-buffer.js';
import { contentMd5 } from '../../src/protocol/signature.js';
import { fromHex, toGetRangeRequest, toMessage, toRow } from '../protocol/vectors.js';

const folder = process.env.CAPTURED_VECTORS;
if (!folder) throw new Error('CAPTURED_VECTORS is not set. Set it to the folder that holds captured-exchanges.json.');

const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const toPlainBuffer = (rows) => encodeRows(rows.map(toRow));

const toRequest = (operation, json) =>
  operation === 'GetRange'
    ? toGetRangeRequest(json)
    : toMessage(json, { primary_key: (keys) => keys.map(toPlainBuffer), token: (tokens) => tokens.map(fromHex) });

const toResponse = (operation, json) =>
  toMessage(json, {
    [operation === 'GetRange' ? 'rows' : 'row']: toPlainBuffer,
    last_increase_time: BigInt,
    last_enable_time: BigInt,
    creation_time: BigInt,
    deviation_cell_version_in_sec: BigInt,
  });

describe.each(read('captured-exchanges.json'))('$operation $name', (exchange) => {
  const { operation, status, requestHex } = exchange;

  it('decodes the answer', () => {
    const body = fromHex(exchange.responseHex);
    expect(contentMd5(body)).toBe(exchange.headers['x-ots-contentmd5']);
    const response = decodeMessage(status === 200 ? `${operation}Response` : 'Error', body);
    if (exchange.response) {
      expect(response).toMatchObject(toResponse(operation, exchange.response));
      return;
    }
    const rows = decodeRows(response.rows);
    expect(rows.map(({ key }) => key.map(({ value }) => String(value)))).toEqual(exchange.responseKeys);
    expect(encodeRows(rows)).toEqual(response.rows);
  });

  if (requestHex !== undefined) {
    it('encodes and decodes the request', () => {
      const request = toRequest(operation, exchange.request);
      expect(encodeMessage(`${operation}Request`, request).toString('hex')).toBe(requestHex);
      expect(decodeMessage(`${operation}Request`, fromHex(requestHex))).toEqual(request);
    });
  }
});

it.each(read('captured-plainbuffers.json'))('decodes the PlainBuffer of $name', ({ hex, rows }) => {
  expect(decodeRows(fromHex(hex))).toEqual(rows.map(toRow));
});
