import { howFieldDiffers } from '../../catalog/difference.js';
import type { SearchIndexDescription } from '../../client/search.js';
import { type TableDescription, wholeIndexKey } from '../../client/tables.js';
import { ANALYZERS, FIELD_KINDS, type FieldKind, metricOf, ttlText } from '../../config/declared-schema.js';
import { fieldSchemaOf, whyNoIndex } from '../../config/declared-tables.js';
import { quote } from '../../config/wording.js';
import { NEVER_EXPIRES } from '../../protocol/limits.js';
import type { FieldSchema } from '../../protocol/search.js';
import type { SurveyedColumn } from './column-survey.js';

/** Writes a name as a YAML string on one line, so that it is also safe inside a comment. */
export const scalar = (name: string): string =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !/^(true|false|null)$/i.test(name) ? name : quote(name);
export const list = (names: readonly string[]): string => `[${names.map(scalar).join(', ')}]`;
export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
export const mapping = (pairs: readonly (string | false | undefined)[]): string =>
  `{ ${pairs.filter(Boolean).join(', ')} }`;

const kindOf = ({ fieldType }: FieldSchema): [string, FieldKind] | undefined =>
  Object.entries(FIELD_KINDS).find(([, kind]) => kind.fieldType === fieldType);

/** Whether the config can say all that matters of a search index. Any other index is listed under `search`. */
export function isDeclarable(
  index: SearchIndexDescription,
  table: TableDescription,
  columns: readonly SurveyedColumn[],
): boolean {
  const fits = (field: FieldSchema): boolean => {
    const { fieldName, analyzer = 'single_word', analyzerParameter = {} } = field;
    const [, kind] = kindOf(field) ?? [];
    const column = columns.find(({ name }) => name === fieldName);
    if (!kind || (column && column.type !== kind.cell) || howFieldDiffers(fieldSchemaOf(fieldName, kind), field))
      return false;
    if (kind.fieldType === 'VECTOR') return field.vectorOptions?.dimension !== undefined;
    return ANALYZERS.some((known) => known === analyzer) && !Object.values(analyzerParameter).some(Boolean);
  };
  return index.timeToLive === table.timeToLiveSeconds && (index.fieldSchemas ?? []).every(fits);
}

/** The columns that only this search index tells of, because no sampled row has them. */
export function unsampledColumns(
  { fieldSchemas = [] }: SearchIndexDescription,
  columns: readonly SurveyedColumn[],
): SurveyedColumn[] {
  return fieldSchemas
    .filter(({ fieldName }) => !columns.some(({ name }) => name === fieldName))
    .map((field) => ({
      name: field.fieldName,
      type: kindOf(field)?.[1].cell,
      role: 'undeclared',
      counts: [],
      format: undefined,
    }));
}

export function indexLines(
  { key: tableKey, indexes }: TableDescription,
  searches: readonly SearchIndexDescription[],
): string[] {
  const secondary = indexes.map(({ name, key, columns, local }) => {
    // The service appends the table's other key columns, and with them the key could be longer than a declaration may be.
    const last = key.findIndex((_, at) => list(wholeIndexKey(key.slice(0, at + 1), tableKey)) === list(key));
    const held = columns.length > 0 && `columns: ${list(columns)}`;
    return `${scalar(name)}: ${mapping([`key: ${list(key.slice(0, last + 1))}`, held, local && 'local: true'])}`;
  });
  const search = searches.flatMap(({ name, fieldSchemas = [] }) => [
    `${scalar(name)}:`,
    ...indent(['fields:', ...indent(fieldSchemas.map(fieldLine))]),
  ]);
  return secondary.length + search.length > 0 ? ['indexes:', ...indent([...secondary, ...search])] : [];
}

function fieldLine(field: FieldSchema): string {
  const { fieldName, analyzer, enableHighlighting, vectorOptions = {} } = field;
  const [type] = kindOf(field) ?? [];
  if (type === 'vector')
    return `${scalar(fieldName)}: { type: vector, dimension: ${vectorOptions.dimension}, metric: ${metricOf(vectorOptions)} }`;
  const isPlain = type !== 'text' || !(analyzer || enableHighlighting);
  const long = mapping([`type: ${type}`, analyzer && `analyzer: ${analyzer}`, enableHighlighting && 'highlight: true']);
  return `${scalar(fieldName)}: ${isPlain ? type : long}`;
}

export function storageLine(table: TableDescription): string {
  const { timeToLiveSeconds = NEVER_EXPIRES, maxVersions = 1, allowUpdate, stream, indexes } = table;
  const ttl = ttlText(timeToLiveSeconds);
  // The config cannot say an odd number of seconds, nor the option that lets an indexed table have both a ttl and updates.
  const saysTtl = !ttl.endsWith('s') && !(indexes.length > 0 && whyNoIndex(table));
  const hours = stream && `streamHours: ${stream.expirationHours}`;
  const storage = mapping([saysTtl && `ttl: ${ttl}`, `versions: ${maxVersions}`, `allowUpdate: ${allowUpdate}`, hours]);
  return `storage: ${storage}${saysTtl ? '' : `  # its ttl of ${ttl} is left to the console`}`;
}
