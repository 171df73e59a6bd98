import { withTimeout } from '../../client/transport/retry.js';
import { ConfigError } from '../../config/error.js';
import type { Settings } from '../../config/settings.js';
import type { Claims } from '../../data/authorize.js';
import type { MaybePromise } from '../../data/maybe-promise.js';
import { GatewayError } from '../../errors.js';
import type { Logger } from '../telemetry/logger.js';
import { logException } from '../telemetry/logger.js';
import type { HttpRequest } from './request.js';

/** Gives the caller's claims, or nothing for a caller who is not signed in. */
export type Authenticate = (request: Request) => MaybePromise<Claims | null | undefined>;

/** Finds who sent a request. Throws UNAUTHENTICATED for a token that is not valid. */
export type Identify = (request: HttpRequest) => MaybePromise<Claims | undefined>;

/** The JWT header of the tokens that `dev` makes. It tells a token of an earlier run from the issuer's tokens. */
export const DEV_TOKEN_HEADER = { alg: 'HS256', kid: 'dev-run' };
const DEV_TOKEN_START = `Bearer ${Buffer.from(JSON.stringify(DEV_TOKEN_HEADER)).toString('base64url')}.`;

export interface CallerSources {
  readonly authenticate: Authenticate | undefined;
  /** The claims of the Authorization headers that `dev` made. */
  readonly devTokens: ReadonlyMap<string, Claims> | undefined;
  readonly logger: Logger;
}

/** Returns undefined if the config has no way to authenticate callers. */
export async function identifierOf(settings: Settings, sources: CallerSources): Promise<Identify | undefined> {
  const { auth } = settings;
  const { authenticate, devTokens } = sources;
  if ((auth === 'custom') !== (authenticate !== undefined)) {
    throw new ConfigError(
      authenticate
        ? '"authenticate" needs "auth: custom" in the config. Add that, or remove the function.'
        : '"auth: custom" needs a function "authenticate". Export it from the module, or pass it to createGateway.',
    );
  }
  const identify = authenticate
    ? identifyByFunction(authenticate, settings.limits.timeoutMs, sources.logger)
    : await identifyByToken(settings, sources);
  if (!identify) return undefined;
  const headers = authenticate ? 'authorization, cookie' : 'authorization';
  return (request) => {
    if (request.method !== 'POST') request.variesByCaller = headers;
    return devTokens?.get(request.header('authorization') ?? '') ?? identify(request);
  };
}

async function identifyByToken(
  { auth }: Settings,
  { devTokens, logger }: CallerSources,
): Promise<Identify | undefined> {
  if (typeof auth !== 'object') return undefined;
  const { TokenVerifier, unauthenticated } = await import('./auth.js');
  const { secretEnv } = auth.jwt;
  // The tokens that `dev` makes need no issuer, so `dev` also starts without the issuer's secret.
  const hasIssuer = !devTokens || secretEnv === undefined || !!process.env[secretEnv];
  const verifier = hasIssuer ? new TokenVerifier(auth.jwt, logger) : undefined;
  return (request) => {
    const header = request.header('authorization');
    if (header && (!verifier || (devTokens && header.startsWith(DEV_TOKEN_START))))
      throw unauthenticated('this run of "dev" did not sign it');
    return header ? verifier?.verify(header) : undefined;
  };
}

function identifyByFunction(authenticate: Authenticate, timeoutMs: number, logger: Logger): Identify {
  const tooSlow = (): Promise<never> =>
    Promise.reject(new Error('The function did not return within limits.timeoutMs.'));
  return async (request) => {
    try {
      const claims = await withTimeout(authenticate(request.toRequest()), timeoutMs, tooSlow);
      // An empty list of database results, or an error that was returned instead of thrown, must not count as claims.
      const isNoClaims = Array.isArray(claims) || claims instanceof Error || claims instanceof Response;
      if (claims && (typeof claims !== 'object' || isNoClaims))
        throw new Error('The function must return an object of claims, or nothing.');
      return claims || undefined;
    } catch (error) {
      logException(logger, error, 'The function "authenticate" failed');
      // A 401 here would make clients sign their users out over an outage.
      throw new GatewayError('UPSTREAM_UNAVAILABLE', 'The caller could not be identified. Try again shortly.');
    }
  };
}
