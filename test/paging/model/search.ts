// Random walks of a search index, and the sorted array that they are held to.
import assert from 'node:assert/strict';
import { onTestFinished } from 'vitest';
import { catchUp, createLoadedIndex, plainField, textField, vectorField } from '../../support/search.js';
import { startGateway, startInstance } from '../../support/stack.js';
import { CELL_VALUES, KEY_VALUES, someOf, times } from './values.js';

const COLUMNS = { s: 'STRING', i: 'INTEGER', d: 'DOUBLE', b: 'BOOLEAN' };
const KEY = { p: 'STRING', n: 'INTEGER' };
const TYPES = { ...COLUMNS, ...KEY };
const VALUES = { ...CELL_VALUES, p: KEY_VALUES.STRING.filter((text) => text.length < 20), n: KEY_VALUES.INTEGER };
const valuesOf = (name) => VALUES[name] ?? VALUES[TYPES[name]];
const toJson = (value) => (typeof value === 'bigint' ? `${value}` : value);

const compare = (a, b) =>
  typeof a === 'string' ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : Number(a > b) - Number(a < b);

function sorted(rows, orderBy) {
  const steps = [...orderBy, { field: 'p' }, { field: 'n' }];
  const byStep = ({ field, order }, { [field]: a }, { [field]: b }) =>
    a === undefined || b === undefined
      ? Number(a === undefined) - Number(b === undefined)
      : (order === 'DESC' ? -1 : 1) * compare(a, b);
  return rows.toSorted((a, b) => steps.reduce((order, step) => order || byStep(step, a, b), 0));
}

function randomRow(random, key) {
  const present = someOf(random, Object.keys(COLUMNS), 0.8);
  return { ...key, ...Object.fromEntries(present.map((name) => [name, random.pick(valuesOf(name))])) };
}

// A row's words and its vector follow from its number. The rows lie on a line, each at a place of its own.
const WORDS = { green: 2, tea: 3, gift: 5, box: 7 };
const wordsOf = (tag) => Object.keys(WORDS).filter((word) => Number(tag.slice(1)) % WORDS[word] === 0);
const placeOf = (tag) => (Number(tag.slice(1)) * 37) % 1009;

function putOf({ p, n, ...columns }) {
  const [title = '', ...body] = wordsOf(columns.tag);
  return { key: { p, n }, columns: { ...columns, title, body: body.join(' '), v: `[${placeOf(columns.tag)}]` } };
}

function randomFilter(random, fields, depth = 0) {
  if (depth < 2 && random.chance(0.35)) {
    const inner = () => randomFilter(random, fields, depth + 1);
    return random.chance(0.35)
      ? { not: inner() }
      : { [random.pick(['and', 'or'])]: times(random.between(0, 3), inner) };
  }
  const field = random.pick(fields);
  const strings = TYPES[field] === 'STRING' ? ['startsWith', 'contains'] : [];
  const operator = random.pick(['eq', 'neq', 'gt', 'gte', 'lt', 'lte', 'in', 'isNull', ...strings]);
  const operands = { in: someOf(random, valuesOf(field)).map(toJson), isNull: random.chance(0.5) };
  return { [field]: { [operator]: operands[operator] ?? toJson(random.pick(valuesOf(field))) } };
}

