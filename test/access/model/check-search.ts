import assert from 'node:assert/strict';
import { someOf } from '../../paging/model/values.js';
import { createLoadedIndex, plainField, vectorField } from '../../support/search.js';
import { countCases } from './cases.js';
import {
  checkErrors,
  codesOf,
  expectedNode,
  NODE_VARIABLES,
  nodeSelection,
  REFUSALS,
  randomSelection,
  shownValue,
  toJson,
  typeName,
  withEmptyRelations,
} from './nodes.js';
import {
  columnsOf,
  compareRows,
  guardsOf,
  isHidden,
  liveRules,
  namedRows,
  passes,
  seesColumn,
  testedBy,
} from './oracle.js';
import { INTEGERS, STRINGS, storedKey, typeOf, VALUES } from './tables.js';

const TEXTS = ['tag', 'x'];

const withoutVector = (node) => (node.cells ? { ...node, cells: node.cells.filter(({ name }) => name !== 'v') } : node);

/** Gives the table an index of most of its stored columns. It then keeps one version, as the service requires. */
export async function addSearchIndex(random, table, client) {
  const stored = Object.keys(VALUES).filter((name) => !table.unstored.includes(name));
  table.indexed = someOf(random, stored, 0.9);
  const plain = [
    ...table.indexed,
    ...someOf(
      random,
      table.derived.map(({ name }) => name),
      0.7,
    ),
  ];
  await client.updateTable(table.name, { maxVersions: 1 });
  // The rows' vectors lie on a line, in the order of `table.rows`.
  await client.batchWriteRow(
    table.name,
    table.rows.map(({ values }, at) => ({ type: 'update', key: storedKey(table, values), columns: { v: `[${at}]` } })),
  );
  await createLoadedIndex(client, table.name, [
    vectorField('v', 1, 'VM_EUCLIDEAN'),
    ...plain.map((name) => plainField(name, typeOf(table, name))),
    ...TEXTS.map((fieldName) => ({ fieldName, fieldType: 'TEXT', analyzer: 'split', enableHighlighting: true })),
  ]);
}

/** Serves the index. The column of the vectors gets the rules of `x`, so that the oracle knows who may read it. */
export function withSearch(table, config) {
  const { access, hidden } = config.columns.x;
  const columns = { ...config.columns, v: { as: ['Float'], access, hidden } };
  return { ...config, columns, search: [`${table.name}_search`] };
}

