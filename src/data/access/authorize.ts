import type { Catalog, Column, Table } from '../../catalog/model.js';
import { ConfigError } from '../../config/error.js';
import { isPlainObject } from '../../config/parts.js';
import { quote, suggest } from '../../config/wording.js';
import { forbidden, GatewayError } from '../../errors.js';
import type { MaybePromise } from '../maybe-promise.js';
import type { Budget } from '../spending/work.js';
import type { Claims } from './grants.js';
import { type Grant, restrictionOf } from './grants.js';

export type Action = 'read' | 'create' | 'update' | 'delete';

/** `true` allows what the config allows. `values` also confines a column, by default the first of the key. */
export type Verdict = boolean | { column?: string; values: readonly (string | number | bigint)[] };

export interface AuthorizeQuestion {
  /** The verified token's claims, or undefined if there is no token. */
  claims: Claims | undefined;
  action: Action;
  /** The name in Tablestore of the index that is read, if one is. */
  index: string | undefined;
  request: Request | undefined;
}

export type Authorizer = (question: AuthorizeQuestion) => Verdict | Promise<Verdict>;

/** By the names of tables in Tablestore. Each is asked after the config's own rules have let the caller in. */
export type Authorize = Readonly<Record<string, Authorizer>>;

/** A name that matched no table, or one that was not seen, would leave the table that was meant open. */
export function authorizersOf(authorize: Authorize = {}, { tables }: Catalog): Map<Table, Authorizer> {
  if (!isPlainObject(authorize)) {
    throw new ConfigError(
      'authorize: Give an object with a function for each table, by its name in Tablestore, such as ' +
        '{ orders: ({ claims, action }) => true }. It needs "auth" in the config to answer beyond localhost.',
    );
  }
  const names = tables.map(({ name }) => name);
  return new Map(
    Object.entries(authorize).map(([name, authorizer]) => {
      const table = tables[names.indexOf(name)];
      if (!table) throw new ConfigError(`authorize: ${quote(name)} is no served table. ${suggest(name, names)}`);
      if (typeof authorizer !== 'function') throw new ConfigError(`authorize: Give ${quote(name)} a function.`);
      return [table, authorizer];
    }),
  );
}

export function narrowByVerdict(
  grants: readonly Grant[],
  verdict: Verdict | Promise<Verdict>,
  { table, action }: { table: Table; action: Action },
  budget: Budget,
): MaybePromise<readonly Grant[]> {
  const narrow = (decided: Verdict): readonly Grant[] => {
    if (decided === true) return grants;
    const restriction =
      decided && Array.isArray(decided.values) && restrictionOf(columnOf(table, decided), decided.values);
    if (!restriction) throw forbidden(`You may not ${action} ${table.names.row}.`);
    return grants.map(({ restrictions, via }) => ({ restrictions: [...restrictions, restriction], via }));
  };
  if (typeof verdict === 'boolean') return narrow(verdict);
  const tooSlow = (): Error => new GatewayError('UPSTREAM_UNAVAILABLE', 'Access could not be decided in time.');
  return budget.within(Promise.resolve(verdict), tooSlow).then(narrow);
}

function columnOf(table: Table, { column: name }: { column?: string }): Column {
  const column = name === undefined ? table.keyFields[0] : table.columnsByName.get(name);
  if (!column) throw new Error(`authorize named "${name}", which is no served column of "${table.name}".`);
  return column;
}
