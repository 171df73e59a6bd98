import type { Catalog, Table } from '../catalog/model.js';
import { ConfigError } from '../config/error.js';
import { isPlainObject } from '../config/parts.js';
import { quote, suggest } from '../config/wording.js';

export type Claims = Readonly<Record<string, unknown>>;

export type Action = 'read' | 'create' | 'update' | 'delete';

/** `true` allows what the config allows. `values` also limits one column to those values, by default the first key column. */
export type Verdict = boolean | { column?: string; values: readonly (string | number | bigint)[] };

export interface AuthorizeRequest {
  /** The verified token's claims, or undefined if there is no token. */
  claims: Claims | undefined;
  action: Action;
  /** The name in Tablestore of the index that is read, if one is. */
  index: string | undefined;
  request: Request | undefined;
}

export type Authorizer = (request: AuthorizeRequest) => Verdict | Promise<Verdict>;

/** A function for each table, by its name in Tablestore. It is asked after the config's own rules have let the caller in. */
export type Authorize = Readonly<Record<string, Authorizer>>;

/** Refuses a misspelt table name or an unusual object, since either would leave the table that was meant unprotected. */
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
