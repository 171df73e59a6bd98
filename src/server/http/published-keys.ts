import { setTimeout as sleep } from 'node:timers/promises';
import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { doublingMs } from '../../client/transport/retry.js';
import { GatewayError } from '../../errors.js';
import type { Logger } from '../telemetry/logger.js';

const FRESH_MS = 10 * 60_000;
const MAX_STALE_MS = 24 * 3_600_000;
// Anyone can send a token with an unknown "kid", so such tokens cause a fetch at most this often.
const UNKNOWN_KEY_PAUSE_MS = 30_000;
const FAILURE_PAUSE_MS = { first: 1000, most: 30_000 };
// How long a token waits for fresh keys when the old ones can check it.
const MAX_WAIT_MS = 1000;

/** The keys at a JWKS URL. While fetching fails, the last good keys are used, and the retries back off. */
export class PublishedKeys {
  private readonly keys: ReturnType<typeof createRemoteJWKSet>;
  private fetchedAt = -Infinity;
  private failures = 0;
  private retryAt = 0;
  private fetching: { ended: Promise<void>; endedOrSlow: Promise<void> } | undefined;

  constructor(
    url: string,
    private readonly logger: Logger,
  ) {
    // With these settings jose fetches only when it is told to.
    this.keys = createRemoteJWKSet(new URL(url), { cacheMaxAge: Infinity, cooldownDuration: Infinity });
  }

  /**
   * Throws UPSTREAM_UNAVAILABLE if the keys cannot be fetched, because a 401 would make clients sign their users out.
   */
  readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    if (this.ageMs >= MAX_STALE_MS) await this.refresh()?.ended;
    else if (this.ageMs >= FRESH_MS) {
      const fetching = this.refresh();
      if (this.failures === 0) await fetching?.endedOrSlow;
    }
    if (this.ageMs >= MAX_STALE_MS) throw unavailable();
    try {
      return await this.keys(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey) || this.ageMs < UNKNOWN_KEY_PAUSE_MS) throw error;
      await this.refresh()?.ended;
      if (this.failures > 0) throw unavailable();
      return this.keys(header, token);
    }
  };

  private get ageMs(): number {
    return Date.now() - this.fetchedAt;
  }

  /** Starts a fetch, or returns the one in progress. Returns undefined during the backoff after a failure. */
  private refresh(): PublishedKeys['fetching'] {
    if (!this.fetching && Date.now() >= this.retryAt) {
      const ended = this.fetch();
      this.fetching = { ended, endedOrSlow: Promise.race([ended, sleep(MAX_WAIT_MS, undefined, { ref: false })]) };
    }
    return this.fetching;
  }

  private async fetch(): Promise<void> {
    try {
      await this.keys.reload();
      this.fetchedAt = Date.now();
      this.failures = 0;
    } catch (error) {
      this.retryAt = Date.now() + doublingMs(++this.failures, FAILURE_PAUSE_MS);
      this.logger.error({ detail: (error as Error).message }, 'The keys at auth.jwt.jwksUrl could not be fetched');
    }
    this.fetching = undefined;
  }
}

function unavailable(): GatewayError {
  return new GatewayError('UPSTREAM_UNAVAILABLE', 'The keys that check tokens are not available. Try again shortly.');
}
