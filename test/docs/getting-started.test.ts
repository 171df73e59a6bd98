import { exportJWK, generateKeyPair } from 'jose';
import { expect, it, onTestFinished } from 'vitest';
import { apply } from '../../src/index.js';
import { blocksOf } from '../access/support.js';
import { configFile } from '../catalog/instance.js';
import { changeWhere, overSse } from '../live/support.js';
import { startMock } from '../server/harness.js';
import { bearer, codesOf } from '../server/shop.js';
import { startGateway, startInstance } from '../support/stack.js';

const [config, firstNote, shown, app] = ['yaml', 'graphql', 'json', 'tsx'].map(
  (language) => blocksOf('getting-started.md', language)[0],
);
const [NOTES, ADD, CHANGES] = [...app.matchAll(/graphql\(`(.*?)`\)/gs)].map(([, document]) => document);

it('docs/getting-started.md gives each user a live list of their own notes, newest first', async () => {
  const instance = await startInstance();
  onTestFinished(() => instance.close());
  await apply({ client: instance.local.clientOptions, config: configFile(config), callsPerSecond: Infinity });

  const { publicKey, privateKey: key } = await generateKeyPair('ES256');
  const keys = await startMock(async () => ({ keys: [await exportJWK(publicKey)] }));
  const gateway = await startGateway(instance, { config: configFile(config.replace(/(?<=jwksUrl: )[^,]+/, keys)) });
  onTestFinished(() => gateway.close());
  const signIn = (sub) => bearer({ iss: 'https://login.example.com', aud: 'notes', sub }, { key, alg: 'ES256' });
  const [ann, bob] = await Promise.all(['ann', 'bob'].map(signIn));
  const textsOf = async (caller) => (await gateway.query(NOTES, {}, caller)).data.notes.nodes.map(({ text }) => text);

  expect((await gateway.query(firstNote, {}, ann)).data).toEqual(JSON.parse(shown));
  const { list } = (await gateway.query(NOTES, {}, ann)).data.notes;
  const changes = overSse(gateway.url, CHANGES, { list }, ann);
  await changeWhere(changes, ({ places }) => places.kind === 'READY');

  await gateway.query(ADD, { text: 'A secret' }, bob);
  const { node } = (await gateway.query(ADD, { text: 'Warm the pot', lists: [list] }, ann)).data.addNote;
  // A subscription can repeat the last seconds, and so the first note.
  const change = await changeWhere(changes, (one) => one.node !== null && one.node.text !== 'Buy tea');
  expect(change.node).toEqual(node);
  expect(await textsOf(ann)).toEqual(['Warm the pot', 'Buy tea']);
  expect(await textsOf(bob)).toEqual(['A secret']);
  expect(codesOf(await gateway.query(NOTES))).toEqual(['UNAUTHENTICATED']);
});
