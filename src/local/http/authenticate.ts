import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { API_VERSION } from '../../protocol/messages.js';
import { SIGNATURE_HEADERS, Signer } from '../../protocol/signature.js';
import { invalid, ServiceError } from '../errors.js';

export interface AccessKey {
  accessKeyId: string;
  accessKeySecret: string;
}

/** Known to everyone, and so fit for loopback only. */
export const DEFAULT_ACCESS_KEY: AccessKey = { accessKeyId: 'local', accessKeySecret: 'local' };

const MAX_CLOCK_SKEW_MS = 15 * 60 * 1000;
const DATE = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$/;

export function isPublicKnowledge({ accessKeySecret }: AccessKey): boolean {
  return accessKeySecret === DEFAULT_ACCESS_KEY.accessKeySecret;
}

/** V4 if the request asks for it, and V2 otherwise. The same signer signs the answer. */
export function signerFor(headers: IncomingHttpHeaders, { accessKeySecret }: AccessKey): Signer {
  if (headers[SIGNATURE_HEADERS[4]] === undefined) return new Signer(accessKeySecret);
  const scope = { signDate: required(headers, 'x-ots-signdate'), region: required(headers, 'x-ots-signregion') };
  return new Signer(accessKeySecret, scope);
}

/** Checks all that the headers alone can show, so that a stranger's body is never held in memory. */
export function authenticate(operation: string, headers: IncomingHttpHeaders, signer: Signer, key: AccessKey): void {
  // A web page can reach loopback by rebinding its host name, and it too knows the default key.
  if (headers.origin !== undefined && isPublicKnowledge(key)) {
    throw authFailed('Calls from web pages need a local Tablestore with an AccessKey of its own.');
  }
  const date = required(headers, 'x-ots-date');
  const version = required(headers, 'x-ots-apiversion');
  const signature = required(headers, SIGNATURE_HEADERS[signer.version]);
  required(headers, 'x-ots-instancename');
  required(headers, 'x-ots-contentmd5');
  if (version !== API_VERSION) throw invalid(`Unsupported API version: ${version}. Use ${API_VERSION}.`);
  const sentAt = DATE.test(date) ? Date.parse(date) : Number.NaN;
  if (Number.isNaN(sentAt)) throw invalid(`Invalid date format: ${date}.`);
  if (required(headers, 'x-ots-accesskeyid') !== key.accessKeyId) throw authFailed('The AccessKeyID does not exist.');
  const expected = signer.signRequest(operation, headers);
  if (!timingSafeEqual(hash('sha1', signature, 'buffer'), hash('sha1', expected, 'buffer'))) {
    throw authFailed('Signature mismatch.');
  }
  if (Math.abs(Date.now() - sentAt) > MAX_CLOCK_SKEW_MS) {
    throw authFailed(`Mismatch between system time and x-ots-date: ${date}.`);
  }
}

export function authFailed(message: string): ServiceError {
  return new ServiceError('OTSAuthFailed', message);
}

export function required(headers: IncomingHttpHeaders, name: string): string {
  const value = headers[name];
  if (!value) throw invalid(`Missing header: ${name}.`);
  return String(value);
}
