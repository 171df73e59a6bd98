import type { IncomingMessage } from 'node:http';
import { inflateSync } from 'node:zlib';
import { contentMd5 } from '../../protocol/signature.js';
import { invalid, ServiceError } from '../errors.js';
import { authFailed, required } from './authenticate.js';

const MAX_BODY_BYTES = 5 * 1024 * 1024;

/** The request's message: checked against its MD5, and inflated if it came compressed. */
export async function readBody(request: IncomingMessage): Promise<Buffer> {
  const { headers } = request;
  const body = await receive(request);
  if (contentMd5(body) !== headers['x-ots-contentmd5']) {
    throw authFailed('Mismatch between MD5 value of request body and x-ots-contentmd5 in header.');
  }
  const compression = headers['x-ots-request-compress-type'];
  if (compression === undefined || body.length === 0) return body;
  if (compression !== 'deflate') throw invalid(`Unsupported compress type: ${compression}. Use deflate.`);
  const size = Number(required(headers, 'x-ots-request-compress-size'));
  if (size > MAX_BODY_BYTES) throw tooLarge();
  const inflated = inflate(body, size);
  if (inflated?.length !== size) throw invalid('The body does not inflate to x-ots-request-compress-size bytes.');
  return inflated;
}

function receive(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // Past the limit the rest is read and dropped, so that the sender gets the refusal and not a reset.
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else reject(tooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', reject);
  });
}

function inflate(body: Buffer, size: number): Buffer | undefined {
  try {
    return inflateSync(body, { maxOutputLength: size || 1 });
  } catch {
    return undefined;
  }
}

function tooLarge(): ServiceError {
  return new ServiceError('OTSRequestBodyTooLarge', 'The size of POST data is too large.');
}
