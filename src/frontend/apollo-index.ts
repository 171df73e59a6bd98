import type { ApolloCache } from '@apollo/client';
import { placesIn, type Stored } from './apollo-pages.js';
import type { PagePlaces } from './places.js';

/** The arguments with which `cache.modify` reaches one connection field. */
interface StoredField {
  readonly id: string;
  readonly name: string;
}

/**
 * Remembers which fields of the cache hold each list, so that a live event touches only those. Apollo does not tell a
 * field policy which object it is writing to, so the policy can only report that a list must be looked for again.
 */
class FieldIndex {
  /** The lists that may be in fields that the index does not have yet. */
  readonly outdated = new Set<string>();
  private readonly fields = new Map<string, StoredField[]>();

  constructor(private readonly cache: ApolloCache) {}

  /** A field that was evicted since may be among them, which `cache.modify` ignores. */
  fieldsOf(list: string): readonly StoredField[] {
    if (this.outdated.has(list)) this.rebuild();
    return this.fields.get(list) ?? [];
  }

  /** Goes through the whole cache, and returns the `places` of every page. */
  rebuild(): PagePlaces[] {
    this.outdated.clear();
    this.fields.clear();
    const pages: PagePlaces[] = [];
    for (const [id, object] of Object.entries(this.cache.extract() as Record<string, Record<string, Stored | null>>)) {
      for (const name in object) {
        const places = placesIn(object[name]);
        if (places.length === 0) continue;
        pages.push(...places);
        for (const list of new Set(places.map((page) => page.list)))
          this.fields.set(list, [...(this.fields.get(list) ?? []), { id, name }]);
      }
    }
    return pages;
  }
}

const indexes = new WeakMap<ApolloCache, FieldIndex>();

/** A new index is empty until `rebuild`, which OpenLists causes as a subscription starts or a mutation is answered. */
export function fieldIndexOf(cache: ApolloCache): FieldIndex {
  const index = indexes.get(cache) ?? new FieldIndex(cache);
  indexes.set(cache, index);
  return index;
}

/** Reports that a field has begun to hold a list. A cache that is used without `connectionLink` needs no index. */
export function noteNewCopy(cache: ApolloCache, list: string | undefined): void {
  if (list) indexes.get(cache)?.outdated.add(list);
}