/** Walks a random search to its end, and asserts that its rows, count, groups and highlights are the oracle's. */
export async function checkSearch(random, world, caller, table) {
  // The boolean is indexed only for the rules to test.
  const shown = table.indexed.filter((name) => name !== 'f' && !isHidden(table, name));
  const guarded = shown.filter((name) => guardsOf(table, name).length > 0);
  const live = liveRules(caller, table);
  const wanted = [...live.flatMap((rule) => (rule.via ? columnsOf(table, rule) : [])), ...someOf(random, shown, 0.1)];
  const given = Object.fromEntries(
    someOf(
      random,
      wanted.filter((name) => shown.includes(name)),
      0.9,
    ).map((name) => [name, someOf(random, VALUES[name], 0.8)]),
  );
  const orderBy = [...new Set([random.pick([...guarded, ...shown]), ...someOf(random, shown, 0.2)])]
    .filter((field) => field && random.chance(0.8))
    .map((field) => ({ field, order: random.pick(['ASC', 'DESC']) }));
  const by = random.pick([...guarded, ...shown].filter((name) => [...STRINGS, ...INTEGERS].includes(name)));
  if (!by) return;
  // Each of these words is in one cell of the whole table.
  const sought = random.chance(0.3) ? { row: random.pick(table.rows), column: random.pick(TEXTS) } : undefined;
  const text =
    sought && typeof sought.row.values[sought.column] === 'string' ? sought.row.values[sought.column] : undefined;

  const rules = live.filter((rule) =>
    columnsOf(table, rule).every(
      (name) => table.indexed.includes(name) && (testedBy(rule).includes(name) || name in given),
    ),
  );
  const asked = namedRows(table.rows, given);
  const inScope = asked.filter(({ values }) => passes(caller, table, values, rules));
  const isBlindTo = (name) => inScope.some(({ values }) => !seesColumn(caller, table, values, name));
  const isOpen = (name) => guardsOf(table, name).every((guards) => passes(caller, table, {}, guards));
  const tested = [...Object.keys(given), ...orderBy.map(({ field }) => field)];

  const type = `${typeName(table)}Search`;
  const document = `query ($text: String, $filter: ${type}Filter, $orderBy: [${type}Order!], $first: Int, $after: String, ${NODE_VARIABLES}) {
    page: ${table.name}Search(text: $text, filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
      edges { cursor score highlights { field parts { text } } node { ${nodeSelection(table)} } }
      pageInfo { hasNextPage endCursor }
      totalCount
      groups(by: ${by}) { key count }
    }
  }`;
  const selection = randomSelection(random);
  const filter = Object.fromEntries(
    Object.entries(given).map(([name, list]) => [name, { in: list.map((one) => toJson(name, one)) }]),
  );
  const variables = { text, filter, orderBy, ...selection, first: random.pick([2, 5, 30]) };

  const edges = [];
  let page: { totalCount: number; groups: unknown } | undefined;
  for (let hasNextPage = true; hasNextPage; ) {
    const answer = await world.send(caller, document, variables);
    page = answer.data.page;
    if (!page) {
      const mayFail = rules.length === 0 || !tested.every(isOpen);
      assert.ok(mayFail && REFUSALS.includes(codesOf(answer)[0]), `Refused with ${codesOf(answer)}.`);
      return world.count('refused searches');
    }
    assert.ok(rules.length > 0 && !tested.some(isBlindTo), 'This must be refused.');
    const errors = answer.errors?.filter(
      ({ path, extensions }) => path.at(-1) !== 'groups' || extensions.code !== 'FORBIDDEN',
    );
    checkErrors(caller, table, { errors }, inScope);
    edges.push(...page.edges);
    ({ hasNextPage, endCursor: variables.after } = page.pageInfo);
  }

  // A column with a rule is searched only where that rule is proved for every match.
  const isSearched = () =>
    !isHidden(table, sought.column) && (isOpen(sought.column) || (!isBlindTo(sought.column) && edges.length > 0));
  const byTerm = ({ field, order }, { [field]: a }, { [field]: b }) =>
    Number(a === undefined) - Number(b === undefined) || (order === 'DESC' ? -1 : 1) * (Number(a > b) - Number(a < b));
  const rows = inScope
    .filter((row) => text === undefined || (row === sought.row && isSearched()))
    .sort(
      (a, b) =>
        orderBy.reduce((order, term) => order || byTerm(term, a.values, b.values), 0) ||
        compareRows(table.sources[0], a, b),
    );
  assert.deepEqual(
    edges.map(({ node, highlights }) => [withEmptyRelations(table, withoutVector(node)), highlights]),
    rows.map((row) => [
      expectedNode(caller, table, row, selection),
      text ? [{ field: sought.column, parts: [{ text }] }] : [],
    ]),
  );
  assert.equal(page.totalCount, rows.length);
  if (!passes(caller, table, {}, rules))
    assert.ok(
      edges.every(({ score }) => score === null || Number.isInteger(score)),
      "A score is the index's own.",
    );

  if (page.groups) {
    assert.ok(!isBlindTo(by), 'These groups must be refused.');
    const keys = rows.map(({ values }) => shownValue(table, by, values[by]));
    const groups = [...VALUES[by].map(String), null].map((key) => ({
      key,
      count: keys.filter((one) => one === key).length,
    }));
    assert.deepEqual(
      page.groups,
      groups.filter(({ count }) => count > 0),
    );
  } else {
    assert.ok(!isOpen(by), 'These groups must be given.');
    world.count('refused groups');
  }
  await checkRanked(world.rankingRandom, world, { caller, table, filter, inScope, isOpen, isBlindTo });
  if (text && inScope.includes(sought.row) && rows.length === 0) world.count('words in a closed column');
  if (!text) countCases(world, 'searches', caller, table, { rules, shown: rows, asked });
  if (rows.length === 0) return;
  world.count(text ? 'highlights' : 'walks');
  if (rules.some(({ via }) => via)) world.count('walks under via');
  if (rules.length > 1) world.count('walks under several rules');
  if (!tested.every(isOpen)) world.count('walks that test a column with a rule');
}

/** Asks for any of several words, and for the nearest rows, under a filter that the caller is known to be allowed. */
async function checkRanked(random, world, { caller, table, filter, inScope, isOpen, isBlindTo }) {
  const search = async (args) => {
    const document = `query ($filter: ${typeName(table)}SearchFilter) {
      page: ${table.name}Search(filter: $filter, ${args}) { nodes { id } }
    }`;
    const answer = await world.send(caller, document, { filter });
    return answer.data.page?.nodes.map(({ id }) => id) ?? codesOf(answer)[0];
  };

  const sought = someOf(random, table.rows, 0.4).map((row) => ({ row, column: random.pick(TEXTS) }));
  const cells = sought.filter(({ row, column }) => typeof row.values[column] === 'string');
  const text = ['other', ...cells.map(({ row, column }) => row.values[column])].join(' ');
  const found = await search(`text: "${text}", words: ANY, first: 30`);
  const idsWhere = (isSearched) =>
    cells
      .filter(({ row, column }) => inScope.includes(row) && !isHidden(table, column) && isSearched(column))
      .map(({ row }) => row.id);
  // A column whose rule holds in every match may still go unsearched, if the gateway cannot prove that.
  const [least, most] = [idsWhere(isOpen), idsWhere((column) => !isBlindTo(column))];
  assert.ok(least.every((id) => found.includes(id)) && found.every((id) => most.includes(id)), 'These are other rows.');
  if (found.length > 1) world.count('searches for any word');

  if (isHidden(table, 'x')) return;
  const place = random.between(0, table.rows.length) + 0.25;
  const nearest = await search(`nearest: { field: v, vector: [${place}] }, first: 2`);
  if (nearest === 'FORBIDDEN') {
    assert.ok(!isOpen('x'), 'These nearest rows must be given.');
    return world.count('refused vectors');
  }
  assert.ok(!isBlindTo('x'), 'These nearest rows must be refused.');
  const distanceOf = (row) => Math.abs(table.rows.indexOf(row) - place);
  const expected = inScope.toSorted((a, b) => distanceOf(a) - distanceOf(b)).slice(0, 2);
  assert.deepEqual(
    nearest,
    expected.map(({ id }) => id),
  );
  if (expected.length > 0 && inScope.length < table.rows.length) world.count('nearest rows of a part of the table');
}
