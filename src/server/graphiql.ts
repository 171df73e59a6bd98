import type { Catalog } from '../catalog/model.js';
import { exampleQueries } from './example-queries.js';
import type { Reply } from './reply.js';

/** GraphiQL as one page that needs no other host. Its package is large, so it is loaded on first use. */
export async function renderGraphiqlPage(catalog: Catalog): Promise<Reply> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  // These go into a script element unescaped, so they hold nothing but our text and GraphQL names.
  const defaultTabs = exampleQueries(catalog).map((query) => ({ query }));
  const html = renderGraphiQL({ title: 'tablestore-graphql', defaultTabs });
  return {
    status: 200,
    headers: { 'content-type': 'text/html; charset=utf-8', 'x-frame-options': 'DENY' },
    body: Buffer.from(html),
  };
}
