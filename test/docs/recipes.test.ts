import { hash } from 'node:crypto';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exportJWK, generateKeyPair } from 'jose';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { AUTO_INCREMENT } from '../../src/client/index.js';
import { apply } from '../../src/index.js';
import { configFile } from '../catalog/instance.js';
import { startMock } from '../server/harness.js';
import { bearer, codesOf } from '../server/shop.js';
import { startGateway, startInstance } from '../support/stack.js';

const page = readFileSync(new URL('../../docs/recipes.md', import.meta.url), 'utf8');
const [opening, ...sections] = page.split(/^## /m);
const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);
const { publicKey, privateKey } = await generateKeyPair('ES256');

const yamlOf = (section) => [opening, section].flatMap((text) => blocksOf(text, 'yaml')).join('');

async function configOf(section) {
  const keys = await startMock(async () => ({ keys: [await exportJWK(publicKey)] }));
  return yamlOf(section).replace(/(?<=jwksUrl: )[^,]+/, keys);
}

/** Serves a config for one test. The function that it returns gives the data, or the codes of the errors. */
async function serve(instance, config) {
  const gateway = await startGateway(instance, { config });
  onTestFinished(() => gateway.close());
  return async (claims, document, variables = undefined) => {
    const token =
      claims && (await bearer({ iss: 'https://login.example.com', ...claims }, { key: privateKey, alg: 'ES256' }));
    const answer = await gateway.query(document, variables, token);
    return answer.errors ? codesOf(answer).join() : answer.data;
  };
}

/** Tests the examples under a heading on the rows that `seed` puts, and gives a way to open its gateway. */
function recipe(heading, seed) {
  const section = sections.find((text) => text.startsWith(heading));
  let instance = null;
  beforeAll(async () => {
    instance = await startInstance();
    await apply({ client: instance.local.clientOptions, config: parse(yamlOf(section)), callsPerSecond: Infinity });
    await seed((table, key, columns = {}) => instance.client.putRow(table, { key, columns }));
  });
  afterAll(() => instance.close());

  const open = async () => serve(instance, configFile(await configOf(section)));

  const answers = blocksOf(section, 'json');
  const examples = blocksOf(section, 'graphql').map((document, at) => {
    const [caller, title] = document.split('\n');
    return { title, document, claims: JSON.parse(caller.slice(1)), shown: JSON.parse(answers[at]) };
  });
  it.each(examples)('answers $title as shown, and refuses it with no token', async ({ document, claims, shown }) => {
    const ask = await open();
    expect(await ask(claims, document)).toEqual(shown);
    expect(await ask(claims, document)).toEqual(shown);
    if (claims) expect(await ask(undefined, document)).toMatch(/^(UNAUTHENTICATED,?)+$|^FORBIDDEN$/);
  });
  return {
    open,
    client: () => instance.client,
    named: (name) => examples.find(({ title }) => title.match(/^query (\w+)/)?.[1] === name).document,
  };
}

const [ann, bob, cy] = ['ann', 'bob', 'cy'].map((sub) => ({ sub }));
const NONE = { nodes: [] };

it('has a test for each recipe', () => {
  expect(sections.map((text) => text.split('\n')[0])).toEqual([
    'Chat timelines',
    'Orders',
    'Device history',
    'Organisations and projects',
    'Knowledge base',
  ]);
});

