import { type DocumentNode, print } from 'graphql';
import type { ReactNode } from 'react';
import { getOperationName } from 'urql';
import { Figures } from '../ui/figures.js';
import { formatCount } from '../ui/format.js';
import { useCostLog } from './cost-log.js';

const SHOWN_REQUESTS = 5;

/** The query for a narrow panel: no variable types, long arguments a line each, innermost selections on one. */
function outline(query: DocumentNode): string {
  return print(query)
    .replace(/^(query \w+)\(.*\)/, '$1')
    .replace(/^( +)(\w+)\((.{36,})\)/gm, (_, indent, field, args) =>
      [`${field}(`, ...args.split(', ').map((one: string) => `  ${one}`), ')'].map((line) => indent + line).join('\n'),
    )
    .replace(/\{[\w\s.]+\}/g, (selection) => selection.replace(/\s+/g, ' '));
}

/** What a view's queries have cost since the page was opened. The first of `queries` is the one on show. */
export function CostPanel({ queries }: { queries: readonly [DocumentNode, ...DocumentNode[]] }): ReactNode {
  const names = queries.map(getOperationName);
  const requests = useCostLog().filter(({ operation }) => names.includes(operation));
  const total = (field: 'capacityUnits' | 'calls'): string =>
    formatCount(requests.reduce((sum, request) => sum + request[field], 0));
  const latest = requests.slice(-SHOWN_REQUESTS).reverse();
  const dearest = Math.max(...latest.map(({ capacityUnits }) => capacityUnits));
  return (
    <aside className="cost" aria-label="Read cost">
      <section className="card">
        <h2>Read cost of this view</h2>
        <Figures
          figures={{ 'Capacity units': total('capacityUnits'), Calls: total('calls'), Requests: requests.length }}
        />
        <ol aria-label="Latest requests">
          {latest.map(({ number, operation, capacityUnits, calls }) => (
            <li key={number}>
              {operation}
              <span className="bar" style={{ width: `${(100 * capacityUnits) / (dearest || 1)}%` }} />
              <span>
                <b>{formatCount(capacityUnits)} CU</b> · {calls} {calls === 1 ? 'call' : 'calls'}
              </span>
            </li>
          ))}
        </ol>
      </section>
      <pre className="card">
        <code>{outline(queries[0])}</code>
      </pre>
    </aside>
  );
}
