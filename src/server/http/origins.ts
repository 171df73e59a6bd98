import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Settings } from '../../config/settings.js';
import type { Reply } from './reply.js';
import type { HttpRequest } from './request.js';

const LOCALHOST = /^(?:[\w-]+\.)*localhost\.?$/i;
const FORWARDING_LISTS = ['x-forwarded-for', 'x-forwarded-host', 'x-real-ip', 'cf-connecting-ip', 'true-client-ip'];
const PREFLIGHT_MAX_AGE_SECONDS = '7200';

/** Takes a host name or an IP address. */
export function isLoopback(host: string): boolean {
  if (host === '127.0.0.1' || LOCALHOST.test(host)) return true;
  const address = host.replace(/^\[(.*)\]$/, '$1');
  return isIP(address) !== 0 && ipaddr.process(address).range() === 'loopback';
}

/**
 * Whether every host name and address in the request is a loopback one. Any other Host header suggests DNS rebinding by
 * a web page. Any other forwarding header means that a local proxy lets outside callers in.
 */
export function isLocalRequest(request: HttpRequest): boolean {
  if (!isLoopbackPeer(request.header('host') ?? '')) return false;
  if (request.address !== undefined && !isLoopback(request.address)) return false;
  for (const name of FORWARDING_LISTS)
    if (request.header(name)?.split(',').every(isLoopbackPeer) === false) return false;
  const forwarded = request.header('forwarded')?.matchAll(/\b(?:for|host)="?([^";,]*)/gi);
  return !forwarded || [...forwarded].every(([, peer = '']) => isLoopbackPeer(peer));
}

function isLoopbackPeer(peer: string): boolean {
  return isLoopback(withoutPort(peer.trim()));
}

/** An IPv6 address has a port only if it stands in brackets. */
export function withoutPort(peer: string): string {
  return peer.replace(/^\[(.*)\](?::\d+)?$|^([^:]+):\d+$/, '$1$2');
}

function isFromOtherOrigin(request: HttpRequest): boolean {
  const origin = request.header('origin');
  const ownHosts = [request.header('host'), request.header('x-forwarded-host')];
  return origin !== undefined && !(URL.canParse(origin) && ownHosts.includes(new URL(origin).host));
}

/** Which other sites' pages may call the gateway. Only those that the config lists may ever send cookies. */
export class CorsPolicy {
  constructor(
    private readonly settings: Settings['cors'],
    private readonly allowsLoopback: boolean,
  ) {}

  /** Returns undefined if no origin is allowed. `vary` is the current value of the answer's Vary header. */
  headersFor(request: HttpRequest, vary: string): Record<string, string> | undefined {
    if (this.settings.origins.length === 0 && !this.allowsLoopback) return undefined;
    const origin = request.header('origin');
    const headers = { vary: vary ? `${vary}, origin` : 'origin' };
    if (!this.allows(origin)) return headers;
    const allowed = {
      ...headers,
      'access-control-allow-origin': origin,
      'access-control-expose-headers': 'retry-after',
    };
    const sendsCookies = this.settings.credentials && this.settings.origins.includes(origin);
    return sendsCookies ? { ...allowed, 'access-control-allow-credentials': 'true' } : allowed;
  }

  preflight(request: HttpRequest): Reply {
    const headers: Reply['headers'] = {};
    if (this.allows(request.header('origin'))) {
      headers['access-control-allow-methods'] = 'GET, POST';
      headers['access-control-allow-headers'] = request.header('access-control-request-headers') ?? '';
      headers['access-control-max-age'] = PREFLIGHT_MAX_AGE_SECONDS;
    }
    return { status: 204, headers, body: '' };
  }

  /** Browsers send forms and GETs with no preflight. The page could not see the answer, but the read would be billed. */
  refuses(request: HttpRequest): boolean {
    const site = request.header('sec-fetch-site');
    return (site === 'cross-site' || site === 'same-site') && !this.allows(request.header('origin'));
  }

  /** Browsers open a WebSocket from any page, with cookies and without a preflight request. */
  refusesSocket(request: HttpRequest): boolean {
    return isFromOtherOrigin(request) && !this.allows(request.header('origin'));
  }

  /** Whether the page's origin is in `cors.origins` while `cors.credentials` is off, so its cookies must be ignored. */
  refusesCookies(request: HttpRequest): boolean {
    const { credentials, origins } = this.settings;
    return !credentials && isFromOtherOrigin(request) && origins.includes(request.header('origin') as string);
  }

  private allows(origin: string | undefined): origin is string {
    if (origin === undefined) return false;
    return (
      this.settings.origins.includes(origin) ||
      (this.allowsLoopback && URL.canParse(origin) && isLoopback(new URL(origin).hostname))
    );
  }
}
