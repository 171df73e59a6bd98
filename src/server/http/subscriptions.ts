import { timerMs } from '../../client/transport/exchange.js';
import type { Settings } from '../../config/settings.js';
import type { Viewer } from '../../data/viewer.js';
import { GatewayError, limitExceeded } from '../../errors.js';
import { callerKeyOf } from './accounts.js';
import type { Identify } from './callers.js';
import type { HttpRequest } from './request.js';

const REAUTHENTICATE_MS = 60_000;

/** The open subscriptions of one gateway: how many there may be, and when each must end. */
export class Subscriptions {
  private readonly open = new Set<Viewer>();
  private readonly countsByCaller = new Map<string, number>();
  private closedBy: GatewayError | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly identify: Identify | undefined,
  ) {}

  get count(): number {
    return this.open.size;
  }

  /** Counts the viewer as a subscription until it is cancelled. Throws if there is no room for it. */
  admit(viewer: Viewer, request: HttpRequest): void {
    const { limits, trustedProxies } = this.settings;
    const caller = callerKeyOf(request, viewer.caller.claims, trustedProxies);
    const count = this.countsByCaller.get(caller) ?? 0;
    if (this.closedBy) throw this.closedBy;
    if (count >= limits.subscriptionsPerCaller) {
      throw limitExceeded(
        'The number of your open subscriptions',
        'subscriptionsPerCaller',
        limits.subscriptionsPerCaller,
      );
    }
    if (this.open.size >= limits.subscriptions)
      throw limitExceeded('The number of open subscriptions', 'subscriptions', limits.subscriptions);

    this.open.add(viewer);
    this.countsByCaller.set(caller, count + 1);
    const timers = [this.endAtExpiry(viewer), this.authenticateAgain(viewer, request)];
    viewer.onCancel(() => {
      for (const timer of timers) clearTimeout(timer);
      this.open.delete(viewer);
      const left = (this.countsByCaller.get(caller) as number) - 1;
      if (left > 0) this.countsByCaller.set(caller, left);
      else this.countsByCaller.delete(caller);
    });
  }

  /** Ends every subscription, with an error that tells its client to subscribe again. */
  close(reason: string): void {
    this.closedBy ??= new GatewayError('UPSTREAM_UNAVAILABLE', `${reason}. Subscribe again with the last "since".`);
    for (const viewer of this.open) viewer.cancel(this.closedBy);
  }

  private endAtExpiry(viewer: Viewer): NodeJS.Timeout | undefined {
    const expiry = viewer.caller.claims?.exp;
    if (typeof expiry !== 'number' || this.settings.auth === 'custom') return undefined;
    const end = (): void =>
      viewer.cancel(new GatewayError('UNAUTHENTICATED', 'The token has expired. Subscribe again with a new one.'));
    return setTimeout(end, timerMs(1000 * expiry - Date.now()));
  }

  private authenticateAgain(viewer: Viewer, request: HttpRequest): NodeJS.Timeout | undefined {
    if (this.settings.auth !== 'custom' || !viewer.caller.claims) return undefined;
    const renew = async (): Promise<void> => {
      const claims = await this.identify?.(request);
      if (!claims) throw new GatewayError('UNAUTHENTICATED', 'You are no longer signed in.');
      viewer.renewClaims(claims);
    };
    return setInterval(() => renew().catch((error) => viewer.cancel(error)), REAUTHENTICATE_MS);
  }
}
