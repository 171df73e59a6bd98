import { describe, expect, it } from 'vitest';
import { contentMd5, SIGNATURE_HEADERS, Signer } from '../../src/protocol/signature.js';
import { fromHex, readVectors } from './vectors.js';

describe.each(readVectors('signatures'))('$name', (vector) => {
  const { headers, operation, response } = vector;
  const scope = { signDate: headers['x-ots-signdate'], region: headers['x-ots-signregion'] };
  const signer = new Signer(vector.accessKeySecret, vector.version === 4 ? scope : undefined);

  it('signs the request as the official SDKs do', () => {
    expect(contentMd5(fromHex(vector.bodyHex))).toBe(headers['x-ots-contentmd5']);
    expect(SIGNATURE_HEADERS[signer.version]).toBe(vector.signatureHeader);
    expect(signer.signRequest(operation, headers)).toBe(vector.signature);
  });

  it('ignores the order of headers, spaces around values, foreign headers and the signature itself', () => {
    const reordered = Object.entries(headers)
      .reverse()
      .map(([name, value]) => [name, ` ${value} `]);
    const received = { host: 'example', [vector.signatureHeader]: 'x', ...Object.fromEntries(reordered) };
    expect(signer.signRequest(operation, received)).toBe(vector.signature);
  });

  it('signs the answer as the official SDKs expect', () => {
    expect(signer.signResponse(operation, headers['x-ots-accesskeyid'], response.headers)).toBe(response.authorization);
  });
});
