import { testedColumnsOf } from '../../catalog/key-fields.js';
import type { Catalog, Column, KeyColumn, Mutation, Rule, SearchIndex, Source, Table } from '../../catalog/model.js';
import { enumValueOf } from '../../catalog/names.js';
import { type ColumnType, inputScalarOf, type ScalarName, writtenTypeOf } from '../../graph/run/column-types.js';

const MAX_TABLE_TABS = 3;
const MAX_COLUMNS = 100;
const MAX_INPUTS = 8;
// The editor does not wrap lines, and shows about 50 characters on a laptop.
const COMMENT_LINE = /.{1,50}(?: |$)/g;
const UNUSED_NUMBER = 999_999_999;
const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
const COST = 'cost { capacityUnits calls }';

const capitalize = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
const block = (head: string, lines: readonly string[]): string[] => [
  `${head} {`,
  ...lines.map((line) => `  ${line}`),
  '}',
];

const EXAMPLE_VALUES: Record<ScalarName, string> = {
  String: '"example"',
  BigInt: '1',
  Int: '1',
  Float: '9.5',
  Boolean: 'true',
  Base64: '"AAEC"',
  DateTime: '"2026-01-01T00:00:00Z"',
  JSON: '{ example: true }',
};

function exampleOf({ enum: values, bounds }: Column, type: ColumnType): string {
  const [first] = values?.stored.keys() ?? [];
  return (
    first ??
    `${bounds?.min ?? bounds?.max ?? (Array.isArray(type) ? `[${EXAMPLE_VALUES[type[0]]}]` : EXAMPLE_VALUES[type])}`
  );
}

const NO_TABLES = `# There are no tables to query yet. To add some:
#
# - Start "dev" again with --load orders.csv
# - Or create them with an SDK, or with "import",
#   at the local Tablestore that the log names.
#
# Without --data, "dev" serves sample tables.
query NoTablesYet {
  __typename
}
`;

const keyFieldsOf = ({ keyFields }: Table): string[] => keyFields.flatMap(({ field }) => field ?? []);

/** Selects every served column, by its field if it has one, or else through `cells`. */
function fieldsOf({ columns, inKey, wide }: Table): string[] {
  const served = columns.filter(({ hidden }) => !hidden);
  const shown = served.slice(0, MAX_COLUMNS);
  const lines = shown.flatMap(({ field }) => field ?? []);
  const unnamed = shown.filter(({ field }) => !field).map(({ name }) => JSON.stringify(name));
  if (unnamed.length > 0) lines.push(`cells(columns: [${unnamed.join(', ')}]) { name value }`);
  else if (wide && served.every((column) => inKey.has(column))) lines.push('cells { name type value }');
  else if (wide) lines.push('# For any other columns: cells { name value }');
  if (served.length > shown.length) lines.push(`# And ${served.length - shown.length} more: Ctrl-Space lists them.`);
  return lines.length > 0 ? lines : ['id'];
}

const comparisonOf = (column: Column): string => `${column.field}: { eq: ${exampleOf(column, inputScalarOf(column))} }`;

/** The key fields that a caller must give so that the rule allows a connection. Undefined if no key would do. */
function keyNeededBy(rule: Rule, { keyFields }: Source): Column[] | undefined {
  const tested = testedColumnsOf(rule);
  const indexes = [...tested, ...(rule.via?.relation.ours ?? [])].map((column) =>
    keyFields.indexOf(column as KeyColumn),
  );
  if (indexes.includes(-1)) return undefined;
  return keyFields.slice(0, Math.max(-1, ...indexes) + 1).filter((column) => !tested.includes(column));
}

/** The fewest key fields with which a caller who has no role may read the source. Undefined if no key would do. */
function keyNeededFor(source: Source): Column[] | undefined {
  const { rules } = source.table;
  const ways = rules.map((rule) => (rule.role === undefined ? keyNeededBy(rule, source) : undefined));
  return rules.length === 0 ? [] : ways.filter((way) => way !== undefined).sort((a, b) => a.length - b.length)[0];
}