describe('Chat timelines', () => {
  const { open, named, client } = recipe('Chat timelines', async (put) => {
    const append = (table, timeline_id, columns) => put(table, { timeline_id, sequence_id: AUTO_INCREMENT }, columns);
    await put('im_friend_table', { user_id: 'ann', friend_id: 'cy' }, { timeline_id: 't-9f2c', status: 'accepted' });
    await append('im_timeline_store_table', 't-9f2c', { sender_id: 'ann', text: 'Lunch?' });
    for (const user_id of ['ann', 'bob', 'cy']) {
      await put('im_user_table', { user_id }, { nickname: user_id.toUpperCase(), email: `${user_id}@example.com` });
    }
    const groups = { hiking: ['ann', 'bob'], chess: ['bob', 'cy'] };
    for (const [group_id, users] of Object.entries(groups)) {
      for (const user_id of users) await put('im_group_relation_table', { group_id, user_id });
    }
    for (const [group_id, sender_id, text] of [
      ['hiking', 'ann', 'Saturday?'],
      ['hiking', 'bob', 'Yes'],
      ['hiking', 'bob', 'At nine'],
      ['chess', 'cy', 'Your move'],
    ]) {
      await append('im_timeline_store_table', group_id, { sender_id, text, sent_at: BigInt(Date.now()) });
      for (const user of groups[group_id]) {
        if (user !== sender_id) await append('im_timeline_sync_table', user, { group_id, text });
      }
    }
  });

  it('lists the chats that a caller began apart from those that others began', async () => {
    const ask = await open();
    const chats = '{ nodes { messages(last: 1) { nodes { text } } } }';
    const document = `{ friends ${chats} invitations ${chats} }`;
    const lunch = { nodes: [{ messages: { nodes: [{ text: 'Lunch?' }] } }] };
    expect(await ask(ann, document)).toEqual({ friends: lunch, invitations: NONE });
    expect(await ask(cy, document)).toEqual({ friends: NONE, invitations: lunch });
  });

  it('scrolls up, and catches up', async () => {
    const ask = await open();
    const { messages, inbox } = await ask(
      ann,
      `{
      messages(key: { timelineId: { eq: "hiking" } }, last: 2) { nodes { sentAt } pageInfo { startCursor } }
      inbox(first: 1) { nodes { sequenceId } }
    }`,
    );
    expect(Date.now() - Date.parse(messages.nodes[0].sentAt)).toBeLessThan(3_600_000);
    expect((await ask(ann, named('Conversation'), { before: messages.pageInfo.startCursor })).messages).toEqual({
      nodes: [{ text: 'Saturday?', sender: { nickname: 'ANN' } }],
      pageInfo: { hasPreviousPage: false },
    });
    const unread = 'query ($seen: BigInt) { inbox(key: { sequenceId: { gt: $seen } }) { nodes { groupId text } } }';
    expect(await ask(ann, unread, { seen: inbox.nodes[0].sequenceId })).toEqual({
      inbox: { nodes: [{ groupId: 'hiking', text: 'At nine' }] },
    });
  });

  it('keeps a group, an inbox and the users from outsiders', async () => {
    const ask = await open();
    expect(await ask(cy, named('Conversation'))).toMatchObject({ messages: NONE, members: NONE });
    expect(await ask({ sub: 'stranger' }, named('Conversations'))).toEqual({ memberships: NONE });
    for (const field of [
      'messages',
      'members',
      'inbox(key: { timelineId: { eq: "ann" } })',
      'memberships(key: { userId: { eq: "ann" } })',
    ]) {
      expect(await ask(cy, `{ ${field} { totalCount } }`), field).toBe('FORBIDDEN');
    }
    const { messages, inbox } = await ask(
      ann,
      `{
      messages(key: { timelineId: { eq: "hiking" } }, first: 1) { nodes { id sender { id } } }
      inbox(first: 1) { nodes { id } }
    }`,
    );
    const ids = [messages.nodes[0].id, messages.nodes[0].sender.id, inbox.nodes[0].id];
    const byIds = (claims) => ask(claims, 'query ($ids: [ID!]!) { nodes(ids: $ids) { id } }', { ids });
    expect(await byIds(bob)).toEqual({ nodes: [{ id: ids[0] }, null, null] });
    expect(await byIds(cy)).toEqual({ nodes: [null, null, null] });
  });

  it('opens a one-to-one chat to both friends once it is accepted, and to nobody else', async () => {
    const ask = await open();
    const textsOf = async (claims, id) =>
      (await ask(claims, `{ messages(key: { timelineId: { eq: "${id}" } }) { nodes { text } } }`)).messages.nodes;
    expect(await Promise.all([ann, cy, bob].map((one) => textsOf(one, 't-9f2c')))).toEqual([
      [{ text: 'Lunch?' }],
      [{ text: 'Lunch?' }],
      [],
    ]);
    const [dee, eve] = [{ sub: 'dee' }, { sub: 'eve' }];
    const { invite } = await ask(dee, 'mutation { invite(input: { friendId: "eve" }) { node { timelineId } } }');
    const { timelineId } = invite.node;
    await client().putRow('im_timeline_store_table', {
      key: { timeline_id: timelineId, sequence_id: AUTO_INCREMENT },
      columns: { text: 'Hi' },
    });
    const accept = 'mutation { accept(key: { userId: "dee", friendId: "eve" }) { id } }';
    expect([await textsOf(dee, timelineId), await ask(dee, accept)]).toEqual([[], 'FORBIDDEN']);
    await ask(eve, accept);
    for (const friend of [dee, eve]) expect(await textsOf(friend, timelineId)).toEqual([{ text: 'Hi' }]);
  });

  it("does not lead through a fellow member to that member's other groups", async () => {
    const ask = await open();
    const document =
      '{ memberships(key: { userId: { eq: "bob" }, groupId: { in: ["chess", "hiking"] } }) { nodes { groupId } } }';
    expect(await ask(ann, document)).toEqual({ memberships: { nodes: [{ groupId: 'hiking' }] } });
  });
});

