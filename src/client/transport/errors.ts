import type { WireError } from '../../protocol/messages.js';

/** Codes for failures that the service did not name itself. The service's own codes all start with `OTS`. */
export type ClientErrorCode =
  | 'NetworkError'
  | 'Timeout'
  | 'InvalidResponse'
  | 'PartialAnswer'
  | 'HttpError'
  | 'CredentialsError'
  | 'Cancelled'
  | 'StreamOff'
  | 'StreamReplaced'
  | 'StreamTrimmed';

export interface TablestoreErrorDetails {
  operation: string;
  status?: number;
  requestId?: string;
  cause?: unknown;
  /** False if the request never left the client. Default true. */
  sent?: boolean;
}

const THROTTLING_CODES = new Set([
  'OTSNotEnoughCapacityUnit',
  'OTSCapacityUnitExhausted',
  'OTSOperationThrottled',
  'OTSServerBusy',
  'OTSStorageServerBusy',
  'OTSFlowControl',
]);
const TRY_AGAIN_CODES = new Set([
  'OTSRowOperationConflict',
  'OTSTableNotReady',
  'OTSPartitionUnavailable',
  'OTSSessionBusy',
]);
const REFUSED_CREDENTIALS_CODES = new Set(['OTSAuthFailed', 'OTSNoPermissionAccess']);
// The rows of a batch fail without a status, so only a known code proves that a row's write was not applied.
const REJECTED_CODES = new Set([
  ...REFUSED_CREDENTIALS_CODES,
  'OTSConditionCheckFail',
  'OTSParameterInvalid',
  'OTSInvalidPK',
  'OTSObjectNotExist',
  'OTSOutOfRowSizeLimit',
  'OTSOutOfColumnCountLimit',
  'OTSRequestBodyTooLarge',
  'OTSDataOutOfRange',
  'OTSSessionNotExist',
  'OTSOutOfTransactionDataSizeLimit',
]);
const UNKNOWN_OUTCOME_CODES = new Set([
  'OTSTimeout',
  'OTSRequestTimeout',
  'OTSInternalServerError',
  'OTSServerUnavailable',
  'Timeout',
  'InvalidResponse',
  'PartialAnswer',
]);
// A wrong host name or certificate is still wrong on the next attempt.
const PERMANENT_NETWORK_ERROR =
  /^ENOTFOUND$|CERT|^ERR_SSL|^ERR_TLS|^UNABLE_TO_|^UND_ERR_(INVALID_ARG|CLOSED|DESTROYED)$/;

/** Any failed call. Branch on `code`: the status and the message do not tell failures apart. */
export class TablestoreError extends Error {
  override readonly name: string = 'TablestoreError';
  readonly operation: string;
  readonly status: number | undefined;
  /** The service's id for the request. Alibaba Cloud support asks for it. */
  readonly requestId: string | undefined;
  readonly #sent: boolean;

  constructor(
    readonly code: `OTS${string}` | ClientErrorCode | (string & {}),
    message: string,
    details: TablestoreErrorDetails,
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.operation = details.operation;
    this.status = details.status;
    this.requestId = details.requestId;
    this.#sent = details.sent ?? true;
  }

  /** The call exceeded the service's limit of ten table operations a second. */
  get tableOperationsThrottled(): boolean {
    return this.code === 'OTSQuotaExhausted' && this.message.startsWith('Too frequent table operations');
  }

  /** Something that the call names does not exist. Some reads report a missing table as an invalid parameter. */
  get notFound(): boolean {
    return (
      this.code === 'OTSObjectNotExist' ||
      (this.code === 'OTSParameterInvalid' && this.message.includes('Request table not exist'))
    );
  }

  /** The service asked for less load. */
  get throttled(): boolean {
    return THROTTLING_CODES.has(this.code) || this.tableOperationsThrottled || this.status === 429;
  }

  /** The service did not accept the credentials, or they do not permit this call. */
  get credentialsRefused(): boolean {
    return REFUSED_CREDENTIALS_CODES.has(this.code);
  }

  /** For a write: true if its outcome is unknown, false if it certainly changed nothing. */
  get mayHaveBeenApplied(): boolean {
    if (!this.#sent) return false;
    if (UNKNOWN_OUTCOME_CODES.has(this.code)) return true;
    if (this.throttled || TRY_AGAIN_CODES.has(this.code) || REJECTED_CODES.has(this.code)) return false;
    return !(this.code.startsWith('OTS') && this.status !== undefined && this.status < 500);
  }

  /** The call changed nothing and another attempt may succeed, so even a write can be sent again. */
  get safeToRepeat(): boolean {
    return this.transient && !this.mayHaveBeenApplied;
  }

  /** Another attempt may succeed. Unless `safeToRepeat`, a write may already have been applied. */
  get transient(): boolean {
    if (this.code === 'NetworkError') return !PERMANENT_NETWORK_ERROR.test(this.systemCode ?? '');
    if (this.throttled || TRY_AGAIN_CODES.has(this.code)) return true;
    return UNKNOWN_OUTCOME_CODES.has(this.code) || (this.status ?? 0) >= 500;
  }

  /** For a NetworkError, the system's own code, such as ECONNREFUSED. */
  get systemCode(): string | undefined {
    return (this.cause as NodeJS.ErrnoException | undefined)?.code;
  }
}

/** The error of one row that failed inside a successful batch call. */
export function errorOfBatchRow(error: WireError | undefined, operation: string, requestId?: string): TablestoreError {
  const { code = 'InvalidResponse', message = code } = error ?? {};
  return new TablestoreError(code, message, { operation, requestId });
}
