import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Signer } from '../../src/protocol/signature.js';

it("signs as Node's own HMAC does, with secrets on both sides of a block's length", () => {
  const secrets = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 100, size: 'max' });
  const operations = fc.array(fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }), { minLength: 1 });
  const property = fc.property(secrets, operations, (secret, names) => {
    const signer = new Signer(secret);
    for (const name of names) {
      const expected = createHmac('sha1', secret).update(`/${name}\nPOST\n\n`).digest('base64');
      expect(signer.signRequest(name, {})).toBe(expected);
    }
  });
  fc.assert(property, { seed: 1 });
});
