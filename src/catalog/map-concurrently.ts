/** Maps `items` in order with at most `limit` in progress. After a failure, no more are started. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    try {
      for (let at = next++; at < items.length; at = next++) results[at] = await map(items[at] as Item);
    } finally {
      next = items.length;
    }
  };
  await Promise.all(Array.from({ length: limit }, work));
  return results;
}
