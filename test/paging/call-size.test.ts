import { describe, expect, it } from 'vitest';
import { numbers, readAllPages, readPage, rowsOf, scannedBy, useStack } from './harness.js';

const ROWS = 50_000;
const MATCHES = {
  spread: [5000, 15_000, 25_000, 35_000, 45_000],
  together: numbers(25_001, 25_005),
  // Each lies just inside a new call of 5,000 rows, which wastes the most.
  stepped: [5001, 10_002, 15_003, 20_004, 25_005],
};
const columnsOf = (n) => ({
  often: n % 10 === 0 ? 'yes' : 'no',
  ...Object.fromEntries(Object.entries(MATCHES).map(([name, ns]) => [name, ns.includes(n) ? 'yes' : undefined])),
});

// The service applies "eq", and the local server counts `limit` after its filter. It never sees "contains", so there
// `limit` counts rows scanned: the service's other possible reading.
describe('the cost of a filter', () => {
  const columns = Object.keys(columnsOf(1)).map((name) => ({ name, type: 'STRING' }));
  const stack = useStack({
    tables: { t: { columns, rows: rowsOf('a', ROWS, columnsOf) } },
    config: { limits: { timeoutMs: 600_000 } },
  });

  describe.each(['eq', 'contains'])('with "%s"', (operator) => {
    it.each([
      ['spread', 1, 'FORWARD'],
      ['spread', 20, 'BACKWARD'],
      ['together', 1, 'FORWARD'],
      ['together', 3, 'BACKWARD'],
      ['stepped', 1, 'BACKWARD'],
      ['stepped', 2, 'FORWARD'],
    ])('is at most 1.3 tables for a walk of 5 %s matches, %i a page, %s', async (name, first, direction) => {
      const pages = await readAllPages(stack, 't', { first, direction, filter: `{${name}: {${operator}: "yes"}}` });
      const found = pages.flatMap(({ ns }) => ns);
      expect(direction === 'FORWARD' ? found : found.reverse()).toEqual(MATCHES[name]);
      expect(scannedBy(pages)).toBeGreaterThanOrEqual(ROWS);
      expect(scannedBy(pages)).toBeLessThanOrEqual(1.3 * ROWS);
      expect(pages.flatMap(({ reads }) => reads).length).toBeLessThan(80);
    });

    it.each(['FORWARD', 'BACKWARD'])('is a few hundred rows for 20 frequent matches, %s', async (direction) => {
      const page = await readPage(stack, 't', { first: 20, direction, filter: `{often: {${operator}: "yes"}}` });
      expect(page.ns).toHaveLength(20);
      expect(scannedBy([page])).toBeLessThan(500);
      expect(page.calls).toBeLessThanOrEqual(3);
    });
  });
});