/** One table of about 300 rows, whose index has all, some or none of the key, behind a roomy gateway and a tight one. */
export async function startSearchWorld(random, { awkward, indexedKey, counts }) {
  const instance = await startInstance({ awkward });
  const { client } = instance;
  const keys = VALUES.p.flatMap((p) => VALUES.n.map((n) => ({ p, n })));
  const rows = keys.map((key, at) => ({ ...randomRow(random, key), tag: `r${at}` }));
  const fields = [...Object.keys(COLUMNS), ...indexedKey];
  await client.createTable({ name: 't', key: Object.entries(KEY).map(([name, type]) => ({ name, type })) });
  await client.batchWriteRow('t', rows.map(putOf));
  await createLoadedIndex(client, 't', [
    ...fields.map((name) => plainField(name, TYPES[name])),
    plainField('tag', 'STRING'),
    textField('title'),
    textField('body'),
    vectorField('v', 1, 'VM_EUCLIDEAN'),
  ]);
  const columns = Object.fromEntries(
    Object.entries({ ...COLUMNS, tag: 'STRING', other: 'STRING' }).map(([name, type]) => [name, type.toLowerCase()]),
  );
  Object.assign(columns, { title: 'string', body: 'string', v: { as: ['Float'] } });
  const [roomy, tight] = await Promise.all(
    [100_000, 160].map((capacityUnits) =>
      startGateway(instance, {
        config: { tables: { t: { columns, search: ['t_search'] } }, limits: { capacityUnits, timeoutMs: 600_000 } },
      }),
    ),
  );
  onTestFinished(async () => {
    await Promise.all([roomy.close(), tight.close()]);
    await instance.close();
  });
  const world = {
    rows,
    fields,
    isKeyIndexed: indexedKey.length === 2,
    last: undefined,
    count: (what) => counts.set(what, (counts.get(what) ?? 0) + 1),
    catchUp: () => catchUp(client, 't'),
    /** Changes or deletes some rows, or brings them back, and gives their tags. */
    async write(favourite) {
      const places = [
        ...new Set([favourite, ...times(random.between(1, 40), () => random.between(0, keys.length - 1))]),
      ];
      const writes = places.map((at) => {
        rows[at] = random.chance(0.3) ? undefined : { ...randomRow(random, keys[at]), tag: `r${at}` };
        return rows[at] ? putOf(rows[at]) : { type: 'delete', key: keys[at] };
      });
      await client.batchWriteRow('t', writes);
      return places.map((at) => `r${at}`);
    },
    async send(document, variables, isTight) {
      instance.takeReads();
      const { data, errors, extensions } = await (isTight ? tight : roomy).query(document, variables);
      world.last = { variables, isTight, errors };
      assert.equal(errors, undefined);
      assert.equal(extensions.cost.calls, instance.takeReads().length);
      return data.page;
    },
  };
  return world;
}

const RANGE = 'query ($filter: TFilter) { page: t(filter: $filter, first: 1000) { nodes { tag } } }';
const SEARCH = `query (
  $filter: TSearchFilter, $orderBy: [TSearchOrder!], $first: Int, $after: String, $last: Int, $before: String, $offset: Int,
  $fromTable: Boolean! = false
) {
  page: tSearch(filter: $filter, orderBy: $orderBy, first: $first, after: $after, last: $last, before: $before, offset: $offset) {
    edges { cursor node { tag other @include(if: $fromTable) } }
    pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
    cost { budgetExhausted }
  }
}`;
const tagsOf = ({ edges }) => edges.map(({ node }) => node.tag);

