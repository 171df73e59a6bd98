import { errors, type JWTPayload, type JWTVerifyGetKey, type JWTVerifyOptions, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { SettingsError } from '../../client/transport/options.js';
import type { JwtSettings } from '../../config/settings.js';
import { HMAC_ALGORITHMS, PUBLIC_KEY_ALGORITHMS } from '../../config/settings.js';
import { claimOf } from '../../data/access/grants.js';
import type { Claims } from '../../data/authorize.js';
import { GatewayError } from '../../errors.js';
import type { Logger } from '../telemetry/logger.js';
import { PublishedKeys } from './published-keys.js';

const MIN_SECRET_BYTES = 32;
// The issuer's clock and ours may differ.
const CLOCK_TOLERANCE_SECONDS = 30;
// A client sends the same token many times. The short cache time limits how long a revoked signing key still works.
const VERIFIED = { tokens: 10_000, bytes: 8 * 1024 * 1024, ms: 60_000 };

/** Checks bearer tokens: signature, algorithm, issuer, audience and expiry. */
export class TokenVerifier {
  private readonly key: JWTVerifyGetKey;
  private readonly options: JWTVerifyOptions;
  private readonly audience: { readonly claim: string; readonly accepted: readonly unknown[] };
  private readonly verified = new LRUCache<string, { claims: Claims; until: number }>({
    max: VERIFIED.tokens,
    maxSize: VERIFIED.bytes,
    sizeCalculation: (_, header) => 3 * header.length,
  });

  constructor(settings: JwtSettings, logger: Logger) {
    const { issuer, audience, jwksUrl, secretEnv = '' } = settings;
    const algorithms = settings.algorithms ?? (jwksUrl ? PUBLIC_KEY_ALGORITHMS : HMAC_ALGORITHMS);
    this.audience = { claim: settings.audienceClaim ?? 'aud', accepted: [audience].flat() };
    this.options = {
      issuer,
      algorithms: [...algorithms],
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    };
    this.key = jwksUrl ? new PublishedKeys(jwksUrl, logger).keyFor : this.secretKey(secretEnv);
  }

  /** `header` is the value of Authorization. Throws UNAUTHENTICATED for anything but a valid token. */
  verify(header: string): Claims | Promise<Claims> {
    const known = this.verified.get(header);
    return known && Date.now() < known.until ? known.claims : this.verifyUncached(header);
  }

  private async verifyUncached(header: string): Promise<Claims> {
    const [, token] = /^Bearer +(\S+)$/i.exec(header) ?? [];
    if (!token) throw unauthenticated('the Authorization header must be "Bearer <JWT>"');
    let claims: JWTPayload;
    try {
      claims = await this.claimsOf(token);
    } catch (error) {
      throw error instanceof GatewayError ? error : unauthenticated(explain(error));
    }
    const { claim, accepted } = this.audience;
    const audience = claimOf(claims, claim);
    if (![audience].flat().some((one) => accepted.includes(one))) {
      throw unauthenticated(`its "${claim}" claim is ${audience === undefined ? 'missing' : 'not accepted'}`);
    }
    this.verified.set(header, { claims, until: Math.min((claims.exp ?? 0) * 1000, Date.now() + VERIFIED.ms) });
    return claims;
  }

  private async claimsOf(token: string): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, this.key, this.options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // While an issuer rotates its keys, a token without a "kid" could have been signed with any of the keys.
      for await (const key of error) {
        try {
          return (await jwtVerify(token, key, this.options)).payload;
        } catch (fault) {
          if (!(fault instanceof errors.JWSSignatureVerificationFailed)) throw fault;
        }
      }
      throw error;
    }
  }

  private secretKey(variable: string): JWTVerifyGetKey {
    const secret = Buffer.from(process.env[variable] ?? '');
    if (secret.length === 0) {
      throw new SettingsError(
        `${variable} is not set. auth.jwt.secretEnv names it: set it to the secret that signs your tokens.`,
      );
    }
    if (secret.length < MIN_SECRET_BYTES) {
      throw new SettingsError(
        `${variable} is under ${MIN_SECRET_BYTES} bytes, so anyone with one token could guess it offline. ` +
          'Sign your tokens with a longer secret, such as one from "openssl rand -base64 32".',
      );
    }
    return () => secret;
  }
}

function explain(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'it has expired';
  if (error instanceof errors.JWTClaimValidationFailed) {
    return `its "${error.claim}" claim is ${error.reason === 'missing' ? 'missing' : 'not accepted'}`;
  }
  if (error instanceof errors.JOSEAlgNotAllowed) return 'its algorithm is not accepted';
  return 'it is malformed, or its signature is wrong';
}

export function unauthenticated(reason: string): GatewayError {
  return new GatewayError('UNAUTHENTICATED', `The token was refused: ${reason}.`);
}
