import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { countCases } from '../../access/model/cases.js';
import { randomQuery, variablesOf } from '../../access/model/check-connection.js';
import { codesOf, expectedNode, NODE_VARIABLES, nodeSelection, typeName } from '../../access/model/nodes.js';
import { namedRows, passes, seesColumn } from '../../access/model/oracle.js';
import { TRANSPORTS } from '../support.js';
import { expectationOver, permissionOf, resetBetween } from './permission.js';

const isUpstream = (code) => code.startsWith('UPSTREAM_');

const columnsIn = ({ cells = [], ...fields }) => [
  ...Object.keys(fields).filter((name) => fields[name] !== null),
  ...cells.map(({ name }) => `the cell ${name}`),
];

/** A frontend's live list: it reads a page, subscribes with its `since` and applies the events, as docs/live.md says. */
export class Reader {
  /** By id. */
  edges = new Map();
  /** What went wrong while it listened. */
  failure = undefined;
  isOpen = false;
  /** What `resetBetween` says of the time since its page was read. */
  reset = 'wrong';

  constructor(random, world, table) {
    Object.assign(this, { random, world, table });
    // Most random queries are refused or empty, and few of those are needed.
    for (let tries = random.chance(0.85) ? 20 : 1; tries > 0; tries--) {
      this.caller = random.pick(world.callers);
      this.query = { ...randomQuery(random, this.caller, table.sources[0]), isOld: false };
      this.expected = expectationOver(table.slots, this.caller, table, this.query);
      if (this.expected.rows.length > 0 && this.expected.mayFailWith.length === 0) break;
    }
    this.selection = { fields: random.chance(0.6), cells: random.chance(0.4), relations: false };
    const { key, filter } = variablesOf(this.query);
    this.variables = { key, filter, ...this.selection };
    this.findRange();

    const declared = `$key: ${typeName(table)}KeyCondition, $filter: ${typeName(table)}Filter, ${NODE_VARIABLES}`;
    const edge = `position node { id ${nodeSelection(table)} }`;
    this.pageDocument = `query (${declared}) {
      page: ${table.name}(key: $key, filter: $filter, first: 100) { since edges { ${edge} } }
    }`;
    this.changesDocument = `subscription ($since: String, ${declared}) {
      change: ${table.name}Changes(key: $key, filter: $filter, since: $since) { kind id since ${edge} }
    }`;
  }

  findRange() {
    const { caller, table } = this;
    // A hash in the key is shared, so a range can hold other rows of the caller's beside those that `key` names.
    const isTheirs = ({ values }) => passes(caller, table, values, this.expected.rules);
    const isShared = table.key.some(({ parts }) => parts.some(({ isReadable }) => !isReadable));
    const named = expectationOver(table.slots, caller, table, { ...this.query, filter: undefined }).rows;
    this.inRange = isShared ? table.slots.filter(isTheirs) : named;
  }

  get isUnderVia() {
    return this.expected.rules.some(({ via }) => via);
  }

  /**
   * The columns that the caller sees in each row of the range, and what each rule of a column says of each key. A rule
   * that now holds for other keys can give other columns, even if another rule shows them in all of today's rows.
   */
  get visibleColumns() {
    const { caller, table } = this;
    const guards = Object.values(table.columnAccess).flat();
    return [
      this.inRange.map(({ values }) => table.attributes.filter((name) => seesColumn(caller, table, values, name))),
      this.permission.verdicts.map(([values]) => guards.map((guard) => passes(caller, table, values, [guard]))),
    ];
  }

  resetSincePage() {
    return resetBetween(this.permission, permissionOf(this.caller, this.table, this.query));
  }

  /** Call it while disconnected, after the rows that `via` reads have changed. `columns` were visible before that. */
  async noteMemberships(columns) {
    this.findRange();
    this.reset = this.resetSincePage();
    const { refusal } = await this.freshPage();
    // No event is promised when only a column's rule gives a new verdict, which can also refuse a filter.
    const seesOtherColumns = this.reset !== 'due' && !isDeepStrictEqual(columns, this.visibleColumns);
    if (refusal || this.refusal || seesOtherColumns) await this.readPage();
    else if (this.reset === 'wrong') this.world.count('resumes under via with the same memberships');
  }

  /** Asks until Tablestore answers. */
  async freshPage() {
    for (;;) {
      const { replicas } = this.world;
      const answer = await replicas[0].query(this.pageDocument, this.variables, this.caller.headers);
      if (!codesOf(answer).some(isUpstream))
        return { ...answer.data?.page, refusal: !answer.data?.page && codesOf(answer)[0] };
    }
  }

