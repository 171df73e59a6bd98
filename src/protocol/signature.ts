import { createHmac, createSecretKey, hash, type KeyObject } from 'node:crypto';

/** Headers by lower-case name. */
export type HeaderValues = Readonly<Record<string, string | string[] | undefined>>;

export const SIGNATURE_HEADERS = { 2: 'x-ots-signature', 4: 'x-ots-signaturev4' } as const;

export function contentMd5(body: Uint8Array): string {
  return hash('md5', body, 'base64');
}

/** Signs requests and answers for one secret: V2, or V4 when given the day (`yyyyMMdd`) and region. */
export class Signer {
  readonly version: 2 | 4;
  private readonly key: KeyObject;

  constructor(secret: string, scope?: { signDate: string; region: string }) {
    this.version = scope ? 4 : 2;
    this.key = createSecretKey(scope ? deriveV4Key(secret, scope.signDate, scope.region) : secret, 'utf8');
  }

  /** The value of the request's signature header. */
  signRequest(operation: string, headers: HeaderValues): string {
    const text = `/${operation}\nPOST\n\n${requestHeaders.of(headers)}`;
    return this.version === 4 ? this.hmac('sha256', `${text}ots`) : this.hmac('sha1', text);
  }

  /** The value of the answer's Authorization header. The hash is SHA-1 under V4 too. */
  signResponse(operation: string, accessKeyId: string, headers: HeaderValues): string {
    return `OTS ${accessKeyId}:${this.hmac('sha1', `${responseHeaders.of(headers)}/${operation}`)}`;
  }

  private hmac(algorithm: 'sha1' | 'sha256', text: string): string {
    return createHmac(algorithm, this.key).update(text).digest('base64');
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
