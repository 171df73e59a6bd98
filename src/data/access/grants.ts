import type { Column, Relation, Rule, Via } from '../../catalog/model.js';
import { forbidden, GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { parseInt64 } from '../../protocol/values.js';
import type { Claims } from '../authorize.js';
import { type KnownValues, partOfValue, type Restriction } from '../keys/known-values.js';
import { convertPart, shownValue } from '../rows/column-values.js';

/**
 * Looks up a claim. The name is first tried as a whole, as `https://example.com/roles` needs, and then as a dotted
 * path.
 */
export function claimOf(claims: unknown, name: string): unknown {
  if (typeof claims !== 'object' || claims === null || Array.isArray(claims)) return undefined;
  const own = (key: string): unknown => (Object.hasOwn(claims, key) ? (claims as Claims)[key] : undefined);
  let found = own(name);
  for (let dot = name.indexOf('.'); found === undefined && dot >= 0; dot = name.indexOf('.', dot + 1)) {
    found = claimOf(own(name.slice(0, dot)), name.slice(dot + 1));
  }
  return found;
}

/** Roles come as a list, or as one string with spaces between them. */
export function hasRole(claims: Claims | undefined, rolesClaim: string, role: string): boolean {
  const roles = claimOf(claims, rolesClaim);
  return typeof roles === 'string' ? roles.split(' ').includes(role) : Array.isArray(roles) && roles.includes(role);
}

/**
 * A grant is an access rule with one caller's claims filled in. It allows the rows that meet every restriction and pass
 * `via`. A caller may use a row if any of their grants allows it.
 */
export interface Grant {
  readonly restrictions: readonly Restriction[];
  readonly via: Via | undefined;
}

export const EVERY_ROW: Grant = { restrictions: [], via: undefined };

export const allowsEveryRow = ({ restrictions, via }: Grant): boolean => restrictions.length === 0 && !via;

export function columnsOfGrant({ restrictions, via }: Grant): Column[] {
  return [...restrictions.map(({ column }) => column), ...(via?.relation.ours ?? [])];
}

const rulesBehind = ({ where, relation }: Via): readonly Rule[] => where ?? relation.table.rules;

/**
 * Turns rules into grants, and drops each rule whose role or claim the caller lacks. `claims` is undefined if there is
 * no token.
 */
export function grantsOf(rules: readonly Rule[], claims: Claims | undefined, rolesClaim: string): Grant[] {
  const grants: Grant[] = [];
  for (const { signedIn, role, claim, match, via } of rules) {
    if ((signedIn && !claims) || (role !== undefined && !hasRole(claims, rolesClaim, role))) continue;
    if (!claim && !via && match.length === 0) return [EVERY_ROW];
    const restriction = claim && restrictionOf(claim.column, [claimOf(claims, claim.name)].flat());
    if ((claim && !restriction) || (via && !canFollow(via, claims, rolesClaim))) continue;
    const restrictions = restriction ? [restriction] : [];
    for (const { column, values } of match)
      restrictions.push({ column, parts: restrictionOf(column, values)?.parts ?? new Set(), isMatch: true });
    grants.push({ restrictions, via });
  }
  return grants;
}

function canFollow(via: Via, claims: Claims | undefined, rolesClaim: string): boolean {
  const { from, theirs } = via.relation;
  return (
    from.every((one, at) => !('claim' in one) || claimedPart(claims, one.claim, theirs[at] as Column) !== undefined) &&
    grantsOf(rulesBehind(via), claims, rolesClaim).length > 0
  );
}

/** Undefined unless the claim has exactly one value, of the column's type. */
function claimedPart(claims: Claims | undefined, name: string, column: Column): Position | undefined {
  const values = [claimOf(claims, name)].flat();
  const [part] = (values.length === 1 && restrictionOf(column, values)?.parts) || [];
  return part;
}

/** The values that related rows have in the relation's columns `theirs`, for a row of ours and for a caller. */
export function relatedParts(
  { from, theirs }: Relation,
  known: KnownValues,
  claims: Claims | undefined,
): (Position | undefined)[] {
  return from.map((one, at) => {
    const column = theirs[at] as Column;
    return 'claim' in one ? claimedPart(claims, one.claim, column) : convertPart(known(one), one, column);
  });
}

/** The error for a caller to whom none of the rules applies. `what` names the type or mutation that was refused. */
export function refusal(what: string, rules: readonly Rule[], claims: Claims | undefined): GatewayError {
  if (!claims) return new GatewayError('UNAUTHENTICATED', `${what} needs a token. Send "Authorization: Bearer <JWT>".`);
  return forbidden(
    rules.length > 0 ? `${what} needs ${describeRules(rules)}.` : `${what} has no access rule that allows anyone.`,
  );
}

function describeRules(rules: readonly Rule[]): string {
  const needs = rules.map(({ role, claim, via }) => {
    const expected = claim?.column.type === 'INTEGER' ? 'an integer' : 'a non-empty string';
    const parts = [
      role !== undefined && `the role "${role}"`,
      claim && `the token's "${claim.name}" claim to be ${expected}, or a list of them`,
      ...(via?.relation.from ?? []).map(
        (one) => 'claim' in one && `the token's "${one.claim}" claim to have one value`,
      ),
      via && describeRules(rulesBehind(via)),
    ];
    return parts.filter(Boolean).join(', and ');
  });
  return [...new Set(needs)].join('; or ');
}

/** Undefined if any of the values is not exactly of the column's type. */
export function restrictionOf(column: Column, values: readonly unknown[]): Restriction | undefined {
  const parts = new Set<Position>();
  for (const value of values) {
    const isBoolean = column.type === 'BOOLEAN' && typeof value === 'boolean';
    const exact = isBoolean
      ? value
      : column.type === 'INTEGER'
        ? exactInteger(column, value)
        : exactText(column, value);
    if (exact === undefined) return undefined;
    parts.add(partOfValue(exact));
  }
  return { column, parts };
}

// "007" and "7" are different claims, so only the canonical form may match the rows whose value is 7.
function exactInteger(column: Column, value: unknown): bigint | undefined {
  const integer = parseInt64(value);
  return integer !== undefined && `${integer}` === String(value) ? parseInt64(shownValue(column, integer)) : undefined;
}

// A lone surrogate would be stored as U+FFFD, and could then match another user's rows.
function exactText(column: Column, value: unknown): string | undefined {
  const isText = typeof value === 'string' && value !== '' && value.isWellFormed();
  return isText && column.type === 'STRING' ? value : undefined;
}

/** Whether a row's values meet all the restrictions. An unknown value fails its restriction. */
export function meets(known: KnownValues, restrictions: readonly Restriction[]): boolean {
  return restrictions.every(({ column, parts }) => parts.has(known(column) as Position));
}

/**
 * Whether a known value breaks a restriction of the grant, so that the grant refuses the row whatever its other values
 * are.
 */
export function refuses({ restrictions }: Grant, known: KnownValues): boolean {
  return restrictions.some(({ column, parts }) => {
    const part = known(column);
    return part !== undefined && !parts.has(part);
  });
}
