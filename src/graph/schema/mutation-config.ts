import type { GraphQLScalarType, GraphQLSchema } from 'graphql';
import { v7 as uuid } from 'uuid';
import type { Column, Mutation } from '../../catalog/model.js';
import type { ConfigPath } from '../../config/error.js';
import { isMapping } from '../../config/parts.js';
import { claimNamedBy } from '../../config/rule-schema.js';
import { quote, suggest } from '../../config/wording.js';
import { claimOf, restrictionOf } from '../../data/access/grants.js';
import { type Condition, type Filter, OPERATORS } from '../../data/rows/filter.js';
import { Row } from '../../data/rows/row.js';
import { exactConditionOf } from '../../data/write/exact-condition.js';
import { forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import { parseInt64, typeOfValue, type Value } from '../../protocol/values.js';
import { addComparison, type Input, parseFilterTree } from '../run/arguments.js';
import { storedInput } from '../run/operands.js';
import { inputScalarOf, type ScalarName, writtenScalarOf } from '../run/presentation.js';
import { checkShowable, type ParsedMutationConfig, parseValue, type Setter } from '../run/write-arguments.js';

const COMBINATORS = ['and', 'or', 'not'];
const EXPECTED_FILTER = 'Expected a filter, such as { status: { eq: paid } }.';
const ESCAPE = 'For text that begins with "$", write "$$".';
const isVariable = (given: unknown): given is string => typeof given === 'string' && /^\$[A-Za-z]/.test(given);

/** Parses the values and filters of a mutation's config as a query's are parsed. An error stops start-up. */
export class MutationConfigParser {
  constructor(
    private readonly schema: GraphQLSchema,
    private readonly mutation: Mutation,
  ) {}

  parse(): ParsedMutationConfig {
    const { table, given, key, input, errorAt } = this.mutation;
    const condition = given.if && this.filter(given.if, table.columns, 'if');
    const emptyRow = Row.ofValues(table, () => undefined);
    if (condition) this.at(['if'], () => exactConditionOf(condition, emptyRow));
    const checks = Object.entries(given.check ?? {}).map(([name, test]) => ({
      filter: this.filter({ [name]: test }, [...key, ...input], 'check'),
      message: `"${table.columnsByName.get(name)?.field ?? 'input'}" is not allowed. It must meet ${JSON.stringify(COMBINATORS.includes(name) ? { [name]: test } : test)}.`,
    }));
    const increments = new Map<Column, bigint>();
    for (const [column, amount] of given.increment) {
      const whole = parseInt64(amount);
      if (whole === undefined) throw errorAt(['increment', column.name], 'Expected a whole number, such as 1 or -1.');
      increments.set(column, whole);
    }
    const set = new Map([...given.set].map(([column, value]) => [column, this.setter(column, value)]));
    return { set, increments, checks, if: condition };
  }

  private setter(column: Column, given: unknown): Setter {
    const { table, errorAt } = this.mutation;
    const path = ['set', column.name];
    if (given === null && !table.keyFields.some((field) => field === column)) return () => null;
    if (!isVariable(given)) {
      const value = this.at(path, () =>
        checkShowable(column, parseValue(table, column, this.coerce(writtenScalarOf(column, table), given))),
      );
      return () => value;
    }
    const isText = column.type === 'STRING' && column.as !== 'JSON';
    if (given === '$uuid' && isText) return () => uuid();
    if (given === '$now' && isText) return (_, now) => new Date(now).toISOString();
    if (given === '$now' && (column.type === 'INTEGER' || column.type === 'DOUBLE') && column.as !== 'Int') {
      return (_, now) => storedInput({ ...column, as: 'DateTime' }, BigInt(now));
    }
    const claim = claimNamedBy(given);
    if (claim) return (claims) => checkShowable(column, claimedValue(column, claim, claims));
    if (given === '$uuid' || given === '$now') throw errorAt(path, `A column of this type cannot hold ${given}.`);
    throw errorAt(path, `${quote(given)} is not a known variable. Write $uuid, $now or $claims.NAME. ${ESCAPE}`);
  }

  /** GraphQL has not validated a filter of the config, and the filter uses the columns' names in Tablestore. */
  private filter(given: unknown, columns: readonly Column[], key: 'if' | 'check'): Filter {
    const { errorAt } = this.mutation;
    const names = columns.map(({ name }) => name);
    const expected = key === 'check' ? 'a column of the input' : 'a served column';
    return parseFilterTree<Condition>(given as Input, [key], (terms, object, path) => {
      if (!isMapping(object)) throw errorAt(path, EXPECTED_FILTER);
      for (const [name, value] of Object.entries(object)) {
        const [column, at] = [columns[names.indexOf(name)], [...path, name]];
        if (COMBINATORS.includes(name)) {
          // The parser would skip an empty value, and the write would lose a condition.
          if (!value) throw errorAt(at, EXPECTED_FILTER);
        } else if (!column) throw errorAt(at, `${quote(name)} is not ${expected}. ${suggest(name, names)}`);
        else {
          const comparison = this.coerceComparison(column, value, at);
          this.at(at, () => addComparison(terms, comparison, column, key));
        }
      }
    });
  }

  private coerceComparison(column: Column, given: unknown, path: ConfigPath): Input {
    const { errorAt } = this.mutation;
    const { ignoreCase, ...operands } = (isMapping(given) ? given : {}) as Input;
    if (Object.keys(operands).length === 0)
      throw errorAt(path, 'Expected a comparison, such as { eq: 1 } or { in: [a, b] }.');
    const isText = column.type === 'STRING';
    const offered: string[] = OPERATORS.filter((kind) => isText || (kind !== 'startsWith' && kind !== 'contains'));
    const comparison: Record<string, unknown> = { ignoreCase: isText && ignoreCase };
    for (const [kind, operand] of Object.entries(operands)) {
      const at = [...path, kind];
      if (!offered.includes(kind)) throw errorAt(at, `Unknown operator. ${suggest(kind, offered)}`);
      if ([operand].flat().some(isVariable)) throw errorAt(at, `A filter takes only constants. ${ESCAPE}`);
      const coerce = (one: unknown): unknown => this.coerce(kind === 'isNull' ? 'Boolean' : inputScalarOf(column), one);
      comparison[kind] = this.at(at, () => (kind === 'in' ? [operand].flat().map(coerce) : coerce(operand)));
    }
    return comparison;
  }

  private coerce(scalar: ScalarName, given: unknown): unknown {
    const value = typeof given === 'string' ? given.replace(/^\$\$/, '$') : given;
    return (this.schema.getType(scalar) as GraphQLScalarType).parseValue(value);
  }

  private at<Result>(path: ConfigPath, read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw this.mutation.errorAt(path, (error as Error).message);
    }
  }
}

function claimedValue(column: Column, name: string, claims: unknown): Value {
  const claim = claimOf(claims, name);
  if (column.as === 'JSON' && claim != null) return JSON.stringify(claim);
  if ((typeof claim === 'boolean' || typeof claim === 'number') && typeOfValue(claim) === column.type) return claim;
  const [part] = restrictionOf(column, [claim])?.parts ?? [];
  if (part !== undefined) return valueOfPart(part) as Value;
  throw forbidden(`This mutation needs the token's "${name}" claim to be a single ${column.type.toLowerCase()}.`);
}
