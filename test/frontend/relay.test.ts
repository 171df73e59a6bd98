import { printSchema } from 'graphql';
import { createElement, Suspense, useEffect } from 'react';
import {
  loadQuery,
  RelayEnvironmentProvider,
  useFragment,
  useLazyLoadQuery,
  usePaginationFragment,
  usePreloadedQuery,
} from 'react-relay';
import { commitMutation, Environment, fetchQuery, Network, requestSubscription } from 'relay-runtime';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { createRelayEnvironment, handlerProvider } from '../../src/frontend/relay.js';
import { describeChanges } from './changes-contract.js';
import {
  ALIASED,
  ARGUMENTS,
  DEFINITIONS,
  FIGURES,
  numbersOf,
  SELECTION,
  startItems,
  WITHOUT_FIGURES,
} from './items.js';
import { describePaging } from './paging-contract.js';
import * as posts from './posts.js';
import { createProject } from './project.js';
import { render } from './react.js';

const fragment = (name, type, more = '') => `fragment ${name} on ${type} @refetchable(queryName: "${name}PageQuery") {
  items(${ARGUMENTS}) @connection(key: "${name}_items") ${SELECTION.replace('{', `{ ${more}`)}
}`;
const documents = {
  rootQuery: `query listsRootQuery(${DEFINITIONS}) { ...listsRoot }`,
  rootFragment: fragment('listsRoot', 'Query'),
  figuresQuery: `query listsFiguresQuery(${DEFINITIONS}) { ...listsFigures }`,
  figuresFragment: fragment('listsFigures', 'Query', FIGURES),
  relationQuery: `query listsRelationQuery(${DEFINITIONS}) { groupsByKey(g: "a") { ...listsRelation } }`,
  relationFragment: fragment('listsRelation', 'GroupsRow'),
  countQuery:
    'query listsCountQuery { items(first: 1, filter: { note: { contains: "o" } }) { nodes { n } totalCount aggregate { count } } }',
  aliasedQuery: `query listsAliasedQuery { page: ${ALIASED} }`,
  nestedQuery: `query listsNestedQuery($on: Boolean!) {
    group: groupsByKey(g: "a") { ...listsNested @include(if: $on) @alias(as: "part") }
  }`,
  nestedFragment: `fragment listsNested on GroupsRow @no_inline { page: ${ALIASED} }`,
  groupsQuery: 'query listsGroupsQuery { groups(after: "damaged") { nodes { g } } }',
  disguisedQuery:
    'query listsDisguisedQuery { groupsByKey(g: "a") { totalCount: items(after: "damaged") { nodes { n } } } }',
};

let items: Awaited<ReturnType<typeof startItems>>;
let artifacts: Record<string, never>;

async function compile(schema, documents) {
  const project = await createProject({
    'schema.graphql': printSchema(schema),
    'relay.config.json': JSON.stringify({
      src: 'src',
      schema: 'schema.graphql',
      language: 'typescript',
      featureFlags: { no_inline: { kind: 'enabled' } },
    }),
    'src/lists.ts': Object.entries(documents)
      .map(([name, text]) => `export const ${name} = graphql\`${text}\`;`)
      .join('\n'),
  });
  try {
    await project.compileRelay('src/lists.ts');
    return await project.import('src/lists.ts');
  } finally {
    await project.remove();
  }
}

beforeAll(async () => {
  items = await startItems();
  artifacts = await compile(items.roomy.gateway.schema, documents);
});
afterAll(() => items.close());

const until = (condition) => vi.waitUntil(condition, { interval: 2, timeout: 30_000 });

function List({ from: artifacts, shape, variables, reference, shown }) {
  const useQuery = reference ? usePreloadedQuery : useLazyLoadQuery;
  const data = useQuery(artifacts[`${shape}Query`], reference ?? variables);
  const pagination = usePaginationFragment(artifacts[`${shape}Fragment`], data.groupsByKey ?? data.boardsByKey ?? data);
  useEffect(() => void Object.assign(shown, pagination));
  return null;
}

function Preloaded({ query, reference, shown }) {
  const data = useFragment(artifacts.nestedFragment, usePreloadedQuery(query, reference).group.part);
  useEffect(() => void Object.assign(shown, data));
  return null;
}

function connect(url, environment = createRelayEnvironment(url), from = artifacts) {
  return {
    async open(shape, variables) {
      const shown = {};
      // Relay has two ways to start a query, and one shape of list tests the second.
      const reference = shape === 'index' ? loadQuery(environment, from.indexQuery, variables) : undefined;
      onTestFinished(() => reference?.dispose());
      const list = createElement(List, { from, shape, variables, reference, shown });
      render(createElement(RelayEnvironmentProvider, { environment }, createElement(Suspense, {}, list)));
      await until(() => shown.data);
      return {
        read: () => ({
          ...(shown.data.items ?? posts.connectionOf(shown.data)),
          pageInfo: { hasNextPage: shown.hasNext, hasPreviousPage: shown.hasPrevious },
        }),
        async more(side, size) {
          const load = side === 'end' ? shown.loadNext : shown.loadPrevious;
          const { data } = shown;
          const error = await new Promise((onComplete) => load(size, { onComplete }));
          await until(() => !shown.isLoadingNext && !shown.isLoadingPrevious && (error || shown.data !== data));
          if (error) throw error;
        },
      };
    },
  };
}

describePaging(() => items, connect);

const postDocuments = Object.fromEntries(
  Object.entries(posts.DOCUMENTS).flatMap(([name, text]) => {
    if (!posts.LISTS[name])
      return [
        [
          name,
          text.replace(
            /^(mutation|subscription) (\w+)/,
            (_, kind, own) => `${kind} lists${own}${kind[0].toUpperCase()}${kind.slice(1)}`,
          ),
        ],
      ];
    const { field, definitions, call, selection } = posts.LISTS[name];
    const [own, isRelation] = [`lists_${name}`, name === 'relation'];
    const body = isRelation ? `, $board: String!) { boardsByKey(board: $board) { ...${own} } }` : `) { ...${own} }`;
    return [
      [`${name}Query`, `query ${own}Query(${definitions}${body}`],
      [
        `${name}Fragment`,
        `fragment ${own} on ${isRelation ? 'BoardsRow' : 'Query'} @refetchable(queryName: "${own}PageQuery") {
          ${call} @connection(key: "${own}_${field}") ${selection}
        }`,
      ],
    ];
  }),
);
let postArtifacts: Record<string, never>;

describeChanges(
  ({ url, headers }, subscriptions) => {
    const environment = createRelayEnvironment(url, { headers, subscriptions });
    return {
      ...connect(url, environment, postArtifacts),
      mutate: (name, variables) =>
        new Promise((onCompleted, onError) =>
          commitMutation(environment, { mutation: postArtifacts[name], variables, onCompleted, onError }),
        ),
      follow(list) {
        const errors = [];
        const onError = ({ message }) => errors.push(message);
        const subscription = postArtifacts.changes;
        onTestFinished(requestSubscription(environment, { subscription, variables: { list }, onError }).dispose);
        return errors;
      },
    };
  },
  async ({ schema }) => {
    postArtifacts = await compile(schema, postDocuments);
  },
);

it("keeps a list whose page failed in an environment of the app's own", async () => {
  const network = Network.create(({ text }, variables) =>
    items.roomy.query(text, { ...variables, after: variables.after && 'damaged' }),
  );
  const environment = new Environment({ network, handlerProvider });
  const list = await connect('', environment).open('root', { first: 2 });
  const variables = { first: 2, after: list.read().edges.at(-1).cursor };
  await fetchQuery(environment, artifacts.rootQuery, variables).toPromise();
  expect(numbersOf((await connect('', environment).open('root', { first: 2 })).read())).toEqual([1, 2]);
});

it('delivers the page when only the count and the aggregate ran out of budget', async () => {
  const data = await fetchQuery(createRelayEnvironment(items.tight.url), artifacts.countQuery, {}).toPromise();
  expect(data.items).toEqual({ nodes: [{ n: 1 }], totalCount: null, aggregate: null });
});

it('delivers the page when figures under aliases ran out of budget', async () => {
  const data = await fetchQuery(createRelayEnvironment(items.tight.url), artifacts.aliasedQuery, {}).toPromise();
  expect(data.page).toMatchObject(WITHOUT_FIGURES);
});

it('does so in a fragment of a preloaded query that has only an id', async () => {
  const { params } = artifacts.nestedQuery;
  const query = { ...artifacts.nestedQuery, params: { ...params, id: 'nested', text: null } };
  const realFetch = fetch;
  const sent = vi.spyOn(globalThis, 'fetch').mockImplementationOnce((url, init) => {
    const { variables } = JSON.parse(init.body);
    return realFetch(url, { ...init, body: JSON.stringify({ query: params.text, variables }) });
  });
  onTestFinished(() => sent.mockRestore());
  const environment = createRelayEnvironment(items.tight.url);
  const reference = loadQuery(environment, query, { on: true });
  onTestFinished(() => reference.dispose());
  const shown = {};
  const page = createElement(Preloaded, { query, reference, shown });
  render(createElement(RelayEnvironmentProvider, { environment }, createElement(Suspense, {}, page)));
  await until(() => shown.page || reference.networkError);
  expect(shown.page).toMatchObject(WITHOUT_FIGURES);
});

it.each(['groupsQuery', 'disguisedQuery'])('fails a list that only has the name of a figure: %s', async (name) => {
  const environment = createRelayEnvironment(items.roomy.url);
  await expect(fetchQuery(environment, artifacts[name], {}).toPromise()).rejects.toThrow('cursor is damaged');
  const reference = loadQuery(environment, artifacts[name], {});
  onTestFinished(() => reference.dispose());
  expect((await until(() => reference.networkError)).message).toContain('cursor is damaged');
});

it('fails a mutation that the gateway refuses', async () => {
  const served = await posts.startPosts();
  onTestFinished(() => served.close());
  const request = { mutation: postArtifacts.create, variables: { input: { board: 'b', n: 1 } } };
  const error = await new Promise((done) =>
    commitMutation(createRelayEnvironment(served.url), { ...request, onCompleted: done, onError: done }),
  );
  expect(error.extensions.code).toBe('UNAUTHENTICATED');
});

it('asks for the headers anew for each request', async () => {
  const sent = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => sent.mockRestore());
  const tokens = ['one', 'two'];
  const environment = createRelayEnvironment(items.roomy.url, { headers: async () => ({ 'x-token': tokens.shift() }) });
  await fetchQuery(environment, artifacts.countQuery, {}).toPromise();
  await fetchQuery(environment, artifacts.countQuery, {}).toPromise();
  expect(sent.mock.calls.map(([, { headers }]) => headers.get('x-token'))).toEqual(['one', 'two']);
});

it('says so if the address is not the GraphQL endpoint', async () => {
  const environment = createRelayEnvironment(items.roomy.url.replace('graphql', 'elsewhere'));
  await expect(fetchQuery(environment, artifacts.countQuery, {}).toPromise()).rejects.toThrow('status 404 and no JSON');
});
