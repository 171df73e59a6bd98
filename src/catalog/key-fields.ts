import type { WriteKind } from '../config/rule-schema.js';
import type { Column, KeyColumn, Mutation, Placeholder, Rule, Table, Template } from './model.js';

export const sourcesOf = ({ placeholders }: Template): KeyColumn[] => placeholders.flatMap(({ sources }) => sources);

/** The sources whose values can be recovered from a derived column. */
export function readableSourcesOf({ template }: Column): KeyColumn[] {
  return template?.placeholders.flatMap(({ sources, readBack }) => (readBack ? sources : [])) ?? [];
}

/** Callers cannot give a hidden source, so they give the stored value of a column that is derived from a hidden source. */
function templateForCallers({ template }: Column): Template | undefined {
  return template && !sourcesOf(template).some(({ hidden }) => hidden) ? template : undefined;
}

/** One step through a key: a whole column, or one placeholder of a derived column. */
export interface KeyStep {
  /** The index of its column in the key. */
  readonly at: number;
  readonly sources: readonly KeyColumn[];
  readonly placeholder: Placeholder | undefined;
}

export function stepsOf(key: readonly KeyColumn[]): KeyStep[] {
  return key.flatMap((column, at): KeyStep[] => {
    const placeholders = templateForCallers(column)?.placeholders;
    if (!placeholders) return [{ at, sources: [column], placeholder: undefined }];
    return placeholders.map((placeholder) => ({ at, sources: placeholder.sources, placeholder }));
  });
}

export function keyFieldsOf(key: readonly KeyColumn[]): readonly KeyColumn[] {
  return key.some(templateForCallers) ? [...new Set(stepsOf(key).flatMap(({ sources }) => sources))] : key;
}

/** The first steps of a key whose values are known. A `mod` step always counts, because every bucket can be read. */
export function leadingSteps(key: readonly KeyColumn[], isKnown: (column: Column) => boolean): KeyStep[] {
  const steps = stepsOf(key);
  const firstUnknown = steps.findIndex(({ sources, placeholder }) => !placeholder?.buckets && !sources.every(isKnown));
  return firstUnknown < 0 ? steps : steps.slice(0, firstUnknown);
}

/**
 * The known columns whose values are the same in every row that starts with the leading steps.
 * A hash, a bucket or a function does not fix its source, because other values give the same result.
 */
export function pinnedColumns(key: readonly KeyColumn[], isKnown: (column: Column) => boolean): Set<Column> {
  const steps = leadingSteps(key, isKnown).filter(({ placeholder }) => !placeholder || placeholder.readBack);
  return new Set(steps.flatMap(({ sources }) => sources));
}

/** The columns that a create must give to make a key: derived columns become their sources, and auto-increment is left out. */
function keySourcesOf({ key, autoIncrement }: Table): KeyColumn[] {
  const sources = key.flatMap((column) => (column.template ? sourcesOf(column.template) : [column]));
  return [...new Set(sources)].filter((column) => column !== autoIncrement);
}

/** The columns whose values name the row of a write. */
export const keyOfWrite = (table: Table, kind: WriteKind): Mutation['key'] =>
  kind === 'create' ? keySourcesOf(table) : table.keyFields;

/** Whether the column can be written by itself: it is not derived, not in the key and not a source of the key. */
export function isAttribute({ key }: Table, column: Column): boolean {
  if (column.slot < key.length || column.template) return false;
  return !key.some(({ template }) => template && sourcesOf(template).includes(column as KeyColumn));
}

/** The derived columns that are in the key of an index, but not in the key of the table. */
export function derivedAttributesOf({ columns, key }: Table): { column: Column; sources: KeyColumn[] }[] {
  return columns
    .filter(({ slot, template }) => template && slot >= key.length)
    .map((column) => ({ column, sources: sourcesOf(column.template as Template) }));
}

/** Whether a rule for columns covers the column. */
export const isGuarded = ({ guards }: Table, column: Column): boolean =>
  guards.some(({ columns }) => columns.includes(column));

/** Whether a write can add to the column. */
export function isCounter(table: Table, column: Column): boolean {
  const isSource = derivedAttributesOf(table).some(({ sources }) => sources.includes(column as KeyColumn));
  return column.type === 'INTEGER' && !column.reversed && !column.enum && !isSource && isAttribute(table, column);
}

/** Finds a derived column that an update could not compute: one source is `given`, but another is `lacking`. */
export function findMissingSource(
  table: Table,
  written: readonly Column[],
): { given: Column; lacking: Column } | undefined {
  for (const { sources } of derivedAttributesOf(table)) {
    const given = sources.find((source) => written.includes(source) && isAttribute(table, source));
    const lacking = sources.find(
      (source) => !written.includes(source) && !table.keyFields.includes(source) && !table.inKey.has(source),
    );
    if (given && lacking) return { given, lacking };
  }
  return undefined;
}

/** The columns of a row that the rule compares with a claim or with constants. */
export const testedColumnsOf = ({ claim, match }: Rule): Column[] =>
  [...(claim ? [claim] : []), ...match].map(({ column }) => column);

/** Whether a caller's claim could fill in this key field of a read. */
export const isClaimed = ({ rules }: Table, column: Column): boolean =>
  rules.some(({ claim }) => claim?.column === column);

/** The rules, and those under their `where` at any depth. */
export const withInnerRules = (rules: readonly Rule[]): Rule[] =>
  rules.flatMap((rule) => [rule, ...withInnerRules(rule.via?.where ?? [])]);

const fixedTextOf = (template: Template | undefined): string =>
  template ? template.start + template.placeholders.map(({ following }) => following).join('') : '';

export const hasFixedText = ({ template }: Column): boolean => fixedTextOf(template) !== '';

/** Whether the column's template names a kind of row, as `PROJECT#{id}` does, and does not only separate values. */
export const namesKind = ({ template }: Column): boolean =>
  !!template?.start || /[\p{L}\p{N}]/u.test(fixedTextOf(template));
