import { hash } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import type { Claims } from '../../data/access/grants.js';
import type { Allowance } from '../../data/spending/work.js';
import { CallsInFlight } from '../../data/spending/work.js';
import { withoutPort } from './origins.js';
import type { HttpRequest } from './request.js';

const MINUTE_MS = 60_000;
// Keys are digests of a fixed length, so this bounds the bytes too.
const MAX_CALLERS = 50_000;

/** A bucket that refills evenly. A call's cost is known only afterwards, so it can go into debt, by one call. */
export class CallerAllowance implements Allowance {
  readonly inFlight: CallsInFlight = new CallsInFlight(() => this.balance() - this.inFlight.reservedUnits >= 1);
  private units: number;
  private countedAt: number = Date.now();

  constructor(readonly perMinute: number) {
    this.units = perMinute;
  }

  get isSpent(): boolean {
    return this.balance() < 1;
  }

  get secondsUntilRefilled(): number {
    return Math.max(1, Math.ceil(((1 - this.balance()) / this.perMinute) * (MINUTE_MS / 1000)));
  }

  spend(capacityUnits: number): void {
    this.units = this.balance() - capacityUnits;
  }

  private balance(): number {
    const now = Date.now();
    this.units = Math.min(
      this.perMinute,
      this.units + (Math.max(0, now - this.countedAt) * this.perMinute) / MINUTE_MS,
    );
    this.countedAt = now;
    return this.units;
  }
}

/** Capacity units per caller and minute, within this process. */
export class RateLimit {
  private readonly callers = new LRUCache<string, CallerAllowance>({ max: MAX_CALLERS });

  constructor(
    private readonly perMinute: number,
    private readonly trustedProxies: number,
  ) {}

  allowanceOf(request: HttpRequest, claims: Claims | undefined): CallerAllowance {
    const caller = callerKeyOf(request, claims, this.trustedProxies);
    let allowance = this.callers.get(caller);
    if (!allowance) {
      allowance = new CallerAllowance(this.perMinute);
      this.callers.set(caller, allowance);
    }
    return allowance;
  }
}

/** The same for all the requests of one caller: a token's `sub`, or else an address. */
export function callerKeyOf(request: HttpRequest, claims: Claims | undefined, trustedProxies: number): string {
  const subject = claims?.sub;
  // Each proxy appends the address that it saw. Whatever stands further left, the client wrote itself.
  const forwarded =
    trustedProxies === 0 ? undefined : request.header('x-forwarded-for')?.split(',').at(-trustedProxies)?.trim();
  return hash(
    'sha1',
    subject == null ? `address ${networkOf(forwarded ?? request.address ?? '')}` : `sub ${JSON.stringify(subject)}`,
    'base64',
  );
}

/** What one client holds: an IPv4 address, or a /64 of IPv6, inside which it can pick any address. */
function networkOf(given: string): string {
  // Some proxies add the client's port, which differs from one connection to the next.
  const text = withoutPort(given);
  if (!ipaddr.isValid(text)) return text;
  const address = ipaddr.process(text);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}