describe('Orders', () => {
  const { open, named } = recipe('Orders', async (put) => {
    async function place(order_id, buyer_id, seller_id, day, cents, skus) {
      const key = { order_md5: hash('md5', order_id).slice(0, 4), order_id };
      const created_at = BigInt(Date.parse(day) / 1000);
      // The config does not list risk_score, so nobody may get it.
      await put('orders', key, {
        buyer_id,
        seller_id,
        created_at,
        cents,
        phone: `phone of ${buyer_id}`,
        risk_score: 0.5,
      });
      for (const [at, sku] of skus.entries()) await put('order_items', { ...key, line: BigInt(at + 1) }, { sku });
    }
    await place('o1001', 'ann', 'tea-shop', '2026-03-01', 1200n, ['sencha', 'teapot']);
    await place('o1002', 'bob', 'tea-shop', '2026-03-02', 800n, ['oolong']);
    await place('o1003', 'ann', 'book-shop', '2026-03-03', 2500n, ['atlas']);
  });
  const support = { sub: 'sam', roles: ['support'] };
  const [teaShop, bookShop] = ['tea-shop', 'book-shop'].map((shop) => ({ sub: 'dee', app_metadata: { shop } }));

  it('shows each caller their own part of an order', async () => {
    const ask = await open();
    const order = async (claims) =>
      (await ask(claims, '{ o: ordersByKey(orderId: "o1002") { phone items { nodes { line sku } } cells { name } } }'))
        .o;
    const items = { nodes: [{ line: 1, sku: 'oolong' }] };
    const names = ({ cells }) => cells.map(({ name }) => name).sort();
    const shared = ['buyer_id', 'cents', 'created_at', 'seller_id'];
    for (const claims of [bob, support]) {
      expect(await order(claims)).toMatchObject({ phone: 'phone of bob', items });
      expect(names(await order(claims))).toEqual([...shared, 'phone'].sort());
    }
    expect(await order(teaShop)).toMatchObject({ phone: null, items });
    expect(names(await order(teaShop))).toEqual(shared);
    for (const claims of [ann, bookShop, { sub: 'tea-shop' }]) expect(await order(claims)).toBeNull();
  });

  it('does not let a shop find a phone number by guessing', async () => {
    const ask = await open();
    const guess = '{ ordersBySeller(filter: { phone: { startsWith: "phone of a" } }) { totalCount } }';
    expect(await ask(teaShop, guess)).toBe('FORBIDDEN');
  });

  it("lists all orders for support alone, and nobody else's for a customer", async () => {
    const ask = await open();
    expect(await ask(support, '{ orders { totalCount } }')).toEqual({ orders: { totalCount: 3 } });
    for (const field of [
      'orders',
      'ordersByBuyer(key: { buyerId: { eq: "bob" } })',
      'ordersBySeller(key: { sellerId: { eq: "tea-shop" } })',
    ]) {
      for (const claims of [ann, bookShop])
        expect(await ask(claims, `{ ${field} { totalCount } }`), field).toBe('FORBIDDEN');
    }
    expect((await ask(bookShop, named('Sales'))).ordersBySeller.nodes).toEqual([{ orderId: 'o1003', phone: null }]);
  });
});

