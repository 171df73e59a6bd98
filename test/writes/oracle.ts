// What docs/writes.md and docs/access.md promise, on plain objects. It shares no code with the gateway.

const listOf = (value) => (value === undefined ? [] : [value].flat());

/** The claim that `$claims.NAME` names. */
const claimIn = (text) => /^\$claims\.(.*)/.exec(text)?.[1];

const matches = (match, row) => Object.entries(match).every(([name, values]) => listOf(values).includes(row[name]));

const HOLDS = {
  eq: (cell, value) => cell === value,
  neq: (cell, value) => cell !== value,
  gte: (cell, value) => cell >= value,
  lte: (cell, value) => cell <= value,
  in: (cell, values) => values.includes(cell),
};

function passes(filter, row) {
  return Object.entries(filter).every(([name, test]) => {
    if (name === 'not') return !passes(test, row);
    if (name === 'or') return test.some((branch) => passes(branch, row));
    return Object.entries(test).every(([operator, value]) => {
      if (operator === 'isNull') return (row[name] === undefined) === value;
      return typeof row[name] === typeof listOf(value)[0] && HOLDS[operator](row[name], value);
    });
  });
}

const columnsOf = (filter) =>
  Object.entries(filter).flatMap(([name, test]) =>
    ['not', 'or'].includes(name) ? listOf(test).flatMap(columnsOf) : name,
  );

export class Oracle {
  /** `keys` has the key columns of each table. */
  constructor(config, keys) {
    Object.assign(this, { config, keys, cases: [] });
    this.tables = Object.fromEntries(Object.keys(keys).map((name) => [name, new Map()]));
  }

  idOf(table, row) {
    return this.keys[table].map((column) => row[column]).join('/');
  }

  /** The rules that this caller has the role and the claim for. */
  rulesOf(table, access, claims) {
    const applies = (rule) => {
      if (rule === 'public' || rule === 'signedIn') return rule === 'public' || claims !== undefined;
      if (rule.role && !claims?.roles?.includes(rule.role)) return false;
      if (rule.claim && claims?.[rule.claim] === undefined) return false;
      if (!rule.via) return true;
      const joined = Object.values(this.relationOf(table, rule).on).map(claimIn).filter(Boolean);
      if (joined.some((name) => listOf(claims?.[name]).length !== 1)) return false;
      return this.rulesOf(...this.beyond(table, rule), claims).length > 0;
    };
    return listOf(access)
      .filter(applies)
      .map((rule) =>
        rule.claim ? { column: this.keys[table][0], values: listOf(claims[rule.claim]), ...rule } : rule,
      );
  }

  relationOf(table, { via }) {
    return this.config.tables[table].relations?.[via];
  }

  beyond(table, rule) {
    const other = this.relationOf(table, rule).table;
    return [other, rule.where ?? this.config.tables[other].access];
  }

  holds(table, rule, row, claims) {
    if (rule.claim && !rule.values.includes(row[rule.column])) return false;
    if (!matches(rule.match ?? {}, row)) return false;
    if (!rule.via) return true;
    const [other, access] = this.beyond(table, rule);
    const joins = (related) =>
      Object.entries(this.relationOf(table, rule).on).every(([theirs, ours]) => {
        const value = claimIn(ours) ? listOf(claims[claimIn(ours)])[0] : row[ours];
        return value !== undefined && related[theirs] === value;
      });
    return [...this.tables[other].values()].some((one) => joins(one) && this.allows(other, access, one, claims));
  }

  /** The part of a rule that the arguments settle. But for a create, `match` tests an attribute on the old row only. */
  settledPart(table, rule, mutation, values) {
    if (mutation.create) return rule;
    const onKey = Object.entries(rule.match ?? {}).filter(([name]) => this.keys[table].includes(name));
    return { ...rule, claim: rule.column in values ? rule.claim : undefined, match: Object.fromEntries(onKey) };
  }

  /**
   * Records which kinds of condition decide about a row. One has allowed if its rule holds, and has refused if no rule
   * holds but its own would without it.
   */
  noteCases(table, rules, row, claims) {
    const isAllowed = rules.some((rule) => this.holds(table, rule, row, claims));
    for (const rule of rules) {
      const { on = {}, index } = this.relationOf(table, rule) ?? {};
      const conditions = Object.entries(rule.match ?? {}).flatMap(([name, values]) => {
        const { [name]: _, ...match } = rule.match;
        const type = { string: 'a string', number: 'an integer', boolean: 'a boolean' }[typeof listOf(values)[0]];
        return [type, ...(Array.isArray(values) ? ['a list'] : [])].map((kind) => [`a match of ${kind}`, { match }]);
      });
      if (Object.values(on).some(claimIn)) conditions.push(['a claim in on', { via: undefined }]);
      if (index) conditions.push(['via through an index', { via: undefined }]);
      for (const [kind, lifted] of conditions) {
        if (!this.holds(table, isAllowed ? rule : { ...rule, ...lifted }, row, claims)) continue;
        this.cases.push({ kind, isAllowed });
      }
    }
  }