/** Writes a field with its arguments, and adds the `key` that the source's access rules require. */
function fieldWithArguments(source: Source, args: readonly string[], field = source.names.field): string {
  const key = keyNeededFor(source) ?? [];
  const keyLines = ['# The access rules need a key. Change it.', `key: { ${key.map(comparisonOf).join(', ')} }`];
  const all = key.length > 0 ? [...keyLines, ...args] : args;
  if (all.length === 0) return field;
  return all.length > 2 || key.length > 0 ? `${field}(\n    ${all.join('\n    ')}\n  )` : `${field}(${all.join(', ')})`;
}

const isGuarded = ({ guards }: Table, column: Column): boolean =>
  guards.some(({ columns }) => columns.includes(column));

function operation(comment: string, head: string, field: string, body: readonly string[], kind = 'query'): string {
  const lines = comment.match(COMMENT_LINE)?.map((line) => `# ${line.trim()}`) ?? [];
  return [...lines, ...block(`${kind} ${head}`, block(field, body)), ''].join('\n');
}

function pageQuery(source: Source): string {
  return operation(
    'Run this with Ctrl-Enter. For the next page, put its endCursor into Variables: {"after": "..."}',
    `${capitalize(source.names.field)}($after: String)`,
    fieldWithArguments(source, ['first: 10', 'after: $after']),
    [...block('nodes', fieldsOf(source.table)), PAGE_INFO, COST],
  );
}

function filterQuery(source: Source): string | undefined {
  const { table } = source;
  const field = table.columns.find((one) => one.field && !table.inKey.has(one) && !isGuarded(table, one))?.field;
  if (!field) return undefined;
  return operation(
    'The highest keys first, under a filter. The page is full however many rows the filter rejects.',
    'Filtered',
    fieldWithArguments(source, ['first: 5', 'direction: BACKWARD', `filter: { ${field}: { isNull: false } }`]),
    [...block('edges', ['cursor', ...block('node', fieldsOf(table))]), PAGE_INFO, COST],
  );
}

function relationQuery(source: Source): string | undefined {
  const { table } = source;
  const relations = table.relations
    .slice(0, 2)
    .flatMap((relation) =>
      relation.kind === 'one'
        ? block(relation.field, fieldsOf(relation.table))
        : block(`${relation.field}(first: 3)`, block('nodes', fieldsOf(relation.source.table))),
    );
  if (relations.length === 0) return undefined;
  const comment = 'Related rows. extensions.cost in the answer shows how few calls they take.';
  const body = block('nodes', [...keyFieldsOf(table), ...relations]);
  return operation(comment, 'Relations', fieldWithArguments(source, ['first: 5']), body);
}

function versionsQuery(source: Source): string | undefined {
  const { kind, table } = source;
  if (kind !== 'table' || table.maxVersions === 1 || !table.history) return undefined;
  return operation(
    'The newest versions of each cell. For older ones, put a timestamp from the answer into Variables: {"before": "..."}',
    'Versions($before: Time)',
    fieldWithArguments(source, ['first: 2', 'timeRange: { end: $before }']),
    block('nodes', [...keyFieldsOf(table), 'cells(maxVersions: 5) { name value timestamp }']),
  );
}

function searchQuery({ names, table, columns, plain, building }: SearchIndex): string | undefined {
  const fitsAsItIs = ({ role, via, claim }: Rule): boolean => !role && !via && (!claim || columns.has(claim.column));
  if (building || !table.rules.some(fitsAsItIs)) return undefined;
  const open = [...columns].filter(([column]) => column.field && !isGuarded(table, column));
  const hasText = open.some(([, { texts }]) => texts.length > 0);
  const [sorted] = open.findLast(([column]) => plain.has(column)) ?? [];
  const order = sorted ? [`orderBy: { field: ${enumValueOf(sorted, table)}, order: DESC }`] : [];
  const args = ['first: 5', ...(hasText ? ['text: $text'] : []), ...order];
  const highlights = hasText ? ['highlights { field parts { text matched } }'] : [];
  return operation(
    `Rows from a search index, in any order.${hasText ? ' Put words to find into Variables: {"text": "..."}' : ''}`,
    `${capitalize(names.query)}${hasText ? '($text: String)' : ''}`,
    `${names.query}(\n    ${args.join('\n    ')}\n  )`,
    ['totalCount', ...block('edges', [...block('node', fieldsOf(table)), ...highlights]), PAGE_INFO, COST],
  );
}

