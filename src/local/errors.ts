import type { WireError } from '../protocol/messages.js';

const STATUSES = {
  OTSParameterInvalid: 400,
  OTSInvalidPK: 400,
  OTSDataOutOfRange: 400,
  OTSOutOfTransactionDataSizeLimit: 400,
  OTSAuthFailed: 403,
  OTSConditionCheckFail: 403,
  OTSQuotaExhausted: 403,
  OTSObjectNotExist: 404,
  OTSTableNotReady: 404,
  OTSSessionNotExist: 404,
  OTSTrimmedDataAccess: 404,
  OTSMethodNotAllowed: 405,
  OTSObjectAlreadyExist: 409,
  OTSRowOperationConflict: 409,
  OTSSessionBusy: 409,
  OTSRequestBodyTooLarge: 413,
  OTSInternalServerError: 500,
  OTSPartitionUnavailable: 503,
} as const;

/** An error that is sent to the client. Where the service's wording is known, the message copies it, typos included. */
export class ServiceError extends Error {
  override readonly name: string = 'ServiceError';
  readonly status: number;

  constructor(
    readonly code: keyof typeof STATUSES,
    message: string,
  ) {
    super(message);
    this.status = STATUSES[code];
  }

  toWire(): WireError {
    return { code: this.code, message: this.message };
  }
}

export function invalid(message: string): ServiceError {
  return new ServiceError('OTSParameterInvalid', message);
}

/** The error for a feature of the service that the local Tablestore lacks. `what` completes "Unsupported …". */
export function unsupported(what: string): ServiceError {
  return invalid(
    `Unsupported ${what}. The local Tablestore implements only a part of Tablestore. See docs/local.md in this package.`,
  );
}

/** Runs a parser on bytes from a request. If the parser throws, the request is refused with `message`. */
export function parseOrRefuse<Result>(parse: () => Result, message: string): Result {
  try {
    return parse();
  } catch {
    throw invalid(message);
  }
}
