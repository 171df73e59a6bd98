import type { FieldMap, ObjectFieldBuilder } from '@pothos/core';
import { isGuarded } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Relation, Table } from '../../catalog/model.js';
import { GIVES_ROWS, reads, role } from '../plan/reads.js';
import { resolveCells } from '../run/cells.js';
import { isNonNull, outputTypeOf } from '../run/column-types.js';
import { RelationField } from '../run/relations.js';
import type { RowNode } from '../run/row-node.js';
import {
  byField,
  described,
  exposeProperties,
  ID_DESCRIPTION,
  listFields,
  type SchemaTypes,
  toArguments,
} from './builder.js';
import { connectionOf } from './connection-types.js';
import type { TypeRegistry } from './type-registry.js';

type Fields = ObjectFieldBuilder<SchemaTypes, RowNode>;

export function implementRowType(types: TypeRegistry, table: Table): void {
  for (const column of table.columns) {
    const { enum: values, name, field } = column;
    if (!values || !field) continue;
    const description = `The values of column \`${name}\` of \`${table.name}\`.`;
    const described = [...values.stored].map(([key, value]) => [key, { description: `Stored as \`${value}\`.` }]);
    types.builder.enumType(values.names.type, {
      description,
      values: Object.fromEntries(described),
      extensions: { column },
    });
  }
  types.rowOf(table).implement({
    description: described(table, `A row of table \`${table.name}\`, whose key is ${listFields(table.key)}.`),
    extensions: role('row'),
    interfaces: [types.builder.nodeInterfaceRef()] as never,
    fields: (t: Fields) => {
      const fields = exposeProperties(t, {
        id: { type: 'ID', description: ID_DESCRIPTION, extensions: reads('key') },
        ...byField(table.columns, (column) => ({
          type: outputTypeOf(column),
          nullable: !isNonNull(table, column),
          deprecationReason: column.deprecated,
          description: described(column, describeColumn(table, column)),
          extensions: reads({ kind: 'column', column }),
        })),
      });
      for (const relation of table.relations) fields[relation.field] = relationField(t, types, relation);
      fields.cells = cellsField(t, types, table);
      return fields;
    },
  });
}

function describeColumn(table: Table, column: Column): string {
  const isKey = table.key.includes(column as KeyColumn);
  if (isKey) return `Key column ${column.slot + 1} of ${table.key.length}, \`${column.name}\` (${column.type}).`;
  if (column.origin) return `A part of \`${column.origin.name}\`, or null if that column does not fit its template.`;
  if (isNonNull(table, column)) return `Column \`${column.name}\` (${column.type}).`;
  const guard = isGuarded(table, column) ? ' or you may not read it' : '';
  return `The newest version of column \`${column.name}\` (${column.type}), or null if the row has none${guard}.`;
}

function cellsField(t: Fields, { shared, executions }: TypeRegistry, table: Table): FieldMap[string] {
  return t.field({
    type: [shared.cell],
    nullable: false,
    description:
      `The row's attribute cells, ${table.wide ? 'with or without a field of their own' : 'of the served columns'}, ` +
      'sorted by name and then newest first.',
    args: {
      columns: t.arg.stringList({ description: 'Only these columns, by their names in Tablestore.' }),
      startColumn: t.arg.string({ description: 'Only columns from this name on, compared as UTF-8 bytes.' }),
      endColumn: t.arg.string({ description: 'Only columns before this name.' }),
      ...(table.history && {
        maxVersions: t.arg.int({
          defaultValue: 1,
          description: `The maximum number of versions of each column to return. This table keeps ${table.maxVersions}.`,
        }),
      }),
    },
    extensions: reads('cells'),
    resolve: executions.resolver(resolveCells),
  });
}

function relationField(t: Fields, types: TypeRegistry, relation: Relation): FieldMap[string] {
  const resolve = new RelationField(relation, types.nodesOf(relation.table), types.executions).resolver() as never;
  const extensions = reads({ kind: 'columns', columns: relation.ours });
  const target = relation.kind === 'many' ? relation.source : (relation.index ?? relation.table);
  const describe = (one: Relation['from'][number]): string =>
    'claim' in one ? `your token's \`${one.claim}\`` : `this row's${one.hidden ? '' : ` \`${one.name}\``}`;
  const match = relation.from.map((one, at) => `\`${relation.theirs[at]?.name}\` is ${describe(one)}`).join(' and ');
  if (relation.kind === 'one') {
    return t.field({
      type: types.rowOf(relation.table),
      description: `The row of \`${relation.table.name}\` whose ${match}, or null. These reads are batched.`,
      extensions: { ...extensions, ...GIVES_ROWS },
      resolve,
    });
  }
  const other = connectionOf(types, relation.source);
  return t.field({
    type: other.connection,
    description: `The rows of \`${target.name}\` whose ${match}. \`key\` can add conditions on the key columns that follow.`,
    args: toArguments(t.arg, other.args),
    extensions,
    resolve,
  });
}