function createQuery({ name, kind, table, key, input, required, many, names, rules }: Mutation): string | undefined {
  if (kind !== 'create' || many) return undefined;
  // The token fills these in, and any other value would be refused.
  const isClaimed = (column: Column): boolean =>
    key.includes(column as KeyColumn) && rules.some(({ claim }) => claim?.column === column);
  const given = [
    ...new Set([...key, ...required, ...input.filter((one) => one.required), ...input.slice(0, MAX_INPUTS)]),
  ].filter((one) => !isClaimed(one));
  const values = given.map((column) => {
    const example = exampleOf(column, writtenTypeOf(column, table));
    // A create never overwrites, and most tables that are keyed by a number have a row 1.
    const isTaken = example === '1' && column === key.at(-1) && !column.bounds;
    return `\n    ${column.field}: ${isTaken ? UNUSED_NUMBER : example}`;
  });
  return operation(
    `This writes a row to ${table.names.row}. Change the values first: ${names.input} lists them all.`,
    capitalize(name),
    given.length > 0 ? `${name}(input: {${values.join('')}\n  })` : name,
    block('node', fieldsOf(table)),
    'mutation',
  );
}

function changesQuery([table, names]: [Table, { field: string }]): string {
  return operation(
    `Run this, and then write to ${table.names.row} from another window or with any SDK. Each change shows here.`,
    capitalize(names.field),
    fieldWithArguments(table.sources[0] as Source, [], names.field),
    ['kind', 'since', ...block('node', fieldsOf(table))],
    'subscription',
  );
}

/** Working queries over the schema being served, one for each of its features, for GraphiQL's opening tabs. */
export function exampleQueries({ tables, mutations, live, searchIndexes }: Catalog): string[] {
  // Tables with the most indexes and relations come first, because a newcomer is most likely looking for those.
  const richness = ({ table }: Source): number => table.sources.length + table.relations.length;
  const needsRole = (source: Source): number =>
    Number(!keyNeededFor(source) || source.key.some((column) => isGuarded(source.table, column)));
  const sources = tables.flatMap((table) => table.sources.filter((source) => table.isRoot && !source.building));
  sources.sort((a, b) => needsRole(a) - needsRole(b) || richness(b) - richness(a));
  // The last mutation is used. That prefers a live table, whose write shows up in the subscription tab, and then the
  // config's own mutations, which come after those that `write` generates.
  const writes = mutations.toSorted((a, b) => Number(live.has(a.table)) - Number(live.has(b.table)));
  const firstOf = (make: (source: Source) => string | undefined): string[] =>
    sources.flatMap((source) => make(source) ?? []).slice(0, 1);
  const queries = [
    ...sources
      .filter(({ kind }) => kind === 'table')
      .slice(0, MAX_TABLE_TABS)
      .map(pageQuery),
    ...firstOf(filterQuery),
    ...firstOf((source) => (source.kind === 'table' ? undefined : pageQuery(source))),
    ...firstOf(relationQuery),
    ...firstOf(versionsQuery),
    ...searchIndexes.flatMap((index) => searchQuery(index) ?? []).slice(-1),
    ...writes.flatMap((mutation) => createQuery(mutation) ?? []).slice(-1),
    ...[...live].slice(0, 1).map(changesQuery),
  ];
  return queries.length > 0 ? queries : [NO_TABLES];
}
