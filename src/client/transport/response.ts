import { type ConsumedCapacity, decodeMessage, type Operation, type ResponseOf } from '../../protocol/messages.js';
import type { Signer } from '../../protocol/signature.js';
import { ProtocolError } from '../../protocol/values.js';
import { TablestoreError } from './errors.js';
import type { HttpResponse } from './exchange.js';

/** A response message, with the id that the service gave its request. */
export type Received<O extends Operation> = ResponseOf<O> & { requestId: string | undefined };

export function requestIdOf(answer: HttpResponse): string | undefined {
  return answer.headers['x-ots-requestid']?.toString();
}

/** Checks an answer's MD5 and signature and decodes it, or throws what the service or a proxy reported. */
export function openResponse<O extends Operation>(
  operation: O,
  answer: HttpResponse,
  signer: Signer,
  accessKeyId: string,
): ResponseOf<O> {
  const { status, headers, body } = answer;
  const failure = (code: string, message: string, cause?: unknown): TablestoreError =>
    new TablestoreError(code, message, { operation, status, requestId: requestIdOf(answer), cause });

  // Proxies answer without a request id, and the service leaves some errors unsigned.
  const isFromService = headers['x-ots-requestid'] !== undefined;
  if (status !== 200 && !isFromService) {
    throw failure('HttpError', `HTTP ${status} came from something other than Tablestore.`);
  }
  if (!isFromService) throw failure('InvalidResponse', 'The answer came from something other than Tablestore.');
  const md5 = headers['x-ots-contentmd5'];
  if ((status === 200 || md5 !== undefined) && md5 !== answer.md5) {
    throw failure('InvalidResponse', 'The answer does not match its MD5.');
  }
  if (status === 200 && headers.authorization !== signer.signResponse(operation, accessKeyId, headers)) {
    throw failure('InvalidResponse', "The answer's signature is wrong.");
  }
  try {
    if (status === 200) return decodeMessage(`${operation}Response`, body) as ResponseOf<O>;
    const { code, message = code } = decodeMessage('Error', body);
    throw failure(code, message);
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    throw failure(status === 200 ? 'InvalidResponse' : 'HttpError', `HTTP ${status} had an unreadable body.`, error);
  }
}

interface CapacityReport {
  consumed?: ConsumedCapacity;
  /** What a search took of its index's reserved rate. */
  reservedConsumed?: ConsumedCapacity;
  isOk?: boolean;
  tables?: readonly { rows?: readonly CapacityReport[] }[];
}

/** Whether a response is that of a batch in which no row succeeded. */
export function failedEveryRow(response: object): boolean {
  return (response as CapacityReport).tables?.every(({ rows = [] }) => rows.every((row) => !row.isOk)) ?? false;
}

/** The capacity units that a response, or a row of a batch, reports. With `onlyWrite`, read units are left out. */
export function capacityUnitsOf(response: object, onlyWrite = false): number {
  const { consumed, reservedConsumed, tables } = response as CapacityReport;
  let units = (onlyWrite ? 0 : (consumed?.capacityUnit.read ?? 0)) + (consumed?.capacityUnit.write ?? 0);
  if (reservedConsumed && !onlyWrite) units += reservedConsumed.capacityUnit.read ?? 0;
  if (tables) for (const { rows = [] } of tables) for (const row of rows) units += capacityUnitsOf(row, onlyWrite);
  return units;
}

/** An empty token or continuation means none. */
export const unlessEmpty = (bytes: Buffer | undefined): Buffer | undefined => (bytes?.length ? bytes : undefined);
