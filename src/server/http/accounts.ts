import { hash } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import type { Claims } from '../../data/authorize.js';
import type { Backend } from '../../data/backend.js';
import type { Account } from '../../data/spending/account.js';
import { limitExceeded } from '../../errors.js';
import type { Logger } from '../telemetry/logger.js';
import { withoutPort } from './origins.js';
import type { HttpRequest } from './request.js';

const MAX_CALLERS = 50_000;
// A longer key is replaced by its hash, so that MAX_CALLERS also limits the memory that the keys take.
const MAX_KEY_LENGTH = 100;
const WARNING_INTERVAL_MS = 60_000;

/** The account of each caller, within this process. A caller is a token's `sub`, or else an address. */
export class Accounts {
  private readonly byCaller = new LRUCache<string, Account>({ max: MAX_CALLERS });
  private warnedAt = -Infinity;

  constructor(
    private readonly backend: Backend,
    private readonly trustedProxies: number,
    private readonly logger: Logger,
  ) {}

  /** Throws LIMIT_EXCEEDED, with `retryAfter` in seconds, if the caller's allowance is spent. */
  open(request: HttpRequest, claims: Claims | undefined): Account {
    const { capacityUnitsPerMinute } = this.backend.limits;
    const key = callerKeyOf(request, claims, this.trustedProxies);
    let account = this.byCaller.get(key);
    if (!account) {
      account = this.backend.newAccount(capacityUnitsPerMinute);
      this.byCaller.set(key, account);
    }
    if (!account.isSpent) return account;
    if (claims?.sub == null) this.warnIfShared(request);
    const retryAfter = Math.max(1, Math.ceil(account.msUntilRefilled / 1000));
    throw limitExceeded('Your use of capacity units', 'capacityUnitsPerMinute', capacityUnitsPerMinute as number, {
      retryAfter,
    });
  }

  private warnIfShared(request: HttpRequest): void {
    const hasProxy = request.address === undefined || request.header('x-forwarded-for') !== undefined;
    if (!hasProxy || this.trustedProxies > 0 || Date.now() - this.warnedAt < WARNING_INTERVAL_MS) return;
    this.warnedAt = Date.now();
    this.logger.warn(
      {},
      'Callers with no token were refused by limits.capacityUnitsPerMinute. They seem to come through a proxy, and so ' +
        'share one allowance. Set trustedProxies to the number of proxies in front of the gateway.',
    );
  }
}

/** Returns a key that is the same for all the requests of one caller. */
export function callerKeyOf(request: HttpRequest, claims: Claims | undefined, trustedProxies: number): string {
  const subject = claims?.sub;
  // Each proxy appends the address that it saw. Entries further to the left come from the client, and can be forged.
  const forwarded =
    trustedProxies === 0 ? undefined : request.header('x-forwarded-for')?.split(',').at(-trustedProxies)?.trim();
  const key =
    subject == null ? `address ${networkOf(forwarded ?? request.address ?? '')}` : `sub ${JSON.stringify(subject)}`;
  return key.length > MAX_KEY_LENGTH ? hash('sha256', key, 'base64') : key;
}

/** Identifies a client's network: an IPv4 address, or an IPv6 /64, within which the client can pick any address. */
function networkOf(given: string): string {
  if (!given.includes(':')) return given;
  // Some proxies add the client's port, which differs from one connection to the next.
  const text = withoutPort(given);
  if (!ipaddr.isValid(text)) return text;
  const address = ipaddr.process(text);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}
