import { hash } from 'node:crypto';
import { split } from 'change-case';
import type { Config } from '../config/config.js';
import type { ConfigPath, ErrorAt } from '../config/error.js';
import { quote } from '../config/wording.js';
import { compareText } from '../protocol/values.js';
import {
  type AggregateNames,
  type Column,
  RESERVED_QUERY_FIELDS,
  RESERVED_TYPE_NAMES,
  type Source,
  type Table,
} from './model.js';

export const upperFirst = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** GraphQL reserves the names that begin with two underscores. */
export const isGraphqlName = (name: string): boolean => /^(?!__)[A-Za-z_]\w*$/.test(name);

/** The camelCase of a table, index or column. Undefined if ASCII cannot spell all of its letters. */
export function camelCase(name: string): string | undefined {
  const words = split(name.normalize('NFKD').replace(/\p{M}/gu, ''));
  if (words.length === 0 || words.some((word) => /\W/.test(word))) return undefined;
  return words.reduce((joined, word) => {
    // A name cannot begin with a digit, and v_1_25 must not get the same name as v_12_5.
    if (/^\d/.test(word) && /(^|\d)$/.test(joined)) return `${joined}_${word.toLowerCase()}`;
    return joined + (joined ? upperFirst(word.toLowerCase()) : word.toLowerCase());
  }, '');
}

/** Yields `base` with a tag, and then with a counter too. The tag is a hash of `name`, so nothing else can change it. */
export function* taggedSpellings(base: string, name: string): Generator<string> {
  const tagged = `${base}_${hash('sha256', name).slice(0, 4)}`;
  yield tagged;
  for (let count = 2; ; count++) yield `${tagged}_${count}`;
}

export function isReserved(name: string, reserved: readonly string[]): boolean {
  // graphql-js reads input objects by property, so a filter on `constructor` would always seem to be given.
  return reserved.includes(name) || name in Object.prototype;
}

/**
 * Sorts names by which of them keeps a contested GraphQL name: first the shorter in camelCase (`orders` before
 * `orders_by_key`), then a name that is already camelCase, then plain snake_case.
 * A lower `rankOf` goes before all of that. The order in which the instance lists the names has no effect.
 */
export function sortByPrecedence<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => string,
  rankOf: (item: Item) => number = () => 0,
): Item[] {
  const keyed = items.map((item) => {
    const name = nameOf(item);
    const camel = camelCase(name);
    const style = name === camel ? 0 : /^[a-z]+(_[a-z\d]+)*$/.test(name) ? 1 : 2;
    return { item, name, rank: rankOf(item), length: camel?.length ?? 0, style };
  });
  keyed.sort((a, b) => a.rank - b.rank || a.length - b.length || a.style - b.style || compareText(a.name, b.name));
  return keyed.map(({ item }) => item);
}

/** Asks for a GraphQL name. */
export interface NameRequest {
  /** Who asks, for messages, such as `column "status"`. */
  readonly owner: string;
  readonly spelling: string;
  /** Every name that is made from a spelling. Default: only the spelling itself. */
  readonly expand?: (spelling: string) => readonly string[];
  /** Where the config chose this spelling. A chosen spelling that is taken is an error. */
  readonly chosenAt?: ConfigPath;
  /** For a spelling that the config did not choose: an endless list of others to try, best first. */
  readonly fallbacks?: Iterable<string>;
}

/** Hands out GraphQL names so that no name is given twice. */
export class Namespace {
  private readonly owners = new Map<string, string>();

  constructor(
    private readonly reserved: readonly string[],
    private readonly errorAt: ErrorAt,
  ) {}

  /** Returns the spelling that each request gets. Of two requests for one spelling, the earlier one keeps it. */
  assign<Request extends NameRequest>(requests: readonly Request[]): Map<Request, string> {
    const spellings = new Map<Request, string>();
    /** Takes all the names of a spelling, or else returns the first of them that is not free. */
    const take = (request: Request, spelling: string): string | undefined => {
      const names = request.expand?.(spelling) ?? [spelling];
      const clash = names.find((name) => isReserved(name, this.reserved) || this.owners.has(name));
      if (clash !== undefined) return clash;
      for (const name of names) this.owners.set(name, request.owner);
      spellings.set(request, spelling);
      return undefined;
    };

    // Default spellings go first, so that a name chosen for one thing never silently renames another.
    const displaced = requests.filter((request) => !request.chosenAt && take(request, request.spelling) !== undefined);
    for (const request of requests) {
      const { spelling, chosenAt } = request;
      if (!chosenAt) continue;
      if (!isGraphqlName(spelling)) {
        const rule = 'Use ASCII letters, digits and underscores, and do not begin with a digit or "__".';
        throw this.errorAt(chosenAt, `${quote(spelling)} is not a GraphQL name. ${rule}`);
      }
      const clash = take(request, spelling);
      if (clash === undefined) continue;
      const owner = this.owners.get(clash);
      const reason = owner ? `already belongs to ${owner}` : 'is reserved';
      throw this.errorAt(chosenAt, `The name ${quote(clash)} ${reason}. Choose another.`);
    }
    for (const request of displaced) {
      for (const spelling of request.fallbacks ?? []) if (take(request, spelling) === undefined) break;
    }
    return spellings;
  }
}

const RESERVED_GLOBAL_NAMES = [...RESERVED_QUERY_FIELDS, ...RESERVED_TYPE_NAMES];

// A base is the camelCase word from which all the names of a table or an index are made.

export function tableNames(base: string): Table['names'] {
  return { row: `${upperFirst(base)}Row`, filter: `${upperFirst(base)}Filter`, byKey: `${base}ByKey` };
}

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

