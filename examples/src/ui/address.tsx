import { type MouseEvent, type ReactNode, useSyncExternalStore } from 'react';

// The view and all its settings are in the URL, so reloading, Back and a copied link lead to the same place.

type Params = Record<string, string>;

function go(search: string, isInPlace = false): void {
  if (search === location.search) return;
  // Each entry's state is an id, under which a list remembers where the reader was.
  history[isInPlace ? 'replaceState' : 'pushState'](crypto.randomUUID(), '', search);
  dispatchEvent(new PopStateEvent('popstate'));
}

function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

/** A change that is made in place adds no history entry. */
export function setParams(changes: Params, { isInPlace = false } = {}): void {
  go(`?${new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes })}`, isInPlace);
}

export function useParam(name: string, fallback = ''): [string, (value: string) => void] {
  const value = useSyncExternalStore(subscribe, () => new URLSearchParams(location.search).get(name));
  return [value ?? fallback, (next) => setParams({ [name]: next })];
}

/** One of the keys of `options`. It is the first, unless the URL names another. */
export function useOption<Key extends string>(name: string, options: Record<Key, unknown>): [Key, (to: Key) => void] {
  const [value, set] = useParam(name);
  return [(Object.hasOwn(options, value) ? value : Object.keys(options)[0]) as Key, set];
}

export function Link({ to, isCurrent, children }: { to: Params; isCurrent?: boolean; children: ReactNode }): ReactNode {
  const href = `?${new URLSearchParams(to)}`;
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(href);
  }
  return (
    <a href={href} aria-current={isCurrent ? 'page' : undefined} onClick={follow}>
      {children}
    </a>
  );
}
