import type { Catalog } from '../../catalog/model.js';
import { DEV_SCRIPT } from './dev-script.js';
import { exampleQueries } from './example-queries.js';
import { FETCHER_SCRIPT } from './fetcher-script.js';
import { TABS_SCRIPT } from './tabs-script.js';

/** Gives the state of `dev`, which the page shows to callers on its machine. */
export type DevPage = () => {
  /** Differs for each schema that is built. */
  readonly build: string;
  /** Why the last change to the config was rejected. */
  readonly problem: string | undefined;
  readonly warnings: readonly string[];
  /** The callers of `--as`, each with its Authorization header. */
  readonly callers: readonly { name: string; header: string }[];
};

interface PageReply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer<ArrayBuffer>;
}

const STYLE = `
  body { display: flex; flex-direction: column; height: 100dvh }
  #root { flex: 1; min-height: 0 }
  #root .graphiql-container { height: 100% }
  /* A tab keeps an offset from its first layout, which takes effect on focus and moves it from under the click. */
  .graphiql-tab { transform: none !important }
  .graphiql-container .graphiql-tab-active { position: sticky; left: 0; right: 0; z-index: 1 !important }
  .graphiql-logo { white-space: nowrap }
  @media (max-width: 1400px) { .graphiql-logo span { display: none } }
  .dev-caller, .dev-notice:not(:empty), .dev-warnings {
    flex: none; max-height: 25dvh; overflow: auto; padding: 6px 16px; font: 14px/1.5 sans-serif;
    overflow-wrap: anywhere;
  }
  .dev-caller { background: #2b3648; color: white }
  .dev-caller select { max-width: 65%; margin-left: 8px; font: inherit }
  .dev-notice { background: #a61b1b; color: white }
  .dev-warnings { background: #fff3cd; color: #4d3800 }
  .dev-warnings p { margin: 4px 0 }
  @media (max-width: 700px) {
    .graphiql-container { --sidebar-width: 44px }
    .graphiql-container .graphiql-sessions { margin: 4px }
    .graphiql-container #graphiql-session { flex-direction: column }
    .graphiql-container .graphiql-editors, .graphiql-container .graphiql-response { min-height: 0; width: auto }
    .graphiql-container .graphiql-query-editor { min-height: 0; overflow: hidden }
    .graphiql-container .graphiql-logo, #graphiql-session > .graphiql-horizontal-drag-bar { display: none }
  }`;

/** Browser code that joins the other scripts into the props of GraphiQL. */
const PROPS_SCRIPT = `
  let openTab = restoreTabs();
  let hasHeaders = false;
  let onHeadersChange;
  globalThis.graphiqlProps = {
    title: 'tablestore-graphql',
    fetcher,
    storage,
    initialQuery: openTab.query ?? '',
    initialVariables: openTab.variables ?? '',
    initialHeaders: '',
    // An empty default stops GraphiQL from adding its welcome tab.
    defaultQuery: '',
    shouldPersistHeaders: false,
    // The default puts the query into the address, which a long query makes too long to load.
    onEditQuery() {},
    onTabChange(state) {
      const before = openTab;
      openTab = state.tabs[state.activeTabIndex];
      hasHeaders = state.tabs.some(({ headers }) => headers?.trim());
      // GraphiQL shows every result in the open tab, and does not stop the operation when a tab is added.
      if (openTab.id !== before.id) running = running?.abort();
      if (openTab.headers !== before.headers) onHeadersChange?.();
      saveTabs(state);
    },
  };
  // GraphiQL handles Ctrl-Enter only in an editor, and no editor has the focus at first or after a click on a tab.
  addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    document.querySelector('.graphiql-execute-button')?.click();
  });`;

/** What an open page polls to notice changes. */
export const devStatusOf = (catalog: Catalog, dev: DevPage): object => ({
  ...dev(),
  examples: exampleQueries(catalog),
});

/** Escapes "<", because a column name such as "</script>" would otherwise end the script element. */
const literal = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

/** Renders GraphiQL as one self-contained page. Its package is large, so it is loaded on first use. */
export async function renderGraphiqlPage(catalog: Catalog, dev?: DevPage): Promise<PageReply> {
  const scripts = [`const examples = ${literal(exampleQueries(catalog))};`, TABS_SCRIPT, FETCHER_SCRIPT, PROPS_SCRIPT];
  if (dev) scripts.push(`let status = ${literal(devStatusOf(catalog, dev))};`, DEV_SCRIPT);
  const head = [
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<style>${STYLE}</style>`,
    `<script>(() => {${scripts.join('\n')}})()</script>`,
  ];
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  // The package writes its options as GraphiQL's props in JSON, which cannot hold functions. Ours take their place.
  const options = { title: 'tablestore-graphql' };
  const html = renderGraphiQL(options)
    .replace(JSON.stringify(options), 'graphiqlProps')
    .replace('</head>', () => `${head.join('')}</head>`);
  return {
    status: 200,
    headers: { 'content-type': 'text/html; charset=utf-8', 'x-frame-options': 'DENY' },
    body: Buffer.from(html),
  };
}
