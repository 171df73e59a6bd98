export interface Credentials {
  accessKeyId: string;
  accessKeySecret: string;
  /** The STS token of temporary credentials. */
  sessionToken?: string;
  /** When temporary credentials stop working. */
  expiration?: Date;
}

/**
 * The provider is called again after half the time to `expiration`, at least once a minute, and when the service
 * refuses the credentials. In the last case `refused` is true, and a provider must bypass any cache of its own.
 */
export type CredentialsProvider = (reason: { refused: boolean }) => Credentials | Promise<Credentials>;

const MAX_AGE_MS = 60_000;
const MIN_AGE_MS = 1000;
// A provider that never answers must not hold up every later call.
const PROVIDER_TIMEOUT_MS = 10_000;

/** Keeps a provider's credentials fresh. A call waits for the provider only if there are no unexpired credentials. */
export class CredentialsCache {
  private credentials: Credentials | undefined;
  private refreshAt = 0;
  private renewableAt = 0;
  private pending: Promise<Credentials> | undefined;
  private askedAt = 0;
  private askedAsRefused = false;

  constructor(private readonly source: Credentials | CredentialsProvider) {}

  get(now: number): Credentials | Promise<Credentials> {
    if (typeof this.source !== 'function') return this.source;
    const { credentials } = this;
    if (credentials === undefined || now >= (credentials.expiration?.getTime() ?? Number.POSITIVE_INFINITY)) {
      this.renewableAt = now + MIN_AGE_MS;
      return this.refresh(this.source, now, false);
    }
    if (now >= this.refreshAt) {
      this.refreshAt = now + MIN_AGE_MS;
      // The old credentials still work. If the provider stays down, calls report its error once the credentials expire.
      this.refresh(this.source, now, false).catch(() => undefined);
    }
    return credentials;
  }

  /**
   * Gets credentials to replace the refused ones. The provider is asked at most once a second. Meanwhile other calls
   * keep the old credentials, because the refusal may concern only one table.
   */
  renew(refused: Credentials, now: number): Promise<Credentials> | undefined {
    if (typeof this.source !== 'function') return undefined;
    if (this.credentials && !areSame(this.credentials, refused)) return Promise.resolve(this.credentials);
    if (now < this.renewableAt) return this.pending;
    this.renewableAt = now + MIN_AGE_MS;
    return this.refresh(this.source, now, true);
  }

  private refresh(provider: CredentialsProvider, now: number, refused: boolean): Promise<Credentials> {
    // A routine refresh may bring the refused credentials again, so it cannot stand in for a renewal.
    const canShare = now - this.askedAt < PROVIDER_TIMEOUT_MS && (this.askedAsRefused || !refused);
    if (this.pending && canShare) return this.pending;
    const pending: Promise<Credentials> = Promise.resolve({ refused })
      .then(provider)
      .then((credentials) =>
        this.askedAsRefused && this.pending !== pending ? credentials : this.keep(credentials, Date.now()),
      )
      .finally(() => {
        if (this.pending === pending) this.pending = undefined;
      });
    this.pending = pending;
    this.askedAt = now;
    this.askedAsRefused = refused;
    return pending;
  }

  private keep(credentials: Credentials, now: number): Credentials {
    const halfLifeMs = ((credentials.expiration?.getTime() ?? Number.POSITIVE_INFINITY) - now) / 2;
    this.credentials = credentials;
    this.refreshAt = now + Math.min(MAX_AGE_MS, Math.max(MIN_AGE_MS, halfLifeMs));
    return credentials;
  }
}

const areSame = (a: Credentials, b: Credentials): boolean =>
  a.accessKeyId === b.accessKeyId && a.accessKeySecret === b.accessKeySecret && a.sessionToken === b.sessionToken;
