// The application's `admin` is an ordinary caller of a second catalog, in which every row and column is public.
import type { Config } from '../config/config.js';
import type { WriteKind } from '../config/rule-schema.js';
import type { ColumnConfig, TableConfig } from '../config/table-schema.js';
import { isAttribute } from './key-fields.js';
import type { Mutation, Table } from './model.js';
import { plainMutation } from './mutations.js';

const NOTHING_KEPT_BACK = {
  access: undefined,
  write: undefined,
  relations: undefined,
  root: true,
  live: false,
  history: true,
};

/** The config of that catalog. Columns keep the names that they have in the API, whatever the hidden ones are called. */
export function withoutRules(config: Config, tables: readonly Table[]): Config {
  const open = ({ name, columns }: Table): [string, TableConfig] => {
    const given = config.tables?.get(name) ?? {};
    const shown = columns.map(({ name, type, field }): [string, ColumnConfig] => [
      name,
      { ...given.columns?.get(name), type, field, hidden: false, access: undefined },
    ]);
    return [name, { ...given, ...NOTHING_KEPT_BACK, columns: new Map(shown) }];
  };
  return { ...config, tables: new Map(tables.map(open)) };
}

/** A write that can give every column of a table of that catalog. */
export function adminMutation(table: Table, kind: WriteKind): Mutation {
  const attributes = table.columns.filter((column) => column.field && isAttribute(table, column));
  const errorAt: Mutation['errorAt'] = (_, problem) => new Error(problem);
  return {
    ...plainMutation(kind, table, { kind, rules: table.rules, errorAt }, kind === 'delete' ? [] : attributes),
    names: { input: '', increment: '', row: '', key: '' },
  };
}
