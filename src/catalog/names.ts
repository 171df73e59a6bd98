import { createHash } from 'node:crypto';
import { split } from 'change-case';
import type { Config } from '../config/config.js';
import type { ConfigPath, ErrorAt } from '../config/error.js';
import { quote } from '../config/wording.js';
import { compareText } from '../protocol/values.js';
import type { AggregateNames, Column } from './model.js';
import { RESERVED_QUERY_FIELDS, RESERVED_TYPE_NAMES, type Source, type Table } from './model.js';

export const upperFirst = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** GraphQL keeps names that begin with two underscores for itself. */
export const isGraphqlName = (name: string): boolean => /^(?!__)[A-Za-z_]\w*$/.test(name);

/** The camelCase of a table, index or column. Undefined if ASCII cannot spell all of its letters. */
export function camelCase(name: string): string | undefined {
  const words = split(name.normalize('NFKD').replace(/\p{M}/gu, ''));
  if (words.length === 0 || words.some((word) => /\W/.test(word))) return undefined;
  return words.reduce((joined, word) => {
    // A name cannot begin with a digit, and v_1_25 must not read like v_12_5.
    if (/^\d/.test(word) && /(^|\d)$/.test(joined)) return `${joined}_${word.toLowerCase()}`;
    return joined + (joined ? upperFirst(word.toLowerCase()) : word.toLowerCase());
  }, '');
}

/** Endless spellings of `base` that depend on `name` alone, so that no other table or column can change them. */
export function* taggedSpellings(base: string, name: string): Generator<string> {
  const tagged = `${base}_${createHash('sha256').update(name).digest('hex').slice(0, 4)}`;
  yield tagged;
  for (let count = 2; ; count++) yield `${tagged}_${count}`;
}

/** Something that needs a name. */
export interface Claim {
  /** For messages, such as `column "status"`. */
  readonly owner: string;
  /** Every name that a spelling takes up. Default: itself alone. */
  readonly expand?: (spelling: string) => readonly string[];
}

export interface ChosenClaim extends Claim {
  readonly spelling: string;
  readonly path: ConfigPath;
}

export interface DerivedClaim extends Claim {
  readonly spelling: string;
  /** Endless, best first. */
  readonly fallbacks: Iterable<string>;
}

export function isReserved(name: string, reserved: readonly string[]): boolean {
  // graphql-js reads input objects by property, so a filter on `constructor` would always seem to be given.
  return reserved.includes(name) || name in Object.prototype;
}

/** Hands out GraphQL names so that none is given twice. */
export class Namespace {
  private readonly owners = new Map<string, string>();

  constructor(
    private readonly reserved: readonly string[],
    private readonly errorAt: ErrorAt,
  ) {}

  isReserved(name: string): boolean {
    return isReserved(name, this.reserved);
  }

  /** Where derived spellings clash, the earlier claim keeps its own. A chosen one that clashes is an error. */
  assign(derived: readonly DerivedClaim[], chosen: readonly ChosenClaim[] = []): Map<Claim, string> {
    const spellings = new Map<Claim, string>();
    const take = (claim: Claim, spelling: string): string | undefined => {
      const names = claim.expand?.(spelling) ?? [spelling];
      const clash = names.find((name) => this.isReserved(name) || this.owners.has(name));
      if (clash !== undefined) return clash;
      for (const name of names) this.owners.set(name, claim.owner);
      spellings.set(claim, spelling);
      return undefined;
    };

    const displaced = derived.filter((claim) => take(claim, claim.spelling) !== undefined);
    for (const claim of chosen) {
      if (!isGraphqlName(claim.spelling)) {
        const rule = 'Use ASCII letters, digits and underscores, and do not begin with a digit or "__".';
        throw this.errorAt(claim.path, `${quote(claim.spelling)} is not a GraphQL name. ${rule}`);
      }
      const clash = take(claim, claim.spelling);
      if (clash === undefined) continue;
      const owner = this.owners.get(clash);
      const reason = owner ? `already belongs to ${owner}` : 'is reserved';
      throw this.errorAt(claim.path, `The name ${quote(clash)} ${reason}. Choose another.`);
    }
    for (const claim of displaced) {
      for (const spelling of claim.fallbacks) if (take(claim, spelling) === undefined) break;
    }
    return spellings;
  }
}

