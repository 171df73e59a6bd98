import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

// The DER tags and object ids that the smallest certificate needs (RFC 5280).
const [INTEGER, BIT_STRING, OBJECT_ID, UTF8_STRING, TIME, SEQUENCE, SET] = [2, 3, 6, 12, 23, 48, 49];
const COMMON_NAME = Buffer.from('550403', 'hex');
const ECDSA_WITH_SHA256 = Buffer.from('2a8648ce3d040302', 'hex');
const HOUR_MS = 3_600_000;

function der(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}

const time = (ms) => der(TIME, `${new Date(ms).toISOString().replace(/\D/g, '').slice(2, 14)}Z`);

/** A throwaway key and self-signed certificate for `host`, good for an hour. */
export function makeCertificate(host) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const algorithm = der(SEQUENCE, der(OBJECT_ID, ECDSA_WITH_SHA256));
  const name = der(SEQUENCE, der(SET, der(SEQUENCE, der(OBJECT_ID, COMMON_NAME), der(UTF8_STRING, host))));
  const validity = der(SEQUENCE, time(Date.now() - HOUR_MS), time(Date.now() + HOUR_MS));
  const subjectKey = publicKey.export({ type: 'spki', format: 'der' });
  const body = der(SEQUENCE, der(INTEGER, [1]), algorithm, name, validity, name, subjectKey);
  const certificate = der(SEQUENCE, body, algorithm, der(BIT_STRING, [0], sign('sha256', body, privateKey)));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: new X509Certificate(certificate).toString(),
  };
}
