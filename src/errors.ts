export type ErrorCode =
  | 'BAD_USER_INPUT'
  | 'BAD_CURSOR'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'LIMIT_EXCEEDED'
  | 'BUDGET_EXHAUSTED'
  | 'COLUMN_TYPE_MISMATCH'
  | 'ALREADY_EXISTS'
  | 'NOT_FOUND'
  | 'CONDITION_FAILED'
  | 'OUTCOME_UNKNOWN'
  | 'FAILED_AFTER_WRITE'
  | 'UPSTREAM_THROTTLED'
  | 'UPSTREAM_UNAVAILABLE'
  | 'UPSTREAM_ERROR';

/** An error whose message and extensions are safe to show to the caller. Its cause goes only to the log. */
export class GatewayError extends Error {
  override readonly name: string = 'GatewayError';
  readonly extensions: { readonly code: ErrorCode; readonly [detail: string]: unknown };

  constructor(code: ErrorCode, message: string, details?: Record<string, unknown>, cause?: unknown) {
    super(message, { cause });
    this.extensions = { code, ...details };
  }
}

export function badInput(message: string): GatewayError {
  return new GatewayError('BAD_USER_INPUT', message);
}

/** `what` completes "… is over the limit", and `setting` is the name under `limits` in the config. */
export function limitExceeded(what: string, setting: string, max: number, details?: object): GatewayError {
  const message = `${what} is over the limit of ${max} (limits.${setting}).`;
  return new GatewayError('LIMIT_EXCEEDED', message, { limit: setting, max, ...details });
}

/** `what` completes the sentence "The request's read budget ran out before …". `narrowedBy` names an argument. */
export function budgetExhausted(what: string, narrowedBy = 'key'): GatewayError {
  return new GatewayError(
    'BUDGET_EXHAUSTED',
    `The request's read budget (limits.capacityUnits, limits.timeoutMs) ran out before ${what}. ` +
      `Ask for less in one request, or narrow it with "${narrowedBy}".`,
  );
}

export const isBudgetExhausted = (error: unknown): error is GatewayError =>
  error instanceof GatewayError && error.extensions.code === 'BUDGET_EXHAUSTED';

export function forbidden(message: string): GatewayError {
  return new GatewayError('FORBIDDEN', message);
}
