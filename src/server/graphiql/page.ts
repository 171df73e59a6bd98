import type { Catalog } from '../../catalog/model.js';
import { exampleQueries } from './example-queries.js';

/** What `dev` adds to the page, for callers on its machine. */
export interface DevPage {
  /** An Authorization header for every tab to start with. */
  readonly token: string | undefined;
  readonly status: () => DevStatus;
}

interface PageReply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer<ArrayBuffer>;
}

const STYLE = `
  /* A tab keeps an offset from its first layout, which takes effect on focus and moves it from under the click. */
  .graphiql-tab { transform: none !important }
  .graphiql-logo { white-space: nowrap }
  @media (max-width: 1400px) { .graphiql-logo span { display: none } }
  .dev-notice:not(:empty) {
    position: fixed; inset: auto 16px 16px; z-index: 10; max-width: 560px; margin-left: auto; padding: 12px 16px;
    border-radius: 8px; background: #a61b1b; color: white; font: 14px/1.5 sans-serif; overflow-wrap: anywhere;
  }
  @media (max-width: 700px) {
    .graphiql-container { --sidebar-width: 44px }
    .graphiql-container .graphiql-sessions { margin: 4px }
    .graphiql-container #graphiql-session { flex-direction: column }
    .graphiql-container .graphiql-editors, .graphiql-container .graphiql-response { min-height: 0; width: auto }
    .graphiql-container .graphiql-logo, #graphiql-session > .graphiql-horizontal-drag-bar { display: none }
  }`;

/** Renders GraphiQL as one self-contained page. Its package is large, so it is loaded on first use. */
export async function renderGraphiqlPage(catalog: Catalog, dev?: DevPage): Promise<PageReply> {
  const scripts = [tabsScript(exampleQueries(catalog)), RUN_KEY_SCRIPT];
  if (dev) scripts.push(followScript(dev.status(), catalog.tables.length === 0));
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  // These options go into a script element unescaped, so they may hold only our own text and a JWT.
  const html = renderGraphiQL({
    title: 'tablestore-graphql',
    // The tabs come from the browser's storage. An empty default stops GraphiQL from adding its welcome tab.
    defaultQuery: '',
    defaultHeaders: dev?.token && JSON.stringify({ Authorization: dev.token }),
    // Headers hold tokens, which the next program on this port could read from the browser's storage.
    shouldPersistHeaders: false,
  });
  const head = [
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<style>${STYLE}</style>`,
    ...scripts.map((script) => `<script>${script}</script>`),
  ];
  return {
    status: 200,
    headers: { 'content-type': 'text/html; charset=utf-8', 'x-frame-options': 'DENY' },
    body: Buffer.from(html.replace('</head>', () => `${head.join('')}</head>`)),
  };
}

// The scripts below run in the browser, before GraphiQL starts.

/** The state of `dev`, which an open page polls to notice changes. */
export interface DevStatus {
  /** Differs each time that the command is started. */
  readonly process: string;
  /** The number of schemas that the process has built. */
  readonly build: number;
  /** Why the last change to the config was rejected. */
  readonly problem: string | undefined;
}

const POLL_MS = 1000;

/** Escapes "<", because a column name such as "</script>" would otherwise end the script element. */
const literal = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

/**
 * GraphiQL restores the tabs that it last had on this port, even if the schema was different then. This script replaces
 * the old examples with the current ones. It keeps the user's queries, variables and active tab.
 */
const tabsScript = (queries: readonly string[]): string => String.raw`{
  const read = (key) => { try { return JSON.parse(localStorage.getItem(key)); } catch { return null; } };
  const titleOf = (query) => /^(?:query|mutation|subscription) (\w+)/m.exec(query)?.[1] ?? '<untitled>';
  const tabOf = (query) =>
    ({ id: String(Math.random()), title: titleOf(query), query, variables: null, operationName: null, response: null });

  const examples = ${literal(queries)};
  const former = read('tablestore-graphql:examples') ?? [];
  const saved = read('graphiql:tabState');
  let tabs = saved?.tabs ?? [];
  let open = tabs[saved?.activeTabIndex];

  // GraphiQL keeps the open query in the URL. The URL may also be a link that someone shared.
  const address = new URL(location.href);
  const linked = address.searchParams.get('query');
  if (linked && linked !== open?.query) {
    open = tabs.find(({ query }) => query === linked);
    if (!open) tabs.push((open = tabOf(linked)));
  }

  if (!saved?.tabs?.length || JSON.stringify(former) !== JSON.stringify(examples)) {
    const fresh = examples.map((query) => {
      const old = tabs.find((tab) => tab.query === query)
        ?? tabs.find((tab) => former.includes(tab.query) && tab.title === titleOf(query));
      return old ? Object.assign(old, { query }) : tabOf(query);
    });
    const isOwn = ({ query, variables }) => variables?.trim() || (query && !former.includes(query));
    tabs = [...new Set([...fresh, ...tabs.filter(isOwn)])];
  }
  if (!tabs.includes(open)) open = tabs[0];

  // GraphiQL opens or creates the tab with this query and variables. Stored headers would override the "dev" token.
  localStorage.setItem('graphiql:query', open.query ?? '');
  localStorage.setItem('graphiql:variables', open.variables ?? '');
  localStorage.removeItem('graphiql:headers');
  const state = { activeTabIndex: tabs.indexOf(open), tabs: tabs.map((tab) => ({ ...tab, headers: null })) };
  localStorage.setItem('graphiql:tabState', JSON.stringify(state));
  localStorage.setItem('tablestore-graphql:examples', JSON.stringify(examples));
  address.searchParams.delete('query');
  history.replaceState({}, '', address);
}`;

/** GraphiQL handles Ctrl-Enter only in an editor, and no editor has the focus at first or after a click on a tab. */
const RUN_KEY_SCRIPT: string = `addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
  event.preventDefault();
  document.querySelector('.graphiql-execute-button')?.click();
});`;

/** Fetches each new schema and shows config errors. A restart of `dev` makes a new token, so the page then reloads. */
const followScript = (status: DevStatus, isEmpty: boolean): string => String.raw`{
  let { process, build } = ${literal(status)};
  const notice = Object.assign(document.createElement('div'), { className: 'dev-notice', role: 'alert' });
  const show = (text) => { if (notice.textContent !== text) notice.textContent = text; };
  const follow = async () => {
    const status = await fetch(location.pathname.replace(/\/?$/, '/status'))
      .then((response) => response.json())
      .catch(() => ({}));
    if (!status.process) return show('"tablestore-graphql dev" does not answer. Start it again, and this page will follow.');
    if (status.process !== process || (${isEmpty} && status.build !== build)) {
      process = undefined;
      return location.reload();
    }
    show(status.problem ?? '');
    const refetch = document.querySelector('button[aria-label^="Re-fetch GraphQL schema"]:enabled');
    if (status.build === build || !refetch) return;
    build = status.build;
    refetch.click();
  };
  addEventListener('DOMContentLoaded', async () => {
    document.body.append(notice);
    while (process) {
      if (!document.hidden) await follow();
      await new Promise((resolve) => setTimeout(resolve, ${POLL_MS}));
    }
  });
}`;
