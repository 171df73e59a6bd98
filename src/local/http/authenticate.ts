import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { API_VERSION } from '../../protocol/messages.js';
import { SIGNATURE_HEADERS, Signer } from '../../protocol/signature.js';
import { invalid, ServiceError } from '../errors.js';

export interface AccessKey {
  accessKeyId: string;
  accessKeySecret: string;
}

/** Everyone knows this key, so the server accepts it only when listening on a loopback address. */
export const DEFAULT_ACCESS_KEY: AccessKey = { accessKeyId: 'local', accessKeySecret: 'local' };

const MAX_CLOCK_SKEW_MS = 15 * 60 * 1000;
const DATE = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$/;

export function hasDefaultSecret({ accessKeySecret }: AccessKey): boolean {
  return accessKeySecret === DEFAULT_ACCESS_KEY.accessKeySecret;
}

/** Uses a V4 signature if the request has a V4 header, and V2 otherwise. The same signer signs the response. */
export function signerFor(headers: IncomingHttpHeaders, { accessKeySecret }: AccessKey): Signer {
  if (headers[SIGNATURE_HEADERS[4]] === undefined) return new Signer(accessKeySecret);
  const scope = { signDate: required(headers, 'x-ots-signdate'), region: required(headers, 'x-ots-signregion') };
  return new Signer(accessKeySecret, scope);
}

/** Uses only the headers, so that the body of an unauthenticated request is never held in memory. */
export function authenticate(operation: string, headers: IncomingHttpHeaders, signer: Signer, key: AccessKey): void {
  // A web page can reach a loopback address through DNS rebinding, and its author knows the default key.
  if (headers.origin !== undefined && hasDefaultSecret(key)) {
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
