import type { Catalog, Table } from '../catalog/model.js';
import { ConfigError } from '../config/error.js';
import { isPlainObject } from '../config/parts.js';
import { quote, suggest } from '../config/wording.js';

export type Claims = Readonly<Record<string, unknown>>;

export type Action = 'read' | 'create' | 'update' | 'delete';

/**
 * `true` allows whatever the config allows, and `false` refuses. An object also limits the caller to the rows whose
 * `column` has one of the `values`. The default column is the first key field.
 */
export type Verdict = boolean | { column?: string; values: readonly (string | number | bigint)[] };

export interface AuthorizeRequest {
  /** The verified token's claims, or undefined if there is no token. */
  claims: Claims | undefined;
  action: Action;
  /** The Tablestore name of the index being read. Undefined if no index is used. */
  index: string | undefined;
  request: Request | undefined;
}

export type Authorizer = (request: AuthorizeRequest) => Verdict | Promise<Verdict>;

/**
 * A function for each table, by the table's name in Tablestore. It is called only after the config's own rules have
 * allowed the caller.
 */
export type Authorize = Readonly<Record<string, Authorizer>>;

/**
 * Throws for a misspelt table name or for anything but a plain object, because either mistake would leave the intended
 * table unprotected.
 */
export function authorizersOf(authorize: Authorize = {}, { tables, missingTables }: Catalog): Map<Table, Authorizer> {
  if (!isPlainObject(authorize)) {
    throw new ConfigError(
      'authorize: Give an object with a function for each table, by its name in Tablestore, such as ' +
        '{ orders: ({ claims, action }) => true }. To serve hosts other than localhost, the config also needs "auth".',
    );
  }
  const names = tables.map(({ name }) => name);
  return new Map(
    Object.entries(authorize)
      .filter(([name]) => !missingTables.includes(name))
      .map(([name, authorizer]) => {
        const table = tables[names.indexOf(name)];
        if (!table) throw new ConfigError(`authorize: ${quote(name)} is not a served table. ${suggest(name, names)}`);
        if (typeof authorizer !== 'function') throw new ConfigError(`authorize: Give ${quote(name)} a function.`);
        return [table, authorizer];
      }),
  );
}