describe('Device history', () => {
  const { open, named } = recipe('Device history', async (put) => {
    async function install(tenant, device_id, owner_id, temperatures) {
      await put('devices', { tenant, device_id }, { owner_id });
      for (const [hour, celsius] of temperatures.entries()) {
        const microseconds = BigInt(Date.UTC(2026, 2, 1, hour)) * 1000n;
        await put('readings', { pk: `${tenant}#${device_id}`, rev_ts: 2n ** 63n - 1n - microseconds }, { celsius });
      }
    }
    await install('acme', 'd1', 'ann', [20, 21.5, 23]);
    await install('acme', 'd2', 'bob', [4, 5]);
    await install('acme-east', 'd1', 'cy', [30]);
  });
  const operator = (tenant) => ({ sub: 'eve', tenant, roles: ['operator'] });

  it("lists a customer's devices with their latest readings, and needs a device at the root", async () => {
    const ask = await open();
    const latest = { nodes: [{ at: '2026-03-01T02:00:00.000000Z', celsius: 23 }] };
    expect(
      await ask(ann, '{ devicesByOwner { nodes { deviceId readings(first: 1) { nodes { at celsius } } } } }'),
    ).toEqual({
      devicesByOwner: { nodes: [{ deviceId: 'd1', readings: latest }] },
    });
    const wholeTenant = '{ readings(key: { tenant: { eq: "acme" } }) { totalCount } }';
    expect(await ask({ ...ann, tenant: 'acme' }, wholeTenant)).toBe('FORBIDDEN');
  });

  it("keeps a device's readings from other customers and tenants", async () => {
    const ask = await open();
    for (const claims of [bob, cy, { ...bob, tenant: 'acme' }, operator('acme-east')]) {
      expect(await ask(claims, named('Chart'))).toEqual({ readings: NONE });
    }
    expect((await ask(operator('acme'), named('Chart'))).readings.nodes).toHaveLength(2);
    expect(await ask(operator('acme-east'), named('Fleet'))).toEqual({
      readings: { groups: [{ key: 'd1', max: { celsius: 30 } }] },
    });
    expect(await ask(operator('acme#d1'), named('Fleet'))).toBe('FORBIDDEN');
    expect(await ask(ann, named('Chart'), { tenant: 'acme#d2' })).toBe('BAD_USER_INPUT');
  });

  it('narrows a range of stored keys to the tenant', async () => {
    const ask = await open();
    const document = '{ readings(range: { from: { pk: "a" }, until: { pk: "z" } }) { totalCount } }';
    expect(await ask(operator('acme'), document)).toEqual({ readings: { totalCount: 5 } });
  });
});

