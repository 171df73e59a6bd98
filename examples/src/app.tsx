import { type ReactNode, useSyncExternalStore } from 'react';
import { Chat } from './chat/chat.js';
import { CostPanel } from './cost/cost-panel.js';
import {
  DevicesDocument,
  MessagesDocument,
  OrdersDocument,
  RoomsDocument,
  VersionsDocument,
} from './generated/graphql.js';
import { Orders } from './orders/orders.js';
import { Sensors } from './sensors/sensors.js';

const VIEWS = [
  {
    name: 'Orders',
    about: 'A secondary index, read in either direction under a filter. Pages come back full.',
    View: Orders,
    queries: [OrdersDocument],
  },
  {
    name: 'Chat',
    about: 'A relation, read from its far end. Scroll up for older messages.',
    View: Chat,
    queries: [MessagesDocument, RoomsDocument],
  },
  {
    name: 'Sensors',
    about: 'One row and one column. Each point is a version of the same cell.',
    View: Sensors,
    queries: [VersionsDocument, DevicesDocument],
  },
] as const;

const linkTo = (name: string): string => `#${name.toLowerCase()}`;

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function App(): ReactNode {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  const view = VIEWS.find(({ name }) => linkTo(name) === hash) ?? VIEWS[0];
  return (
    <>
      <header className="masthead">
        <img src="/leaf.svg" alt="" width="30" height="30" />
        <strong>Tea shop</strong>
        <nav>
          {VIEWS.map(({ name }) => (
            <a key={name} href={linkTo(name)} aria-current={name === view.name ? 'page' : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <a href="/graphql" target="_blank" rel="noopener">
          Open GraphiQL
        </a>
      </header>
      <main>
        <hgroup>
          <h1>{view.name}</h1>
          <p>{view.about}</p>
        </hgroup>
        <view.View />
        <CostPanel queries={view.queries} />
      </main>
    </>
  );
}
