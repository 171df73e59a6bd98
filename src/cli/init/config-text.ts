import { buildCatalog } from '../../catalog/build-catalog.js';
import type { Table } from '../../catalog/model.js';
import type { SearchIndexDescription } from '../../client/search.js';
import type { TableDescription } from '../../client/tables.js';
import { parseConfig } from '../../config/config.js';
import type { TimeUnit } from '../../config/table-schema.js';
import { quote } from '../../config/wording.js';
import type { ValueType } from '../../protocol/values.js';
import { countOf } from '../common/messages.js';
import type { GuessedFormat, SurveyedColumn } from './column-survey.js';
import { indent, indexLines, list, mapping, scalar, storageLine } from './declaration-lines.js';
import type { Sample } from './sample-table.js';
import { type SuggestedRelation, suggestRelations } from './suggest-relations.js';
import type { SuggestedTemplate } from './suggest-templates.js';

interface DraftTable {
  readonly description: TableDescription;
  readonly columns: readonly SurveyedColumn[];
  readonly templates: readonly SuggestedTemplate[];
}

export interface SurveyedTable extends DraftTable {
  readonly sample: Sample;
  /** The number of sampled columns that get no field, because their names look like data. */
  readonly omitted: number;
  /** The search indexes that the config can declare. */
  readonly declarable: readonly SearchIndexDescription[];
  /** The names of the table's other search indexes. Undefined if the instance refused to list them. */
  readonly search: readonly string[] | undefined;
}

const UNIT_NAMES: Record<TimeUnit, string> = {
  s: 'seconds',
  ms: 'milliseconds',
  us: 'microseconds',
  ns: 'nanoseconds',
};

export function describeSample({ rows, whole }: Sample): string {
  if (!whole) return `${countOf(rows, 'row')} from across its key range`;
  return rows === 0 ? 'no rows, as it is empty' : `its ${countOf(rows, 'row')}`;
}

const typeName = (type: ValueType): string => type.toLowerCase();

const HEADER = `# Written by "tablestore-graphql init". Every key is described in the package's docs/config.md.
#
# Only the tables below are served, and each listed column is a typed field. With "wide: true", the
# field "cells" also returns columns that are not listed. Remove that line to serve the listed ones alone.
# "dev" makes the same tables locally, and "apply" makes them in another instance. Tablestore does not show
# whether a table has local transactions: if one has, add "transactions: true" to its "storage".
# Comments hold suggestions from a sample of rows: uncomment or copy the ones that are right.`;

const FOOTER = `# The gateway listens on loopback only until "auth" is set. With jwt, every table also states its
# "access": public, signedIn, or { claim: sub }. "auth: none" serves everything to everyone.
# auth:
#   jwt: { secretEnv: JWT_SECRET, issuer: my-app, audience: gateway }
# cors:
#   origins: [https://app.example.com]`;

export function configText(surveyed: readonly SurveyedTable[], schemaLocation: string): string {
  const plain = servedTables(surveyed.map((table) => ({ ...table, templates: [] })));
  const derived = servedTables(surveyed);
  const tables = surveyed.map((table, at) => {
    const served = plain[at] as Table;
    const relations = relationLines(suggestRelations(served, plain), suggestRelations(derived[at] as Table, derived));
    return indent(tableLines(table, served, relations)).join('\n');
  });
  return `# yaml-language-server: $schema=${schemaLocation}\n${HEADER}\n\ntables:\n${tables.join('\n\n')}\n\n${FOOTER}\n`;
}

function tableLines(surveyed: SurveyedTable, table: Table, relations: readonly string[]): string[] {
  const { description, sample, omitted, templates } = surveyed;
  const templateOf = new Map(templates.map((template) => [template.column, template]));
  const fields = surveyed.declarable.flatMap(({ fieldSchemas = [] }) => fieldSchemas);
  const columns = surveyed.columns.flatMap((column) =>
    fields.some(({ fieldName, fieldType }) => fieldName === column.name && fieldType === 'VECTOR')
      ? `${scalar(column.name)}: { as: [Float] }`
      : columnLines(column, table, templateOf.get(column.name)),
  );
  if (omitted > 0) {
    columns.push(
      `# ${countOf(omitted, 'more column')} seen, with names that look like data. "cells" reads those not listed.`,
    );
  }
  return [
    `${scalar(table.name)}:`,
    ...indent([
      `key: ${list(description.key.map(({ name }) => name))}`,
      `# Read ${describeSample(sample)}.`,
      // A sample can miss columns. The gateway serves those when there is no config, and "wide" keeps that so.
      'wide: true',
      ...searchLines(surveyed),
      'columns:',
      ...indent(columns),
      ...indexLines(description, surveyed.declarable),
      storageLine(description),
      ...(relations.length > 0 ? ['relations:', ...indent(relations)].map((line) => `# ${line}`) : []),
    ]),
  ];
}

