import { createHmac, hash } from 'node:crypto';

/** Headers by lower-case name. */
export type HeaderValues = Readonly<Record<string, string | string[] | undefined>>;

export const SIGNATURE_HEADERS = { 2: 'x-ots-signature', 4: 'x-ots-signaturev4' } as const;

export function contentMd5(body: Uint8Array): string {
  return hash('md5', body, 'base64');
}

/** Signs requests and answers for one secret: V2, or V4 when given the day (`yyyyMMdd`) and region. */
export class Signer {
  readonly version: 2 | 4;
  private readonly sha1: Hmac;
  private readonly sha256: Hmac;

  constructor(secret: string, scope?: { signDate: string; region: string }) {
    this.version = scope ? 4 : 2;
    const key = Buffer.from(scope ? deriveV4Key(secret, scope.signDate, scope.region) : secret);
    this.sha1 = new Hmac('sha1', key);
    this.sha256 = new Hmac('sha256', key);
  }

  /** The value of the request's signature header. */
  signRequest(operation: string, headers: HeaderValues): string {
    const text = `/${operation}\nPOST\n\n${requestHeaders.of(headers)}`;
    return this.version === 4 ? this.sha256.of(`${text}ots`) : this.sha1.of(text);
  }

  /** The value of the answer's Authorization header. The hash is SHA-1 under V4 too. */
  signResponse(operation: string, accessKeyId: string, headers: HeaderValues): string {
    return `OTS ${accessKeyId}:${this.sha1.of(`${responseHeaders.of(headers)}/${operation}`)}`;
  }
}

const HMAC_BLOCK_BYTES = 64;

/**
 * HMAC (RFC 2104) in base64, with the key's two padded blocks prepared once. `createHmac` prepares them for each text,
 * in a native object, which takes twice as long as the hashing does.
 */
class Hmac {
  /** Each holds a padded key, followed by room for what is hashed after it. */
  private inner: Buffer;
  private readonly outer: Buffer;

  constructor(
    private readonly algorithm: 'sha1' | 'sha256',
    key: Buffer,
  ) {
    const digest = hash(algorithm, key, 'buffer');
    const block = Buffer.concat([key.length > HMAC_BLOCK_BYTES ? digest : key], HMAC_BLOCK_BYTES);
    this.inner = Buffer.from(block.map((byte) => byte ^ 0x36));
    this.outer = Buffer.concat([block.map((byte) => byte ^ 0x5c)], HMAC_BLOCK_BYTES + digest.length);
  }

  of(text: string): string {
    const mostBytes = HMAC_BLOCK_BYTES + 3 * text.length;
    if (mostBytes > this.inner.length) this.inner = Buffer.concat([this.inner], mostBytes);
    const message = this.inner.subarray(0, HMAC_BLOCK_BYTES + this.inner.write(text, HMAC_BLOCK_BYTES));
    this.outer.write(hash(this.algorithm, message, 'binary'), HMAC_BLOCK_BYTES, 'binary');
    return hash(this.algorithm, this.outer, 'base64');
  }
}

// The key is the base64 text itself, not the decoded bytes.
function deriveV4Key(secret: string, signDate: string, region: string): string {
  let key: Buffer = Buffer.from(`aliyun_v4${secret}`);
  for (const step of [signDate, region, 'ots', 'aliyun_v4_request']) {
    key = createHmac('sha256', key).update(step).digest();
  }
  return key.toString('base64');
}

/** Writes the signed headers in order. One peer sends the same names each time, so they are sorted once. */
class CanonicalHeaders {
  private given: readonly string[] = [];
  private signed: readonly string[] = [];

  of(headers: HeaderValues): string {
    const names = Object.keys(headers);
    if (names.length !== this.given.length || names.some((name, index) => name !== this.given[index])) {
      this.given = names;
      this.signed = names.filter(isSigned).sort();
    }
    let text = '';
    for (const name of this.signed) text += `${name}:${String(headers[name]).trim()}\n`;
    return text;
  }
}

const requestHeaders = new CanonicalHeaders();
const responseHeaders = new CanonicalHeaders();

function isSigned(name: string): boolean {
  return name.startsWith('x-ots-') && name !== SIGNATURE_HEADERS[2] && name !== SIGNATURE_HEADERS[4];
}
