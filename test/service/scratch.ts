// The scratch tables of the suite that runs on a real instance.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const PREFIX = `graphql_test_${randomBytes(4).toString('hex')}_`;
const WAIT_MS = 180_000;

export const [NOTES, EVENTS, CELLS] = ['notes', 'events', 'cells'].map((name) => PREFIX + name);
export const [NOTES_SEARCH, EVENTS_BY_KIND] = [`${NOTES}_search`, `${EVENTS}_by_kind`];

export const CONFIG = {
  tables: {
    [NOTES]: {
      name: 'notes',
      key: ['owner', 'n'],
      columns: {
        owner: 'string',
        n: { type: 'integer', as: 'Int' },
        text: 'string',
        stock: { type: 'integer', as: 'Int' },
        embedding: { as: ['Float'] },
      },
      indexes: {
        [NOTES_SEARCH]: {
          name: 'notesSearch',
          fields: {
            text: { type: 'text', highlight: true },
            stock: 'long',
            embedding: { type: 'vector', dimension: 2, metric: 'euclidean' },
          },
        },
      },
      storage: { transactions: true, streamHours: 1 },
      live: true,
    },
    [EVENTS]: {
      name: 'events',
      key: ['topic', 'seq'],
      columns: { topic: 'string', seq: { type: 'integer', autoIncrement: true }, kind: 'string' },
      indexes: { [EVENTS_BY_KIND]: { key: ['kind'] } },
    },
    [CELLS]: { name: 'cells', key: ['k'], columns: { k: 'integer' }, storage: { versions: 2 } },
  },
  mutations: {
    addNotes: { create: NOTES, access: 'public', input: ['text', 'stock', 'embedding'], many: true, atomic: true },
    take: { update: NOTES, access: 'public', increment: { stock: -1 }, if: { stock: { gte: 1 } } },
  },
};

/** Says what the suite makes, and throws unless the environment allows that on this very instance. */
export function requireConsent({ instanceName, endpoint }) {
  const notice =
    `This suite makes the tables ${NOTES}, ${EVENTS} and ${CELLS} in instance ${instanceName} at ${endpoint}, with one ` +
    'secondary index, two search indexes, a stream and about twenty rows. The service bills for them. It removes them at ' +
    'its end, and changes nothing else. If you interrupt it, delete them yourself.';
  if (process.env.ALLOW_SCRATCH_TABLES_IN !== instanceName)
    throw new Error(`${notice}\nNothing was made. To allow it, set ALLOW_SCRATCH_TABLES_IN=${instanceName}.`);
  process.stdout.write(`${notice}\n`);
}

/** Tries until `attempt` succeeds, because the service takes up to a minute to show a change. */
export async function eventually(attempt) {
  const deadline = Date.now() + WAIT_MS;
  for (let pauseMs = 20; ; pauseMs = Math.min(2 * pauseMs, 3000)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline || error.credentialsRefused) throw error;
    }
    await sleep(pauseMs);
  }
}

/** Removes the tables of this run by their exact names. A table cannot be deleted until its indexes are gone. */
export async function removeScratchTables(client) {
  const remove = async (table) => {
    const { indexes } = await client.describeTable(table);
    for (const index of await client.listSearchIndexes(table)) await client.deleteSearchIndex(table, index);
    for (const { name } of indexes) await client.dropIndex(table, name);
    await client.deleteTable(table);
  };
  const removeIfThere = async (table) => {
    if ((await client.listTables()).includes(table)) await remove(table);
  };
  const left = [];
  for (const table of [NOTES, EVENTS, CELLS])
    await eventually(() => removeIfThere(table)).catch((error) => left.push(`${table} (${error.message})`));
  if (left.length > 0) throw new Error(`These tables may be left. Delete them yourself: ${left.join(', ')}`);
}