/**
 * Who keeps a contested name: the shorter in camelCase (`orders` before `orders_by_key`), then the one that is spelt
 * that way already, then plain snake_case. It looks at the two names alone, so no listing order can change it.
 */
export function byPrecedence(a: string, b: string): number {
  const length = (name: string): number => camelCase(name)?.length ?? 0;
  const oddness = (name: string): number => (name === camelCase(name) ? 0 : /^[a-z]+(_[a-z\d]+)*$/.test(name) ? 1 : 2);
  return length(a) - length(b) || oddness(a) - oddness(b) || compareText(a, b);
}

export function tableNames(base: string): Table['names'] {
  return { row: `${upperFirst(base)}Row`, filter: `${upperFirst(base)}Filter`, byKey: `${base}ByKey` };
}

/** What `tableNames` made the table's names from. */
export const baseOfTable = ({ names }: Table): string => names.byKey.slice(0, -tableNames('').byKey.length);

export function sourceNames(base: string): Source['names'] {
  const type = upperFirst(base);
  return {
    field: base,
    connection: `${type}Connection`,
    edge: `${type}Edge`,
    keyCondition: `${type}KeyCondition`,
    keyRange: `${type}KeyRange`,
    keyBound: `${type}KeyBound`,
  };
}

/** The base of names, from a `name` in the config. */
export const baseOfChosen = (name: string): string => (/^[a-z][^_]*$/.test(name) ? name : (camelCase(name) as string));

const expandIndex = (base: string): string[] => Object.values(sourceNames(base));
const expandTable = (base: string): string[] => [...expandIndex(base), ...Object.values(tableNames(base))];

/** The base of the GraphQL names of each table and index, by its name in Tablestore. */
export function nameSources(
  tables: readonly string[],
  indexes: readonly string[],
  config: Config,
  notices: string[],
): Map<string, string> {
  const namespace = new Namespace([...RESERVED_QUERY_FIELDS, ...RESERVED_TYPE_NAMES], config.errorAt);
  const bases = new Map<string, string>();

  const assign = (kind: 'table' | 'index', names: readonly string[]): void => {
    const chosen = new Map<string, ChosenClaim>();
    const derived = new Map<string, DerivedClaim>();
    const isReserved = (name: string): boolean => namespace.isReserved(camelCase(name) ?? '');
    for (const name of names.toSorted((a, b) => Number(isReserved(a)) - Number(isReserved(b)) || byPrecedence(a, b))) {
      const claim = { owner: `${kind} ${quote(name)}`, expand: kind === 'table' ? expandTable : expandIndex };
      const { given, path } = chosenName(config, kind, name);
      if (given !== undefined) {
        chosen.set(name, { ...claim, spelling: baseOfChosen(given), path });
        continue;
      }
      const plain = camelCase(name);
      const fallbacks = taggedSpellings(plain ?? kind, name);
      const spelling = isReserved(name) ? `${plain}${upperFirst(kind)}` : (plain ?? fallbacks.next().value);
      derived.set(name, { ...claim, spelling, fallbacks });
    }

    const spellings = namespace.assign([...derived.values()], [...chosen.values()]);
    for (const [name, claim] of [...derived, ...chosen]) {
      const base = spellings.get(claim) as string;
      bases.set(name, base);
      const plain = camelCase(name);
      if (chosen.has(name) || base === plain) continue;
      const reason = plain ? `"${plain}" or a name made from it is taken` : 'it has no usable GraphQL name';
      notices.push(
        `${upperFirst(claim.owner)} is the field "${base}", because ${reason}. Give it a "name" in the config to choose.`,
      );
    }
  };
  // Tables go first, so that a new index renames none of them.
  assign('table', tables);
  assign('index', indexes);
  return bases;
}

