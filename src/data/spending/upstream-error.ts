import { TablestoreError } from '../../client/errors.js';
import { type ErrorCode, GatewayError } from '../../errors.js';
import { ProtocolError } from '../../protocol/values.js';

/** Restates a client failure without the service's own text, which can name the endpoint, the account or a key. */
export function upstreamError(error: unknown, call: 'read' | 'write' = 'read'): unknown {
  if (error instanceof ProtocolError) {
    return new GatewayError('UPSTREAM_ERROR', "Tablestore's answer could not be read.", undefined, error);
  }
  if (!(error instanceof TablestoreError)) return error;
  const details = error.requestId === undefined ? undefined : { requestId: error.requestId };
  const restate = (code: ErrorCode, text: string): GatewayError =>
    new GatewayError(code, text.replace('%s', /^\w{1,64}$/.test(error.code) ? error.code : 'unknown'), details, error);
  if (error.throttled)
    return restate('UPSTREAM_THROTTLED', `Tablestore is throttling ${call}s (%s). Try again shortly.`);
  if (error.transient || error.code === 'NetworkError' || error.code === 'CredentialsError') {
    return restate('UPSTREAM_UNAVAILABLE', 'Tablestore is not available (%s). Try again shortly.');
  }
  return restate('UPSTREAM_ERROR', `Tablestore refused the ${call} (%s). The gateway's log has the details.`);
}
