import { cacheExchange } from '@urql/exchange-graphcache';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { connectionCache } from 'tablestore-graphql/urql';
import { Client, fetchExchange, Provider } from 'urql';
import { App } from './app.js';
import { costExchange } from './cost/cost-log.js';

const client = new Client({
  url: '/graphql',
  exchanges: [
    cacheExchange(connectionCache({ Query: ['ordersByStatus'], RoomsRow: ['messages'] })),
    costExchange,
    fetchExchange,
  ],
});

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <Provider value={client}>
      <App />
    </Provider>
  </StrictMode>,
);