/** The inverse of `tableNames`. */
export const baseOfTable = ({ names }: Table): string => names.byKey.slice(0, -tableNames('').byKey.length);

/** The base for a `name` that the config chose. */
export const baseOfChosen = (name: string): string => (/^[a-z][^_]*$/.test(name) ? name : (camelCase(name) as string));

const expandIndex = (base: string): string[] => Object.values(sourceNames(base));
const expandTable = (base: string): string[] => [...expandIndex(base), ...Object.values(tableNames(base))];

/** Returns the base of each table and secondary index, by its name in Tablestore. */
export function nameSources(
  tables: readonly string[],
  indexes: readonly string[],
  config: Config,
  notices: string[],
): Map<string, string> {
  const namespace = new Namespace(RESERVED_GLOBAL_NAMES, config.errorAt);
  const bases = new Map<string, string>();
  const reserved = (name: string): boolean => isReserved(camelCase(name) ?? '', RESERVED_GLOBAL_NAMES);

  const assign = (kind: 'table' | 'index', names: readonly string[]): void => {
    const sorted = sortByPrecedence(names, String, (name) => Number(reserved(name)));
    const requests = sorted.map((name): NameRequest & { name: string } => {
      const request = { name, owner: `${kind} ${quote(name)}`, expand: kind === 'table' ? expandTable : expandIndex };
      const { chosen, chosenAt } = chosenName(config, kind, name);
      if (chosen !== undefined) return { ...request, spelling: baseOfChosen(chosen), chosenAt };
      const plain = camelCase(name);
      const fallbacks = taggedSpellings(plain ?? kind, name);
      const spelling = reserved(name) ? `${plain}${upperFirst(kind)}` : (plain ?? fallbacks.next().value);
      return { ...request, spelling, fallbacks };
    });
    for (const [{ name, owner, chosenAt }, base] of namespace.assign(requests)) {
      bases.set(name, base);
      const plain = camelCase(name);
      if (chosenAt || base === plain) continue;
      const reason = plain ? `"${plain}" or a name made from it is taken` : 'it has no usable GraphQL name';
      notices.push(
        `${upperFirst(owner)} is the field "${base}", because ${reason}. Give it a "name" in the config to choose.`,
      );
    }
  };
  // Tables go first, so that a new index never renames a table.
  assign('table', tables);
  assign('index', indexes);
  return bases;
}

function chosenName(config: Config, kind: 'table' | 'index', name: string): { chosen?: string; chosenAt: ConfigPath } {
  if (kind === 'table') return { chosen: config.tables?.get(name)?.name, chosenAt: ['tables', name, 'name'] };
  const [table, owner] = [...(config.tables ?? [])].find(([, { indexes }]) => indexes?.has(name)) ?? [];
  return { chosen: owner?.indexes?.get(name)?.name, chosenAt: ['tables', table ?? '', 'indexes', name, 'name'] };
}

/** The names that one feature, such as aggregates, needs for each table, index or mutation. */
export interface NameFamily<Owner, Names> {
  /** For the log, such as `aggregates of table`. */
  readonly kind: string;
  baseOf(owner: Owner): string;
  namesOf(base: string): Names;
}

/**
 * Names the types and root fields of features. Tables, indexes and every family that was named earlier keep their
 * names. So a new feature whose family is named last renames nothing that clients already use.
 */
export class LaterNames {
  private readonly namespace: Namespace;

  constructor(
    tables: readonly Table[],
    private readonly errorAt: ErrorAt,
    private readonly notices: string[],
  ) {
    const taken = tables
      .flatMap((table) => [table.names, sourceNames(baseOfTable(table)), ...table.sources.map(({ names }) => names)])
      .flatMap((names) => Object.values(names));
    this.namespace = new Namespace([...RESERVED_GLOBAL_NAMES, ...taken], errorAt);
  }

  /** If any of an owner's names is taken, its base gets a tag. For an owner with `chosenAt`, that is an error. */
  give<Owner extends { name: string; chosenAt?: ConfigPath }, Names extends Record<keyof Names, string>>(
    owners: readonly Owner[],
    { kind, baseOf, namesOf }: NameFamily<Owner, Names>,
  ): Map<Owner, Names> {
    const expand = (base: string): string[] => Object.values(namesOf(base));
    const requests = sortByPrecedence(owners, ({ name }) => name).map((of) => {
      const spelling = baseOf(of);
      const owner = `the ${kind} ${quote(of.name)}`;
      return { of, owner, spelling, expand, fallbacks: taggedSpellings(spelling, of.name) };
    });
    const names = new Map<Owner, Names>();
    for (const [{ of, owner, spelling }, base] of this.namespace.assign(requests)) {
      names.set(of, namesOf(base));
      if (base === spelling) continue;
      const reason = `a name made from "${spelling}" is taken`;
      if (of.chosenAt) throw this.errorAt(of.chosenAt, `${upperFirst(reason)}. Choose another name.`);
      this.notices.push(`${upperFirst(owner)} get the names ${expand(base).join(', ')}, because ${reason}.`);
    }
    return names;
  }
}

const FORBIDDEN_ENUM_VALUES: readonly string[] = ['true', 'false', 'null'];

export const isEnumValueName = (name: string): boolean => isGraphqlName(name) && !FORBIDDEN_ENUM_VALUES.includes(name);

/** A column's name in an enum. It is the name of its field, with a tag if GraphQL forbids that name in an enum. */
export function enumValueOf(column: Column, table: Table): string {
  const field = column.field as string;
  if (!FORBIDDEN_ENUM_VALUES.includes(field)) return field;
  const spellings = taggedSpellings(field, column.name);
  for (;;) {
    const { value } = spellings.next();
    if (!table.columns.some((other) => other.field === value)) return value;
  }
}