describe('Organisations and projects', () => {
  const { open } = recipe('Organisations and projects', async (put) => {
    for (const [user_id, role] of Object.entries({ ann: 'owner', bob: 'admin', cy: 'member' })) {
      await put('members', { org_id: 'acme', user_id }, { role });
    }
    for (const [project_id, visibility] of Object.entries({ docs: 'public', launch: 'private' })) {
      await put('projects', { org_id: 'acme', project_id }, { visibility });
      await put('issues', { org_id: 'acme', project_id, issue_id: 'i1' }, { title: `Plan the ${project_id}` });
    }
  });
  // A role in the token says nothing about an organisation.
  const outsider = { sub: 'eve', roles: ['owner', 'admin'] };
  const add = (user, role) =>
    `mutation { addMember(input: { orgId: "acme", userId: "${user}", role: "${role}" }) { node { role } } }`;
  const remove = (user) => `mutation { deleteMembers(key: { orgId: "acme", userId: "${user}" }) { __typename } }`;

  it('keeps private projects, their issues and the members from outsiders', async () => {
    const ask = await open();
    const projects = '{ projects(key: { orgId: { eq: "acme" } }) { nodes { projectId issues { totalCount } } } }';
    const nodes = ['docs', 'launch'].map((projectId) => ({ projectId, issues: { totalCount: 1 } }));
    expect(await ask(cy, projects)).toEqual({ projects: { nodes } });
    expect(await ask(outsider, projects)).toEqual({ projects: NONE });
    const document = `{
      issues(key: { orgId: { eq: "acme" }, projectId: { in: ["docs", "launch"] } }) { nodes { title } }
    }`;
    for (const claims of [outsider, undefined])
      expect(await ask(claims, document)).toEqual({ issues: { nodes: [{ title: 'Plan the docs' }] } });
    const members = '{ members(key: { orgId: { eq: "acme" } }) { totalCount } }';
    expect([await ask(outsider, members), await ask(cy, members)]).toEqual([
      { members: { totalCount: 0 } },
      { members: { totalCount: 3 } },
    ]);
    expect(await ask(outsider, '{ publicProjects(key: { visibility: { eq: "private" } }) { totalCount } }')).toBe(
      'FORBIDDEN',
    );
  });

  it('lets admins manage members, but not owners', async () => {
    const ask = await open();
    for (const claims of [outsider, cy]) expect(await ask(claims, add('eve', 'admin'))).toBe('FORBIDDEN');
    expect(await ask(bob, add('dee', 'owner'))).toBe('BAD_USER_INPUT');
    expect(await ask(bob, add('dee', 'member'))).toEqual({ addMember: { node: { role: 'member' } } });
    expect(await ask({ sub: 'dee' }, remove('cy'))).toBe('FORBIDDEN');
    for (const claims of [ann, bob]) expect(await ask(claims, remove('ann'))).toBe('NOT_FOUND');
    expect(await ask({ sub: 'dee' }, remove('dee'))).toHaveProperty('deleteMembers');
  });

  it('lets admins create and publish a project, and members open issues', async () => {
    const ask = await open();
    const create = 'mutation { createProject(input: { orgId: "acme" }) { node { projectId } } }';
    expect(await ask(cy, create)).toBe('FORBIDDEN');
    const key = `orgId: "acme", projectId: "${(await ask(bob, create)).createProject.node.projectId}"`;
    const openIssue = `mutation { openIssue(input: { ${key}, title: "Bug" }) { node { authorId } } }`;
    expect(await ask(cy, openIssue)).toEqual({ openIssue: { node: { authorId: 'cy' } } });
    const read = () => ask(undefined, `{ project: projectsByKey(${key}) { issues { totalCount } } }`);
    const publish = `mutation { publishProject(key: { ${key} }) { id } }`;
    expect([await ask(cy, publish), await read()]).toEqual(['FORBIDDEN', { project: null }]);
    await ask(ann, publish);
    expect([await read(), await ask(outsider, openIssue)]).toEqual([
      { project: { issues: { totalCount: 1 } } },
      'FORBIDDEN',
    ]);
  });
});

describe('Knowledge base', () => {
  const section = sections.find((text) => text.startsWith('Knowledge base'));

  it('answers as shown, and gives each tenant only its own passages', async () => {
    const instance = await startInstance();
    onTestFinished(() => instance.close());
    const config = configFile(await configOf(section));
    writeFileSync(join(dirname(config), 'gateway.ts'), blocksOf(section, 'ts')[0]);
    symlinkSync(fileURLToPath(new URL('../../node_modules', import.meta.url)), join(dirname(config), 'node_modules'));
    await apply({ client: instance.local.clientOptions, config, callsPerSecond: Infinity });
    const ask = await serve(instance, config);
    const [add, question] = blocksOf(section, 'graphql');
    const [editor, reader] = [add, question].map((document) => JSON.parse(document.split('\n')[0].slice(1)));
    const added = { a: { node: { passageId: 'billing' } }, b: { node: { passageId: 'reset' } } };
    const answered = JSON.parse(blocksOf(section, 'json')[0]);

    const rival = { ...editor, tenant: 'rival' };
    const exact = 'mutation { addPassage(passageId: "r", text: "How do I reset my password?") { node { tenant } } }';
    expect(await ask(rival, exact)).toEqual({ addPassage: { node: { tenant: 'rival' } } });
    expect(await ask(editor, add)).toEqual(added);
    expect(await ask(reader, question)).toEqual(answered);
    expect((await ask(rival, question)).ask).toEqual(['How do I reset my password?']);
    expect(await ask(reader, exact)).toBe('FORBIDDEN');
    for (const document of [exact, question]) expect(await ask(undefined, document)).toMatch(/^(UNAUTHENTICATED,?)+$/);
  });
});
