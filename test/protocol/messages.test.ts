import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeMessage, encodeMessage } from '../../src/protocol/messages.js';
import { decodeRows } from '../../src/protocol/plain-buffer.js';
import { ProtocolError } from '../../src/protocol/values.js';
import { check, damaged, integer, text, unlessRefused } from './arbitraries.js';
import { fromHex, readVectors, toGetRangeRequest } from './vectors.js';

const vectors = readVectors('get-range-requests');

const withDecodedBounds = (request) => ({
  ...request,
  inclusiveStartPrimaryKey: decodeRows(request.inclusiveStartPrimaryKey),
  exclusiveEndPrimaryKey: decodeRows(request.exclusiveEndPrimaryKey),
});

it.each(vectors)("matches the official SDKs' GetRange request for $name", ({ request, hex }) => {
  expect(encodeMessage('GetRangeRequest', toGetRangeRequest(request)).toString('hex')).toBe(hex);
  expect(decodeMessage('GetRangeRequest', fromHex(hex))).toEqual(toGetRangeRequest(request));
});

it.each(vectors.filter(({ nodeHex }) => nodeHex))("accepts the Node SDK's request for $name", (vector) => {
  expect(withDecodedBounds(decodeMessage('GetRangeRequest', fromHex(vector.nodeHex)))).toEqual(
    withDecodedBounds(toGetRangeRequest(vector.request)),
  );
});

it('keeps int64 fields and names exact', () => {
  check(
    fc.property(integer, text, (specificTime, name) => {
      const request = { ...toGetRangeRequest(vectors[0].request), timeRange: { specificTime }, columnsToGet: [name] };
      expect(decodeMessage('GetRangeRequest', encodeMessage('GetRangeRequest', request))).toEqual(request);
    }),
  );
});

it('writes a time to live of -1 as a ten-byte varint, and an empty message as no bytes', () => {
  expect(encodeMessage('TableOptions', { timeToLive: -1 }).toString('hex')).toBe('08ffffffffffffffffff01');
  expect(encodeMessage('ListTableRequest', {})).toEqual(Buffer.alloc(0));
});

it('does not take an absent key option for AUTO_INCREMENT', () => {
  expect(decodeMessage('PrimaryKeySchema', fromHex('0a01611001'))).toStrictEqual({ name: 'a', type: 'INTEGER' });
});

it('skips fields that it does not know', () => {
  expect(decodeMessage('Error', fromHex('0a016160016a026869'))).toEqual({ code: 'a' });
});

it('refuses a message without a required field', () => {
  expect(() => decodeMessage('GetRangeResponse', fromHex('1200'))).toThrow(ProtocolError);
});

it('gives a complete request or a ProtocolError for any bytes', () => {
  check(
    fc.property(damaged(fc.constantFrom(...vectors.map(({ hex }) => fromHex(hex)))), (input) => {
      const request = unlessRefused(() => decodeMessage('GetRangeRequest', input));
      if (!request) return;
      expect(['FORWARD', 'BACKWARD']).toContain(request.direction);
      expect(request.inclusiveStartPrimaryKey.length).toBeLessThan(input.length);
    }),
    3000,
  );
});
