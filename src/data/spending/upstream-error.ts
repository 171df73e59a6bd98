import { TablestoreError } from '../../client/transport/errors.js';
import { type ErrorCode, GatewayError } from '../../errors.js';
import { ProtocolError } from '../../protocol/values.js';

/** Restates a failed call without the service's own message, which can name the endpoint, the account or a key. */
export function upstreamError(error: unknown, call: 'read' | 'write' = 'read'): unknown {
  if (error instanceof ProtocolError) {
    return new GatewayError('UPSTREAM_ERROR', "Tablestore's answer could not be read.", undefined, error);
  }
  if (!(error instanceof TablestoreError)) return error;
  const details = error.requestId === undefined ? undefined : { requestId: error.requestId };
  const cause = /^\w{1,64}$/.test(error.code) ? error.code : 'unknown';
  const restate = (code: ErrorCode, message: string): GatewayError => new GatewayError(code, message, details, error);
  if (error.throttled)
    return restate('UPSTREAM_THROTTLED', `Tablestore is throttling ${call}s (${cause}). Try again shortly.`);
  if (error.transient || error.code === 'NetworkError' || error.code === 'CredentialsError') {
    return restate('UPSTREAM_UNAVAILABLE', `Tablestore is not available (${cause}). Try again shortly.`);
  }
  return restate('UPSTREAM_ERROR', `Tablestore refused the ${call} (${cause}). The gateway's log has the details.`);
}
