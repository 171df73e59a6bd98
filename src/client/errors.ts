/** Codes for failures that the service did not name itself. Its own all start with `OTS`. */
export type ClientErrorCode = 'NetworkError' | 'Timeout' | 'InvalidResponse' | 'HttpError' | 'CredentialsError';

export interface TablestoreErrorDetails {
  operation: string;
  status?: number;
  requestId?: string;
  cause?: unknown;
}

const THROTTLING_CODES = new Set([
  'OTSNotEnoughCapacityUnit',
  'OTSCapacityUnitExhausted',
  'OTSOperationThrottled',
  'OTSServerBusy',
  'OTSStorageServerBusy',
]);
const NOT_APPLIED_CODES = new Set(['OTSRowOperationConflict', 'OTSTableNotReady', 'OTSPartitionUnavailable']);
const UNKNOWN_OUTCOME_CODES = new Set([
  'OTSTimeout',
  'OTSRequestTimeout',
  'OTSInternalServerError',
  'OTSServerUnavailable',
  'Timeout',
  'InvalidResponse',
]);
// A wrong host name or certificate is still wrong on the next try.
const LASTING_NETWORK_FAULT = /^ENOTFOUND$|CERT|^ERR_SSL|^ERR_TLS|^UNABLE_TO_|^UND_ERR_(INVALID_ARG|CLOSED|DESTROYED)$/;

/** Any failed call. Branch on `code`: the status and the message do not tell failures apart. */
export class TablestoreError extends Error {
  override readonly name: string = 'TablestoreError';
  readonly operation: string;
  readonly status: number | undefined;
  /** The service's id of the request, for its support. */
  readonly requestId: string | undefined;

  constructor(
    readonly code: `OTS${string}` | ClientErrorCode | (string & {}),
    message: string,
    details: TablestoreErrorDetails,
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.operation = details.operation;
    this.status = details.status;
    this.requestId = details.requestId;
  }

  /** Past the service's ten table operations a second. */
  get tableOperationsThrottled(): boolean {
    return this.code === 'OTSQuotaExhausted' && this.message.startsWith('Too frequent table operations');
  }

  /** The service asked for less load. */
  get throttled(): boolean {
    return THROTTLING_CODES.has(this.code) || this.tableOperationsThrottled || this.status === 429;
  }

  /** The call was turned away for now and changed nothing, so even a write can be sent again. */
  get safeToRepeat(): boolean {
    return this.throttled || NOT_APPLIED_CODES.has(this.code);
  }

  /** Another try may succeed. Unless `safeToRepeat`, a write may already have been applied. */
  get transient(): boolean {
    if (this.code === 'NetworkError') return !LASTING_NETWORK_FAULT.test(this.systemCode ?? '');
    return this.safeToRepeat || UNKNOWN_OUTCOME_CODES.has(this.code) || (this.status ?? 0) >= 500;
  }

  /** For a NetworkError, the system's own code, such as ECONNREFUSED. */
  get systemCode(): string | undefined {
    return (this.cause as NodeJS.ErrnoException | undefined)?.code;
  }
}