  allows(table, access, row, claims) {
    return this.rulesOf(table, access, claims).some((rule) => this.holds(table, rule, row, claims));
  }

  /** The row as this caller reads it, or null. */
  shown(table, row, claims) {
    const { access, columns } = this.config.tables[table];
    if (!row || !this.allows(table, access, row, claims)) return null;
    const isShown = (name) =>
      !columns[name]?.hidden && (!columns[name]?.access || this.allows(table, columns[name].access, row, claims));
    return Object.fromEntries(Object.entries(row).filter(([name]) => isShown(name)));
  }

  /** Whether the arguments alone are at fault, which stops every write of the operation. */
  isBadInput({ required = [], check = {} }, { input = {} }) {
    const fails = ([name, test]) => input[name] != null && !passes({ [name]: test }, input);
    return required.some((name) => input[name] == null) || Object.entries(check).some(fails);
  }

  /** Applies one write and gives `row`, or gives `codes`, any of which is a true reason to refuse it. */
  write(mutation, args, claims) {
    const table = mutation.create ?? mutation.update ?? mutation.delete;
    const keyColumns = this.keys[table];
    const refuse = (...codes) => ({ codes });
    let rules = this.rulesOf(table, mutation.access, claims);
    if (rules.length === 0) return refuse(claims ? 'FORBIDDEN' : 'UNAUTHENTICATED', 'BAD_USER_INPUT');

    const values = { ...args.key, ...args.input };
    for (const [name, value] of Object.entries(mutation.set ?? {})) {
      const claim = claimIn(value);
      if (claim && claims?.[claim] === undefined) return refuse('FORBIDDEN');
      values[name] = claim ? claims[claim] : value;
    }
    const [{ column, values: own }] = rules;
    if (rules.length === 1 && own?.length === 1 && (mutation.create || keyColumns.includes(column))) {
      if (values[column] === undefined) values[column] = own[0];
    }
    const constants = rules.length === 1 && mutation.create ? Object.entries(rules[0].match ?? {}) : [];
    for (const [name, constant] of constants) if (listOf(constant).length === 1) values[name] ??= listOf(constant)[0];
    if (keyColumns.some((name) => values[name] === undefined)) return refuse('BAD_USER_INPUT');

    const id = this.idOf(table, values);
    const before = this.tables[table].get(id);
    const wasTheirs = before && rules.some((rule) => this.holds(table, rule, before, claims));
    if (mutation.create || before) this.noteCases(table, rules, mutation.create ? values : before, claims);
    rules = rules.filter((rule) => this.holds(table, this.settledPart(table, rule, mutation, values), values, claims));
    if (rules.length === 0)
      return refuse('FORBIDDEN', ...(mutation.create && column && !(column in values) ? ['BAD_USER_INPUT'] : []));

    const codes = [];
    const isTheirs = before && rules.some((rule) => this.holds(table, rule, before, claims));
    if (mutation.create) before && codes.push('ALREADY_EXISTS');
    else if (!isTheirs && !mutation.upsert) codes.push(wasTheirs ? 'FORBIDDEN' : 'NOT_FOUND');
    if (args.if) {
      const { access, columns } = this.config.tables[table];
      const guards = [
        access,
        ...columnsOf(args.if).flatMap((name) => (columns[name]?.access ? [columns[name].access] : [])),
      ];
      if (!guards.every((guard) => this.allows(table, guard, before ?? values, claims))) {
        // What the caller cannot read must make no difference to the answer.
        return refuse(...codes, claims ? 'FORBIDDEN' : 'UNAUTHENTICATED');
      }
    }
    if (codes.length > 0) return refuse(...codes);
    if (![mutation.if, args.if].every((filter) => !filter || passes(filter, before))) return refuse('CONDITION_FAILED');

    if (mutation.delete) {
      this.tables[table].delete(id);
      return { row: undefined };
    }
    const row = { ...before, ...values };
    for (const [name, amount] of Object.entries({ ...mutation.increment, ...args.increment })) {
      row[name] = (row[name] ?? 0) + amount;
    }
    for (const name of Object.keys(row)) if (row[name] === null) delete row[name];
    // An upsert that only deletes cells makes no row, as docs/protocol.md says of UpdateRow.
    if (mutation.upsert && !before && Object.keys(row).length === keyColumns.length) return { row: undefined };
    this.tables[table].set(id, row);
    return { row };
  }

  /** Gives each row's outcome, with the `cases` that it met. Under `atomic`, one refusal undoes them all. */
  writeMany(mutation, rows, claims) {
    const saved = structuredClone(this.tables);
    const outcomes = rows.map((args) => {
      this.cases = [];
      return { ...this.write(mutation, args, claims), cases: this.cases };
    });
    if (mutation.atomic && outcomes.some(({ codes }) => codes)) this.tables = saved;
    return outcomes;
  }
}