function searchLines({ search, declarable, columns }: SurveyedTable): string[] {
  if (!search) return ['# The instance refused to list search indexes. To serve one, add "search: [NAME]".'];
  if (search.length + declarable.length === 0) return [];
  const mixed = columns.filter(({ counts }) => counts.length > 1).map(({ name }) => scalar(name));
  return [
    ...(mixed.length > 0 ? [`# A search sees only one type of cell in ${mixed.join(', ')}.`] : []),
    ...(search.length > 0
      ? [`search: ${list(search)}  # "fields" cannot describe these, so "dev" does not make them`]
      : []),
  ];
}

function columnLines(
  { name, type, counts, format }: SurveyedColumn,
  table: Table,
  derived: SuggestedTemplate | undefined,
): string[] {
  const mix = counts.map(([seen, cells]) => `${cells} ${typeName(seen)}`).join(', ');
  if (type === undefined) {
    const [commonest] = counts[0] as [ValueType, number];
    return [`# ${scalar(name)}: ${typeName(commonest)}  # types conflict (${mix}), so only "cells" reads it`];
  }
  const guess = derived ? templateGuess(type, derived) : format && formatGuess(type, format);
  const parts = (derived?.unstored ?? []).map(
    (part) => `# ${scalar(part.name)}: ${entry(part.type, ['stored: false', ...formatKeys(part.format)])}`,
  );
  if (table.autoIncrement?.name === name) return [`${scalar(name)}: ${entry(type, ['autoIncrement: true'])}`];

  const notes: string[] = [];
  if (counts.some(([seen]) => seen !== type)) {
    const isNumeric = type === 'DOUBLE' && counts.every(([seen]) => seen === type || seen === 'INTEGER');
    notes.push(isNumeric ? `numbers of both kinds (${mix})` : `declared with this type, but types conflict (${mix})`);
  }
  if (guess) notes.push(`${guess.reason}: ${guess.entry}`);
  if (table.columns.find((column) => column.name === name)?.field === undefined) {
    notes.push(`needs a name to be a field: { type: ${typeName(type)}, field: NAME }`);
  }
  return [`${scalar(name)}: ${typeName(type)}${notes.length > 0 ? `  # ${notes.join('; ')}` : ''}`, ...parts];
}

/** A column's entry in the config, and why it is suggested. */
interface Guess {
  readonly entry: string;
  readonly reason: string;
}

const entry = (type: ValueType, keys: readonly string[]): string => mapping([`type: ${typeName(type)}`, ...keys]);

function formatKeys({ as, unit = 'ms', reversed }: GuessedFormat = {}): string[] {
  return [as && `as: ${as}`, unit !== 'ms' && `unit: ${unit}`, reversed && 'reversed: true'].filter(
    (key) => typeof key === 'string',
  );
}

function formatGuess(type: ValueType, format: GuessedFormat): Guess {
  const what = format.unit ? `a ${format.reversed ? 'reversed ' : ''}time in ${UNIT_NAMES[format.unit]}` : 'JSON';
  return { entry: entry(type, formatKeys(format)), reason: `looks like ${what}` };
}

function templateGuess(type: ValueType, { template, unstored }: SuggestedTemplate): Guess {
  const parts =
    unstored.length > 0 ? `; use it with the ${countOf(unstored.length, 'part')} below, after you rename them` : '';
  return { entry: entry(type, [`derive: ${quote(template)}`]), reason: `looks like a derived key${parts}` };
}

/**
 * A relation that is valid only with, or only without, a suggested `derive` gets a second "#". It then stays a comment
 * when the user uncomments the block.
 */
function relationLines(plain: readonly SuggestedRelation[], derived: readonly SuggestedRelation[]): string[] {
  const always = new Set(plain.map(relationLine));
  const onlyPlain = plain.filter(({ field }) => !derived.some((relation) => relation.field === field));
  return [
    ...derived.map(relationLine).map((line) => (always.has(line) ? line : `# ${line}  # needs "derive"`)),
    ...onlyPlain.map((relation) => `# ${relationLine(relation)}  # only without "derive"`),
  ];
}

function relationLine({ field, table, index, on }: SuggestedRelation): string {
  const pairs = on.map(([theirs, ours]) => `${scalar(theirs)}: ${scalar(ours)}`).join(', ');
  return `${scalar(field)}: { table: ${scalar(table)}, ${index ? `index: ${scalar(index)}, ` : ''}on: { ${pairs} } }`;
}

/** Builds the tables as the gateway would from these drafts, so that suggestions can use its field names and keys. */
export function servedTables(drafts: readonly DraftTable[]): readonly Table[] {
  const tables = drafts.map(({ description, columns, templates }) => {
    const typed = columns.flatMap(({ name, type }) => (type ? [[name, type]] : []));
    const derived = templates.flatMap(({ column, template, unstored }) => [
      [column, { derive: template }],
      ...unstored.map(({ name, type }) => [name, { type, stored: false }]),
    ]);
    return [description.name, { columns: Object.fromEntries([...typed, ...derived]) }];
  });
  const descriptions = drafts.map(({ description }) => description);
  return buildCatalog(descriptions, parseConfig({ tables: Object.fromEntries(tables) })).tables;
}
