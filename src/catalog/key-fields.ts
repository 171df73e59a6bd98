import type { Column, KeyColumn, Placeholder, Rule, Table, Template } from './model.js';

export const sourcesOf = ({ placeholders }: Template): KeyColumn[] => placeholders.flatMap(({ sources }) => sources);

/** The sources whose values a derived column gives away. */
export function readableSourcesOf({ template }: Column): KeyColumn[] {
  return template?.placeholders.flatMap(({ sources, readBack }) => (readBack ? sources : [])) ?? [];
}

/** Callers cannot give a hidden source, so they give a column that is made from one as it is stored. */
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

/** The first steps of a key whose values are known. A bucket whose source is not known stands for all its values. */
export function leadingSteps(key: readonly KeyColumn[], isKnown: (column: Column) => boolean): KeyStep[] {
  const steps = stepsOf(key);
  const open = steps.findIndex(({ sources, placeholder }) => !placeholder?.buckets && !sources.every(isKnown));
  return open < 0 ? steps : steps.slice(0, open);
}

/** The columns that every row of a run has the known values of. A hash, a bucket or a function is shared with others. */
export function pinnedColumns(key: readonly KeyColumn[], isKnown: (column: Column) => boolean): Set<Column> {
  const steps = leadingSteps(key, isKnown).filter(({ placeholder }) => !placeholder || placeholder.readBack);
  return new Set(steps.flatMap(({ sources }) => sources));
}

/** The columns that make a new row's key: the sources of its derived columns, and any that the service does not choose. */
export function keySourcesOf({ key, autoIncrement }: Table): KeyColumn[] {
  const sources = key.flatMap((column) => (column.template ? sourcesOf(column.template) : [column]));
  return [...new Set(sources)].filter((column) => column !== autoIncrement);
}

/** Whether a write could give the column a value of its own, beside the key. */
export function isAttribute({ key }: Table, column: Column): boolean {
  if (column.slot < key.length || column.template) return false;
  return !key.some(({ template }) => template && sourcesOf(template).includes(column as KeyColumn));
}

/** The derived columns that are keys of indexes alone. */
export function derivedAttributesOf({ columns, key }: Table): { column: Column; sources: KeyColumn[] }[] {
  return columns
    .filter(({ slot, template }) => template && slot >= key.length)
    .map((column) => ({ column, sources: sourcesOf(column.template as Template) }));
}

/** For an update: a source of a derived column that is neither written nor in the key, though another is written. */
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

/** The columns that the rules test, in their own table and behind `where`. */
export function columnsNamedBy(rules: readonly Rule[]): Column[] {
  return rules.flatMap(({ claim, via }) => [
    ...(claim ? [claim.column] : []),
    ...(via ? [...via.relation.ours, ...via.relation.theirs, ...columnsNamedBy(via.where ?? [])] : []),
  ]);
}
