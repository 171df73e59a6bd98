import { describe, expect, it } from 'vitest';
import { numbers, rowsOf } from '../paging/harness.js';
import { bearer, JWT } from '../server/shop.js';
import { plainField, textField } from '../support/search.js';
import { start } from './support.js';

describe('the words of a text', () => {
  const table = { columns: { title: 'string', body: 'string' } };

  it('must all be found by default, and under ANY the best answer to a question comes first', async () => {
    const rows = [
      { title: 'My plan' },
      { title: 'Reset a', body: 'password' },
      { title: 'Billing' },
      { body: '重置密码' },
    ];
    const { ns } = await start({ rows, fields: [textField('title'), textField('body')], table });
    expect(await ns('text: "how do I reset my password"')).toEqual([]);
    expect(await ns('text: "reset password", words: null')).toEqual([2]);
    expect(await ns('text: "how do I reset my password", words: ANY')).toEqual([2, 1]);
    expect(await ns('text: "如何重置我的密码？", words: ANY')).toEqual([4]);
    expect(await ns('words: ANY')).toEqual([1, 2, 3, 4]);
  });

  it.each([
    ['split', { delimiter: ',' }, [1, 2]],
    ['split', {}, [3]],
    ['fuzzy', { minChars: 4, maxChars: 7 }, [1]],
    ['single_word', {}, [1, 2, 3]],
    ['max_word', undefined, [1, 2, 3]],
  ])('find whatever "match" finds under %s %j', async (analyzer, analyzerParameter, expected) => {
    const rows = ['green tea,gift', 'tea,green', 'tea  green', 'black'].map((title) => ({ title }));
    const { ns } = await start({ rows, fields: [{ ...textField('title'), analyzer, analyzerParameter }], table });
    const found = (await ns('text: "green tea"')).sort();
    expect(found).toEqual(expected);
    expect(found).toEqual(expect.arrayContaining(await ns('filter: { title: { match: "green tea" } }')));
    expect(await ns('text: "green tea", words: ANY')).toEqual(expect.arrayContaining(found));
  });

  it('get no highlights in a max_word field that is tested for a phrase', async () => {
    const fields = [{ ...textField('title'), analyzer: 'max_word' }, textField('body')];
    const { ask } = await start({ rows: [{ title: 'green tea', body: 'tea' }], fields, table });
    const highlighted = async (operator) => {
      const args = `text: "tea", filter: { title: { ${operator}: "green tea" } }`;
      return (await ask(args, 'edges { highlights { field } }')).page.edges[0].highlights.map(({ field }) => field);
    };
    expect([await highlighted('phrase'), await highlighted('match')]).toEqual([['body'], ['title', 'body']]);
  });
});

describe('relevance', () => {
  const fields = [plainField('owner', 'STRING'), textField('note')];
  const columns = { owner: 'string', note: 'string' };
  const own = { claim: 'sub', column: 'owner' };
  const rows = ['merger', 'lunch', 'lunch merger lunch'].map((note) => ({ owner: 'ann', note }));

  /** Ann's answers before and after another user writes many rows with one of her words. */
  async function answersAround(table, claims = {}) {
    const { ask, client } = await start({ rows, fields, table, config: { auth: { jwt: JWT } } });
    const headers = await bearer({ sub: 'ann', ...claims });
    const answer = async () => {
      const args = 'text: "Merger, lunch? merger", words: ANY, filter: { owner: { eq: "ann" } }';
      const { page } = await ask(args, 'edges { score node { n } }', headers);
      return page.edges.map(({ score, node }) => [Number(node.n), score]);
    };
    const before = await answer();
    await client.batchWriteRow(
      't',
      rowsOf('b', 9, () => ({ owner: 'bob', note: 'merger' })),
    );
    return [before, await answer()];
  }

  it.each([
    ['row', { columns, access: own }],
    ['searched column', { columns: { ...columns, note: { type: 'string', access: own } }, access: 'public' }],
  ])('is one point for each word in the row, for a caller who may not read every %s', async (_, table) => {
    const expected = [
      [3, 2],
      [1, 1],
      [2, 1],
    ];
    expect(await answersAround(table)).toEqual([expected, expected]);
  });

  it.each([
    ['under "relevance: index"', { columns, access: own, indexes: { t_search: { relevance: 'index' } } }],
    ['for a role that may read every row', { columns, access: [own, { role: 'staff' }] }],
  ])('follows how rare a word is in the whole index %s', async (_, table) => {
    const answers = await answersAround(table, { roles: ['staff'] });
    expect(answers.map((edges) => edges.map(([n]) => n).filter((n) => n < 3))).toEqual([
      [1, 2],
      [2, 1],
    ]);
    expect(answers.flat().every(([, score]) => score > 0)).toBe(true);
  });

  it('scores the first 50 different words of a long text, and still matches by all of them', async () => {
    const notes = ['w50 w51', 'w120'].map((note) => ({ owner: 'ann', note }));
    const { ask } = await start({
      rows: notes,
      fields,
      table: { columns, access: own },
      config: { auth: { jwt: JWT } },
    });
    const text = numbers(1, 200)
      .map((n) => `w${n}`)
      .join(' ');
    const { page } = await ask(`text: "${text}", words: ANY`, 'edges { score }', await bearer({ sub: 'ann' }));
    expect(page.edges).toEqual([{ score: 1 }, { score: 0 }]);
  });
});
