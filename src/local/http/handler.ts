import { randomUUID } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { deflateSync, inflateSync } from 'node:zlib';
import {
  decodeMessage,
  encodeMessage,
  type Operation,
  type RequestOf,
  type ResponseOf,
} from '../../protocol/messages.js';
import { contentMd5 } from '../../protocol/signature.js';
import { ProtocolError } from '../../protocol/values.js';
import type { Awkward } from '../awkward.js';
import type { Call, Database, Operations } from '../database/database.js';
import { invalid, parseOrRefuse, ServiceError, unsupported } from '../errors.js';
import { getRange } from '../operations/get-range.js';
import { INDEX_OPERATIONS } from '../operations/indexes.js';
import { ROW_OPERATIONS } from '../operations/rows.js';
import { SEARCH_OPERATIONS } from '../operations/search.js';
import { computeSplitPointsBySize } from '../operations/split-points.js';
import { STREAM_OPERATIONS } from '../operations/streams.js';
import { TABLE_OPERATIONS } from '../operations/tables.js';
import { TRANSACTION_OPERATIONS } from '../operations/transactions.js';
import { RegexBudget } from '../rows/row-filter.js';
import { type AccessKey, authenticate, authFailed, required, signerFor } from './authenticate.js';

const MAX_BODY_BYTES = 5 * 1024 * 1024;
const NOT_PROTOBUF = 'Parse PBMessage from RawString failed.';
const WRONG_SIZE = 'The body does not inflate to x-ots-request-compress-size bytes.';

const OPERATIONS: Operations = {
  ...TABLE_OPERATIONS,
  ...INDEX_OPERATIONS,
  ...ROW_OPERATIONS,
  ...TRANSACTION_OPERATIONS,
  ...STREAM_OPERATIONS,
  ...SEARCH_OPERATIONS,
  ComputeSplitPointsBySize: computeSplitPointsBySize,
  GetRange: getRange,
};

/** One request and its response, as protocol messages. `response` is absent if the request was refused. */
export type LocalCall = {
  [O in Operation]: { operation: O; request: RequestOf<O>; response?: ResponseOf<O>; scannedRows: number };
}[Operation];

export interface Service {
  database: Database;
  accessKey: AccessKey;
  awkward: Awkward | undefined;
  onCall: ((call: LocalCall) => void) | undefined;
}

interface HttpAnswer {
  status: number;
  body: Buffer;
  /** Returns the Authorization header. Absent if the request was not authenticated. */
  sign?: (headers: Record<string, string>) => string;
}

export function createHandler(service: Service): RequestListener {
  return async (request, response) => send(await answer(request, service), request, response);
}

async function answer(request: IncomingMessage, service: Service): Promise<HttpAnswer> {
  const { accessKey } = service;
  const operation = (request.url ?? '').slice(1);
  let sign: HttpAnswer['sign'];
  try {
    if (request.method !== 'POST') {
      throw new ServiceError('OTSMethodNotAllowed', 'Only POST method for requests is supported.');
    }
    const signer = signerFor(request.headers, accessKey);
    authenticate(operation, request.headers, signer, accessKey);
    sign = (headers) => signer.signResponse(operation, accessKey.accessKeyId, headers);
    const body = await readBody(request);
    if (!Object.hasOwn(OPERATIONS, operation)) throw unsupported(`operation: ${operation}`);
    return { status: 200, body: await perform(operation as Operation, body, service), sign };
  } catch (cause) {
    const error = asServiceError(cause);
    const body = encodeMessage('Error', error.toWire());
    return { status: error.status, body, sign: error.code === 'OTSAuthFailed' ? undefined : sign };
  }
}

async function perform<O extends Operation>(operation: O, body: Buffer, service: Service): Promise<Buffer> {
  const request = parseOrRefuse(() => decodeMessage(`${operation}Request`, body), NOT_PROTOBUF);
  const { database, awkward, onCall } = service;
  const call: Call = { database, awkward, regexBudget: new RegexBudget(), scannedRows: 0 };
  let response: ResponseOf<O> | undefined;
  try {
    const { transactionId } = request as { transactionId?: string };
    response = await (transactionId === undefined
      ? OPERATIONS[operation](request, call)
      : database.transactions.use(transactionId, (transaction) => {
          call.transaction = transaction;
          return OPERATIONS[operation](request, call);
        }));
    return encodeMessage(`${operation}Response`, response);
  } finally {
    // The compiler cannot tie the three fields to one member of the union.
    onCall?.({ operation, request, response, scannedRows: call.scannedRows } as LocalCall);
  }
}

function asServiceError(error: unknown): ServiceError {
  if (error instanceof ServiceError) return error;
  if (error instanceof ProtocolError) return invalid(`Cell data broken, ${error.message}`);
  // The developer who gets this error also runs the server, so the message includes the cause, such as a full disk.
  return new ServiceError('OTSInternalServerError', `Internal server error. ${error}`);
}

function send({ status, body, sign }: HttpAnswer, request: IncomingMessage, response: ServerResponse): void {
  const headers: Record<string, string> = {
    'x-ots-requestid': randomUUID(),
    'x-ots-date': new Date().toISOString().replace('Z', '000Z'),
    'x-ots-contenttype': 'protocol buffer',
  };
  const compresses = request.headers['x-ots-response-compress-type'] === 'deflate' && body.length > 0;
  if (compresses) {
    headers['x-ots-response-compress-type'] = 'deflate';
    headers['x-ots-response-compress-size'] = String(body.length);
  }
  const sent = compresses ? deflateSync(body) : body;
  headers['x-ots-contentmd5'] = contentMd5(sent);
  if (sign) headers.Authorization = sign(headers);
  headers['Content-Length'] = String(sent.length);
  response.writeHead(status, headers).end(sent);
}

/** Reads the request's body, checks its MD5, and inflates the body if it is compressed. */
async function readBody(request: IncomingMessage): Promise<Buffer> {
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
  const inflated = parseOrRefuse(() => inflateSync(body, { maxOutputLength: size || 1 }), WRONG_SIZE);
  if (inflated.length !== size) throw invalid(WRONG_SIZE);
  return inflated;
}

function receive(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // Past the limit, the rest of the body is read and dropped, so that the client gets the error and not a connection
    // reset.
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else reject(tooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', reject);
  });
}

function tooLarge(): ServiceError {
  return new ServiceError('OTSRequestBodyTooLarge', 'The size of POST data is too large.');
}
