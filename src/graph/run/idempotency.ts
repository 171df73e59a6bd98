import { withInnerRules } from '../../catalog/key-fields.js';
import type { Rule } from '../../catalog/model.js';
import { claimOf, hasRole } from '../../data/access/grants.js';
import { Receipt } from '../../data/write/receipts.js';
import type { Execution } from './execution.js';

// A receipt lists claims and roles together, so each name begins with its kind.
const [CLAIM, ROLE] = ['claim ', 'role '];

/** A mutation's arguments, and what else decides its writes. */
export interface Repeatable {
  readonly name: string;
  readonly args: { readonly idempotencyKey?: string | null };
  readonly rules: readonly Rule[];
  /** The names of the claims that it writes. */
  readonly claims: readonly string[];
}

/** Undefined if the caller gave no key. */
export function receiptOf({ viewer, work }: Execution, { name, args, rules, claims }: Repeatable): Receipt | undefined {
  const { idempotencyKey: key, ...rest } = args;
  const { catalog, rolesClaim } = viewer.backend;
  if (key == null || catalog.receipts === undefined) return undefined;
  const own = viewer.caller.claims;
  const roles = withInnerRules(rules).flatMap(({ role }) => (role ? ROLE + role : []));
  const named = [...claims, ...claimsNamedByRules(rules)].map((claim) => CLAIM + claim);
  return new Receipt(work, {
    table: catalog.receipts,
    mutation: name,
    sub: own?.sub,
    key,
    fingerprint: toJson(rest, true),
    claims: [...new Set([...roles, ...named])],
    textOfClaim: (one) =>
      toJson(
        one.startsWith(ROLE) ? hasRole(own, rolesClaim, one.slice(ROLE.length)) : claimOf(own, one.slice(CLAIM.length)),
        true,
      ),
  });
}

export function claimsNamedByRules(rules: readonly Rule[]): string[] {
  return withInnerRules(rules).flatMap(({ claim, via }) => [
    ...(claim ? [claim.name] : []),
    ...(via?.relation.from.flatMap((one) => ('claim' in one ? one.claim : [])) ?? []),
  ]);
}

// JSON has no big integers, bytes or dates, so each is written as text with a mark. All other text gets a mark too, so
// that nothing which a caller sends can be taken for one of those.
const MARKED: Record<string, (text: string) => unknown> = {
  s: String,
  i: BigInt,
  b: (text) => Buffer.from(text, 'base64'),
  d: (text) => new Date(text),
};

/** With `sortsKeys`, equal values give equal text whatever the order of their properties. */
export function toJson(root: unknown, sortsKeys = false): string {
  return JSON.stringify(root ?? null, function (this: Record<string, unknown>, name, value: unknown) {
    const given = this[name];
    if (given instanceof Uint8Array) return `b${Buffer.from(given).toString('base64')}`;
    if (given instanceof Date) return `d${value}`;
    if (typeof value === 'string' || typeof value === 'bigint') return (typeof value === 'string' ? 's' : 'i') + value;
    if (!sortsKeys || typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

export function fromJson<Value>(text: string): Value {
  return JSON.parse(text, (_, value) =>
    typeof value === 'string' ? MARKED[value.charAt(0)]?.(value.slice(1)) : value,
  );
}