function chosenName(config: Config, kind: 'table' | 'index', name: string): { given?: string; path: ConfigPath } {
  if (kind === 'table') return { given: config.tables?.get(name)?.name, path: ['tables', name, 'name'] };
  const [table, owner] = [...(config.tables ?? [])].find(([, { indexes }]) => indexes?.has(name)) ?? [];
  return { given: owner?.indexes?.get(name)?.name, path: ['tables', table ?? '', 'indexes', name, 'name'] };
}

/** Something that needs names, by its name in Tablestore or in the config. */
interface Owner {
  readonly name: string;
}

export interface NameFamily<O extends Owner, Names> {
  /** For the log, such as `aggregates of table`. */
  readonly kind: string;
  /** The camelCase that the owner's names are made from, unless one of them is taken. */
  baseOf(owner: O): string;
  namesOf(base: string): Names;
}

/**
 * Names types and root fields so that they give way to those of the tables and indexes, and to each family that was
 * named earlier. So a feature whose family is named last renames nothing that clients already use.
 */
export class LaterNames {
  private readonly namespace: Namespace;

  constructor(
    tables: readonly Table[],
    errorAt: ErrorAt,
    private readonly notices: string[],
  ) {
    const taken = tables
      .flatMap((table) => [table.names, sourceNames(baseOfTable(table)), ...table.sources.map(({ names }) => names)])
      .flatMap((names) => Object.values(names));
    this.namespace = new Namespace([...RESERVED_QUERY_FIELDS, ...RESERVED_TYPE_NAMES, ...taken], errorAt);
  }

  /** If any of an owner's names is taken, its base gets a tag. */
  give<O extends Owner, Names extends Record<keyof Names, string>>(
    owners: readonly O[],
    { kind, baseOf, namesOf }: NameFamily<O, Names>,
  ): Map<O, Names> {
    const expand = (base: string): string[] => Object.values(namesOf(base));
    const claims = owners
      .toSorted((a, b) => byPrecedence(a.name, b.name))
      .map((of) => {
        const spelling = baseOf(of);
        const owner = `the ${kind} ${quote(of.name)}`;
        return { of, owner, spelling, expand, fallbacks: taggedSpellings(spelling, of.name) };
      });
    const bases = this.namespace.assign(claims);
    return new Map(
      claims.map((claim) => {
        const base = bases.get(claim) as string;
        if (base !== claim.spelling) {
          const reason = `a name made from "${claim.spelling}" is taken`;
          this.notices.push(`${upperFirst(claim.owner)} get the names ${expand(base).join(', ')}, because ${reason}.`);
        }
        return [claim.of, namesOf(base)];
      }),
    );
  }
}

const NOT_ENUM_VALUES: readonly string[] = ['true', 'false', 'null'];

export function nameAggregates(names: LaterNames, tables: readonly Table[]): Map<Table, AggregateNames> {
  return names.give(tables, { kind: 'aggregates of table', baseOf: baseOfTable, namesOf: aggregateNamesOf });
}

export function aggregateNamesOf(base: string): AggregateNames {
  const type = upperFirst(base);
  return {
    aggregate: `${type}Aggregate`,
    group: `${type}Group`,
    field: `${type}Field`,
    sum: `${type}Sum`,
    avg: `${type}Avg`,
    minMax: `${type}MinMax`,
  };
}

/** The name of a column in an enum: that of its field, but for the three that GraphQL forbids there. */
export function enumValueOf(column: Column, table: Table): string {
  const field = column.field as string;
  if (!NOT_ENUM_VALUES.includes(field)) return field;
  const spellings = taggedSpellings(field, column.name);
  for (;;) {
    const { value } = spellings.next();
    if (!table.columns.some((other) => other.field === value)) return value;
  }
}
