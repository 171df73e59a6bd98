/**
 * Browser code that chooses the tabs to open, and saves them. Each window has its own tabs in sessionStorage. A new
 * window starts from localStorage, to which every window writes only the tabs that it has changed.
 */
export const TABS_SCRIPT: string = String.raw`
  const [TABS, EXAMPLES] = ['graphiql:tabState', 'tablestore-graphql:examples'];
  const readFrom = (store, key) => { try { return JSON.parse(store.getItem(key)); } catch { return null; } };
  const read = (key) => readFrom(sessionStorage, key) ?? readFrom(localStorage, key);
  const write = (key, value, shared = value) => {
    try {
      sessionStorage.setItem(key, JSON.stringify(value));
      localStorage.setItem(key, JSON.stringify(shared));
    } catch (error) {
      console.warn('The storage of the browser is full, so the tabs were not saved.', error);
    }
  };
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  const titleOf = (query) => /^(?:query|mutation|subscription) (\w+)/m.exec(query)?.[1] ?? '<untitled>';
  const tabOf = (query) => ({ id: String(Math.random()), title: titleOf(query), query });

  let saved = read(TABS) ?? { tabs: [] };
  function saveTabs({ tabs: all, activeTabIndex }) {
    // Headers hold tokens, which the next program on this port could read from the browser's storage.
    const tabs = all.map(({ id, title, query, variables }) =>
      ({ id, title, query, variables: variables || null, headers: null, operationName: null, response: null }));
    const shared = new Map(readFrom(localStorage, TABS)?.tabs?.map((tab) => [tab.id, tab]));
    for (const old of saved.tabs)
      if (!tabs.some(({ id }) => id === old.id) && same(old, shared.get(old.id))) shared.delete(old.id);
    for (const tab of tabs) if (!saved.tabs.some((old) => same(old, tab))) shared.set(tab.id, tab);
    saved = { tabs, activeTabIndex };
    const ids = [...new Set([...tabs.map(({ id }) => id), ...shared.keys()])].filter((id) => shared.has(id));
    write(TABS, saved, { tabs: ids.map((id) => shared.get(id)), activeTabIndex: ids.indexOf(tabs[activeTabIndex].id) });
  }

  /** Replaces the old examples with the current ones, and keeps the user's queries, variables and active tab. */
  function restoreTabs() {
    const former = read(EXAMPLES) ?? [];
    let tabs = structuredClone(saved.tabs);
    let open = tabs[saved.activeTabIndex];

    const linked = new URLSearchParams(location.search).get('query');
    if (linked && linked !== open?.query) {
      open = tabs.find(({ query }) => query === linked);
      if (!open) tabs.push((open = tabOf(linked)));
    }
    history.replaceState({}, '', location.pathname);

    if (saved.tabs.length === 0 || !same(former, examples)) {
      const fresh = examples.map((query) => {
        const old = tabs.find((tab) => tab.query === query)
          ?? tabs.find((tab) => former.includes(tab.query) && tab.title === titleOf(query));
        // The id is the same in every window, so that the shared tabs hold a new example only once.
        return Object.assign(old ?? { ...tabOf(query), id: query }, { query });
      });
      const isOwn = ({ query, variables }) => variables?.trim() || (query && !former.includes(query));
      tabs = [...new Set([...fresh, ...tabs.filter(isOwn)])];
      for (const tab of tabs) if (tabs.find(({ id }) => id === tab.id) !== tab) tab.id = String(Math.random());
    }
    write(EXAMPLES, examples);
    saveTabs({ tabs, activeTabIndex: Math.max(0, tabs.indexOf(open)) });
    return saved.tabs[saved.activeTabIndex];
  }

  const storage = {
    getItem: (key) => (key === TABS ? JSON.stringify(saved) : localStorage.getItem(key)),
    setItem: (key, value) => key === TABS || localStorage.setItem(key, value),
    removeItem: (key) => localStorage.removeItem(key),
    clear: () => [localStorage, sessionStorage].forEach((store) => store.clear()),
  };`;
