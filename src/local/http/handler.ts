import { randomUUID } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { deflateSync } from 'node:zlib';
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
import type { Call } from '../call.js';
import { invalid, ServiceError, unsupported } from '../errors.js';
import { OPERATIONS } from '../operations/by-name.js';
import { RegexBudget, type RegexSandbox } from '../rows/regex-budget.js';
import type { Database } from '../storage/database.js';
import { type AccessKey, authenticate, signerFor } from './authenticate.js';
import { readBody } from './body.js';

/** One answered request, in wire messages. `response` is absent if the request was refused. */
export type LocalCall = {
  [O in Operation]: { operation: O; request: RequestOf<O>; response?: ResponseOf<O>; scannedRows: number };
}[Operation];

export interface Service {
  database: Database;
  accessKey: AccessKey;
  awkward: Awkward | undefined;
  regexSandbox: RegexSandbox;
  onCall: ((call: LocalCall) => void) | undefined;
}

interface HttpAnswer {
  status: number;
  body: Buffer;
  /** Gives the Authorization header. Absent if the caller has not shown that it holds the key. */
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
  const request = decodeRequest(operation, body);
  const { database, awkward, onCall } = service;
  const call: Call = {
    database,
    awkward,
    regexBudget: new RegexBudget(service.regexSandbox),
    transaction: undefined,
    scannedRows: 0,
  };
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

function decodeRequest<O extends Operation>(operation: O, body: Buffer): RequestOf<O> {
  try {
    return decodeMessage(`${operation}Request`, body);
  } catch {
    throw invalid('Parse PBMessage from RawString failed.');
  }
}

function asServiceError(error: unknown): ServiceError {
  if (error instanceof ServiceError) return error;
  if (error instanceof ProtocolError) return invalid(`Cell data broken, ${error.message}`);
  // The caller runs this server, so the cause, such as a full disk, is theirs to see.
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
