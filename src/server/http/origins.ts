import { isIP } from 'node:net';
import type { TLSSocket } from 'node:tls';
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

/** An https page on the gateway's host counts as its own, because a proxy may end TLS and not say so. */
function isFromOtherOrigin(request: HttpRequest): boolean {
  const origin = request.header('origin');
  if (origin === undefined) return false;
  if (!URL.canParse(origin)) return true;
  const { protocol, host } = new URL(origin);
  const ownHosts = [request.header('host'), request.header('x-forwarded-host')];
  return !ownHosts.includes(host) || (protocol !== 'https:' && showsTls(request));
}

/** A page cannot set these headers on a WebSocket, and a false one only refuses its sender, so they need no trust. */
function showsTls(request: HttpRequest): boolean {
  return (
    (request.req?.socket as TLSSocket | undefined)?.encrypted === true ||
    /\b(?:https|wss)\b/i.test(request.header('x-forwarded-proto') ?? '') ||
    /\bproto="?(?:https|wss)\b/i.test(request.header('forwarded') ?? '')
  );
}

/** Anyone on the network between a browser and another machine can forge a page that comes without TLS. */
function isForgeable(origin: string): boolean {
  return !origin.startsWith('https:') && !isLoopbackOrigin(origin);
}

function isLoopbackOrigin(origin: string): boolean {
  return URL.canParse(origin) && isLoopback(new URL(origin).hostname);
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

  /**
   * Whether a WebSocket's cookies must be ignored. A plain page may seem to be the gateway's own only because a proxy
   * hides its TLS, so such a page needs the same permission as another site.
   */
  refusesCookies(request: HttpRequest): boolean {
    const origin = request.header('origin');
    if (origin === undefined) return false;
    if (!this.settings.origins.includes(origin)) return isForgeable(origin);
    return !this.settings.credentials && (isForgeable(origin) || isFromOtherOrigin(request));
  }

  private allows(origin: string | undefined): origin is string {
    if (origin === undefined) return false;
    return this.settings.origins.includes(origin) || (this.allowsLoopback && isLoopbackOrigin(origin));
  }
}
