const FIELD_TYPES = { STRING: 'KEYWORD', INTEGER: 'LONG', DOUBLE: 'DOUBLE', BOOLEAN: 'BOOLEAN' };

/** A field that sorts and is stored. `type` is its column's. */
export const plainField = (fieldName, type) => ({
  fieldName,
  fieldType: FIELD_TYPES[type],
  sortAndAgg: true,
  store: true,
});
export const textField = (fieldName) => ({ fieldName, fieldType: 'TEXT', enableHighlighting: true });
export const vectorField = (fieldName, dimension, metricType = 'VM_COSINE') => ({
  fieldName,
  fieldType: 'VECTOR',
  vectorOptions: { dataType: 'VD_FLOAT_32', dimension, metricType },
});

/** Creates the index `TABLE_search`, and waits until it has loaded. */
export async function createLoadedIndex(client, table, fieldSchemas) {
  await client.createSearchIndex(table, { name: `${table}_search`, fieldSchemas });
  while ((await client.describeSearchIndex(table, `${table}_search`)).building);
}

/** The awkward server's index is behind its table for three searches at most. */
export async function catchUp(client, table) {
  for (let left = 4; left > 0; left--) await client.search(table, `${table}_search`, { limit: 0 });
}