  async readPage() {
    const { edges = [], since, refusal } = await this.freshPage();
    Object.assign(this, { since, refusal, edges: new Map(edges.map((edge) => [edge.node.id, edge])) });
    this.permission = permissionOf(this.caller, this.table, this.query);
    Object.assign(this, { reset: 'wrong', hasSubscribed: false });
  }

  /** Each time on the other replica, and over either transport. */
  connect() {
    const [transport, open] = this.random.pick(TRANSPORTS);
    this.replica = this.replica === undefined ? this.random.between(0, 1) : 1 - this.replica;
    const { url } = this.world.replicas[this.replica];
    const results = open(url, this.changesDocument, { ...this.variables, since: this.since }, this.caller.headers);
    Object.assign(this, { results, transport, isOpen: false });
    this.listen(results).catch((error) => {
      if (this.results === results) this.failure ??= error;
    });
  }

  drop() {
    this.results?.drop();
    this.results = undefined;
  }

  async listen(results) {
    for await (const result of results) {
      if (this.results !== results) return results.drop();
      const codes = codesOf(result);
      if (!result.data?.change && codes.some(isUpstream)) {
        this.world.count('subscriptions that an outage ended');
        return this.connect();
      }
      if (this.refusal) {
        assert.deepEqual([result.data?.change ?? null, codes], [null, [this.refusal]]);
        this.world.count('refusals');
        this.isOpen = true;
        return;
      }
      assert.ok(result.data?.change, `The subscription ended with ${JSON.stringify(result)}.`);
      assert.deepEqual(
        codes.filter((code) => code !== 'COLUMN_TYPE_MISMATCH'),
        [],
      );
      if (result.data.change.kind === 'RESET') return await this.startOver();
      this.apply(result.data.change);
    }
    assert.fail('The subscription ended with no error.');
  }

  async startOver() {
    assert.ok(this.isOpen, 'READY comes first.');
    // Only a change of membership is a cause in these worlds, and a reader who queried again would hide lost changes.
    assert.notEqual(this.reset, 'wrong', 'A RESET came, though the caller may read what they could before.');
    if (this.reset === 'due')
      this.world.count(`memberships that changed ${this.hasSubscribed ? 'while disconnected' : 'after the page'}`);
    this.isOpen = false;
    await this.readPage();
    this.drop();
    this.connect();
  }

  apply({ kind, id, since, position, node }) {
    assert.ok(this.isOpen || kind === 'READY', 'READY comes first.');
    if (this.reset === 'due') {
      assert.ok(!this.isOpen, `${kind} came in place of the RESET for a change of membership.`);
      assert.equal(since, this.since, 'The READY before a RESET keeps the `since` that was given.');
    } else this.hasSubscribed = true;
    Object.assign(this, { since, isOpen: true });
    if (kind === 'READY') return;

    const slot = this.inRange.find((slot) => slot.id === id);
    assert.ok(slot, `${kind} tells of a key that is not the caller's.`);
    this.world.count(`${kind} over ${this.transport}`);
    if (this.isUnderVia) this.world.count('events under via');
    countCases(this.world, 'events', this.caller, this.table, { rules: this.expected.rules, shown: [slot] });
    if (kind === 'REMOVE') return void this.edges.delete(id);

    const versions = slot.versions.map((values) => ({ values, old: {} }));
    const nodeOf = (row) => ({ id, ...expectedNode(this.caller, this.table, row, this.selection) });
    const matching = expectationOver(versions, this.caller, this.table, this.query).rows.map(nodeOf);
    if (!matching.some((one) => isDeepStrictEqual(one, node))) {
      // Awkward mode sends some rows in parts, and a write can come between them. Another event then follows.
      const seen = versions.map(nodeOf).flatMap(columnsIn);
      assert.deepEqual(
        columnsIn(node ?? assert.fail('An UPSERT has no row.')).filter((name) => !seen.includes(name)),
        [],
      );
      this.world.count('rows of no one version');
    }
    this.edges.set(id, { position, node });
  }

  /** Counts the rules that kept written rows from this reader. `apply` has asserted that no event told of those. */
  countWithheld() {
    if (this.refusal) return;
    const asked = namedRows(this.table.slots, this.query.given).filter(({ versions }) => versions.length > 1);
    countCases(this.world, 'events', this.caller, this.table, { rules: this.expected.rules, asked });
  }

  /** In the order of their positions. */
  get held() {
    return [...this.edges.values()].sort((one, other) => (one.position < other.position ? -1 : 1));
  }
}
