import type { FieldMap, ObjectFieldBuilder } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { Table } from '../../catalog/model.js';
import type { Connection } from '../run/connection.js';
import type { Execution } from '../run/execution.js';
import type { Payload } from '../run/mutation.js';
import { countedInAnswer, listOf, placesOfPage, RowLocator } from '../run/places.js';
import type { SchemaTypes } from './builder.js';
import type { TypeRegistry } from './type-registry.js';

export const FOR_CLIENT_HELPERS =
  'The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change.';

/** The fields of a connection whose table is live or has mutations. */
export function placeFields(t: ObjectFieldBuilder<SchemaTypes, Connection>, { executions }: TypeRegistry): FieldMap {
  return {
    list: t.string({
      description:
        'Identifies the whole list that this page is part of, for a subscription. Null with `timeRange`, and for a relation from a hidden column.',
      resolve: executions.resolver((execution, page: Connection, _, { schema }) =>
        countedInAnswer(execution, listOf(page, schema)),
      ),
    }),
    places: t.field({
      type: 'JSON',
      description: `Select it to have written rows inserted into the cached page. ${FOR_CLIENT_HELPERS}`,
      resolve: executions.resolver((execution, page: Connection, _, { schema }) =>
        countedInAnswer(execution, placesOfPage(page, schema)),
      ),
    }),
  };
}

export async function placesOfRow(
  execution: Execution,
  table: Table,
  { payload, lists }: { payload: Payload; lists: readonly string[] },
  { schema }: GraphQLResolveInfo,
): Promise<object> {
  const locator = execution.onceFor(table, () => new RowLocator(execution, table, schema));
  return countedInAnswer(execution, await locator.placesOf(payload, lists));
}
