import { expect, it } from 'vitest';
import { outcomeOf, table } from '../access/support.js';
import { AUTH, startWriting } from './harness.js';

it('asks a caller with no token to sign in, before it looks for a claim that the mutation sets', async () => {
  const { as } = await startWriting([table('notes', { note: 'STRING' }, [])], {
    auth: AUTH,
    tables: { notes: { columns: { author: 'string' }, access: 'signedIn' } },
    mutations: { add: { create: 'notes', access: 'signedIn', set: { author: '$claims.sub' } } },
  });
  expect(outcomeOf(await as(undefined)('mutation { add(input: { note: "a" }) { id } }'))).toBe('UNAUTHENTICATED');
});