/** The matches are those of the same filter through a range, and their order is that of the sorted array. */
export async function checkSearchWalk(random, world) {
  const filter = random.chance(0.5) ? randomFilter(random, world.fields) : undefined;
  const orderBy = [...new Set(times(random.between(0, 3), () => random.pick(world.fields)))].map((field) => ({
    field,
    order: random.pick(['ASC', 'DESC']),
  }));
  const matching = new Set((await world.send(RANGE, { filter })).nodes.map(({ tag }) => tag));
  const matches = world.rows.filter((row) => matching.has(row?.tag));
  let expected = sorted(matches, orderBy).map(({ tag }) => tag);
  const whole = await world.send(SEARCH, { filter, orderBy, first: 1000 });
  assert.deepEqual(tagsOf(whole), expected);
  if (filter && expected.length > 0) world.count('filters held to a range');

  const goesBack = world.isKeyIndexed || orderBy.length > 0;
  const fromEnd = goesBack && random.chance(0.5);
  const [sizeName, near, far] = fromEnd ? ['last', 'before', 'after'] : ['first', 'after', 'before'];
  const variables = { filter, orderBy, fromTable: random.chance(0.4) };
  const edges = fromEnd ? whole.edges.toReversed() : whole.edges;
  const [start, end] = times(2, () => random.between(0, edges.length - 1)).sort((a, b) => a - b);
  const [hasStart, hasEnd] = [random.chance(0.5), goesBack && random.chance(0.3)].map((has) => has && edges.length > 0);
  if (hasEnd) variables[far] = edges[end].cursor;
  if (hasStart && (hasEnd || random.chance(0.7))) variables[near] = edges[start].cursor;
  else if (hasStart) variables.offset = start + 1;
  expected = edges.slice(hasStart ? start + 1 : 0, hasEnd ? end : undefined).map(({ node }) => node.tag);

  const isTight = random.chance(0.25);
  const hasWrites = !isTight && variables.offset === undefined && random.chance(0.3);
  const [seen, written] = [[], new Set()];
  for (let more = true; more; ) {
    const size = random.pick([1, 7, 30, 101, 170]);
    const page = await world.send(SEARCH, { ...variables, [sizeName]: size }, isTight);
    const { pageInfo, cost } = page;
    const tags = fromEnd ? tagsOf(page).reverse() : tagsOf(page);
    more = fromEnd ? pageInfo.hasPreviousPage : pageInfo.hasNextPage;
    assert.equal(fromEnd ? pageInfo.hasNextPage : pageInfo.hasPreviousPage, near in variables || 'offset' in variables);
    if (cost.budgetExhausted) world.count('budget stops');
    else if (hasWrites) assert.ok(tags.length === size || !more, 'The page is short.');
    else
      assert.deepEqual(
        [tags, more],
        [expected.slice(seen.length, seen.length + size), expected.length > seen.length + size],
      );
    seen.push(...tags);
    variables[near] = fromEnd ? pageInfo.startCursor : pageInfo.endCursor;
    if (tags.length > 100) world.count('pages above 100 rows');
    if (tags.length > 0) world.count(`${sizeName} pages with the key ${world.isKeyIndexed ? '' : 'not '}indexed`);
    if (!hasWrites || !more) continue;
    // The cursor's own row is the hardest one to lose.
    for (const tag of await world.write(random.chance(0.5) ? Number(tags.at(-1).slice(1)) : 0)) written.add(tag);
    world.count('writes between pages');
  }
  const untouched = (tags) => tags.filter((tag) => !written.has(tag));
  assert.deepEqual(untouched(seen), untouched(expected));
  if (hasStart && hasEnd) world.count('"after" with "before"');
  if (variables.offset) world.count('offsets');
  if (hasWrites) await world.catchUp();
}

const RANKED = `query (
  $filter: TSearchFilter, $text: String, $words: Words, $nearest: TSearchNearest, $first: Int, $after: String, $fromTable: Boolean!
) {
  page: tSearch(filter: $filter, text: $text, words: $words, nearest: $nearest, first: $first, after: $after) {
    edges { score node { tag other @include(if: $fromTable) } }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** A walk by relevance gives each match once, best first. `nearest` gives the nearest of the same matches. */
export async function checkRankedSearch(random, world) {
  const filter = random.chance(0.5) ? randomFilter(random, world.fields) : undefined;
  const [sought, words] = [someOf(random, Object.keys(WORDS), 0.5), random.pick(['ALL', 'ANY'])];
  const hasWords = (tag) => sought[words === 'ALL' ? 'every' : 'some']((word) => wordsOf(tag).includes(word));
  const matches = (await world.send(RANGE, { filter })).nodes
    .map(({ tag }) => tag)
    .filter((tag) => sought.length === 0 || hasWords(tag));
  const variables = { filter, text: sought.join(' '), words, fromTable: random.chance(0.4) };

  const [place, first] = [random.between(0, 1008) + 0.25, random.pick([1, 7, 30, 170])];
  const nearest = await world.send(RANKED, { ...variables, nearest: { field: 'v', vector: [place] }, first });
  const distanceOf = (tag) => Math.abs(placeOf(tag) - place);
  assert.deepEqual(tagsOf(nearest), matches.toSorted((a, b) => distanceOf(a) - distanceOf(b)).slice(0, first));
  assert.equal(nearest.pageInfo.hasNextPage, false);
  if (matches.length > first) world.count('nearest rows among more matches');
  if (sought.length === 0) return;

  const edges = [];
  for (let hasNextPage = true; hasNextPage; ) {
    const page = await world.send(RANKED, { ...variables, first: random.pick([7, 30, 101]) });
    edges.push(...page.edges);
    ({ hasNextPage, endCursor: variables.after } = page.pageInfo);
  }
  assert.deepEqual(tagsOf({ edges }).sort(), matches.sort());
  assert.ok(edges.every(({ score }, at) => score > 0 && score <= (edges[at - 1]?.score ?? Infinity)));
  if (sought.length > 1 && matches.length > 0) world.count(`walks for ${words} of several words`);
}
