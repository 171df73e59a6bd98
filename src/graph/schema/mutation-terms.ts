import type { GraphQLScalarType, GraphQLSchema } from 'graphql';
import { v7 as uuid } from 'uuid';
import type { Column, Mutation } from '../../catalog/model.js';
import type { ConfigPath } from '../../config/error.js';
import { isMapping } from '../../config/parts.js';
import { quote, suggest } from '../../config/wording.js';
import { claimOf, restrictionOf } from '../../data/access/grants.js';
import { CASELESS_OPERATORS, type Filter, OPERATORS, type Operator } from '../../data/rows/filter.js';
import { Row } from '../../data/rows/row.js';
import { exactConditionOf } from '../../data/write/exact-condition.js';
import { forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import { parseInt64, typeOfValue, type Value } from '../../protocol/values.js';
import { storedCondition, storedInput } from '../run/operands.js';
import { inputScalarOf, type ScalarName, writtenScalarOf } from '../run/presentation.js';
import { type MutationTerms, parseValue } from '../run/write-arguments.js';

type Setter = MutationTerms['set'] extends ReadonlyMap<Column, infer Value> ? Value : never;

const COMBINATORS = ['and', 'or', 'not'];
const isVariable = (given: unknown): given is string => typeof given === 'string' && /^\$[A-Za-z]/.test(given);

/** Reads the values and filters of a mutation's config as a query's would be read. A fault stops start-up. */
export class TermsReader {
  constructor(
    private readonly schema: GraphQLSchema,
    private readonly mutation: Mutation,
  ) {}

  read(): MutationTerms {
    const { table, given, key, input } = this.mutation;
    const condition = given.if && this.filter(given.if, table.columns, ['if']);
    if (condition)
      this.at(['if'], () =>
        exactConditionOf(
          condition,
          Row.ofValues(table, () => undefined),
        ),
      );
    const checks = Object.entries(given.check ?? {}).map(([name, test]) => ({
      filter: this.filter({ [name]: test }, [...key, ...input], ['check']),
      message: `"${table.columnsByName.get(name)?.field ?? 'input'}" is not allowed. It must meet ${JSON.stringify(COMBINATORS.includes(name) ? { [name]: test } : test)}.`,
    }));
    const amounts = [...given.increment].map(([column, amount]): [Column, bigint] => {
      const whole = parseInt64(amount);
      if (whole === undefined)
        throw this.mutation.errorAt(['increment', column.name], 'Expected a whole number, such as 1 or -1.');
      return [column, whole];
    });
    const setters = [...given.set].map(([column, value]): [Column, Setter] => [
      column,
      this.setter(column, value, ['set', column.name]),
    ]);
    return { set: new Map(setters), increments: new Map(amounts), checks, if: condition };
  }

  private setter(column: Column, given: unknown, path: ConfigPath): Setter {
    const { table, errorAt } = this.mutation;
    if (given === null && !table.keyFields.some((field) => field === column)) return () => null;
    if (!isVariable(given)) {
      const scalar = writtenScalarOf(column, table);
      const value = this.at(path, () => parseValue(table, column, this.coerce(scalar, given)));
      return () => value;
    }
    const isText = column.type === 'STRING' && column.as !== 'JSON';
    if (given === '$uuid' && isText) return () => uuid();
    if (given === '$now' && isText) return (_, now) => new Date(now).toISOString();
    if (given === '$now' && (column.type === 'INTEGER' || column.type === 'DOUBLE') && column.as !== 'Int') {
      return (_, now) => storedInput({ ...column, as: 'DateTime' }, BigInt(now));
    }
    if (/^\$claims\../.test(given)) return claimSetter(column, given.slice('$claims.'.length));
    if (given === '$uuid' || given === '$now') throw errorAt(path, `A column of this type cannot hold ${given}.`);
    throw errorAt(
      path,
      `${quote(given)} is not known. Write $uuid, $now or $claims.NAME, or begin with "$$" for text that begins with "$".`,
    );
  }

  private filter(given: unknown, columns: readonly Column[], path: ConfigPath): Filter {
    const { errorAt } = this.mutation;
    if (!isMapping(given)) throw errorAt(path, 'Expected a filter, such as { status: { eq: paid } }.');
    const terms = Object.entries(given).flatMap(([name, value]): Filter[] => {
      const at = [...path, name];
      if (name === 'not') return [{ kind: name, terms: [this.filter(value, columns, at)] }];
      if (name === 'and' || name === 'or')
        return [{ kind: name, terms: [value].flat().map((one, index) => this.filter(one, columns, [...at, index])) }];
      const column = columns.find((one) => one.name === name);
      if (column) return this.conditions(column, value, at);
      const names = columns.map((one) => one.name);
      throw errorAt(
        at,
        `${quote(name)} is no ${path[0] === 'check' ? 'column of the input' : 'served column'}. ${suggest(name, names)}`,
      );
    });
    return { kind: 'and', terms };
  }

  private conditions(column: Column, given: unknown, path: ConfigPath): Filter[] {
    const { errorAt } = this.mutation;
    const { ignoreCase, ...operands } = (isMapping(given) ? given : {}) as Record<string, unknown>;
    if (Object.keys(operands).length === 0)
      throw errorAt(path, 'Expected a comparison, such as { eq: 1 } or { in: [a, b] }.');
    const isText = column.type === 'STRING';
    const offered: string[] = OPERATORS.filter((kind) => isText || (kind !== 'startsWith' && kind !== 'contains'));
    return Object.entries(operands).map(([name, operand]) => {
      const [kind, at] = [name as Operator, [...path, name]];
      if (!offered.includes(kind)) throw errorAt(at, `Unknown operator. ${suggest(name, offered)}`);
      if ([operand].flat().some(isVariable))
        throw errorAt(at, 'A filter takes only constants. Begin with "$$" for text that begins with "$".');
      const coerce = (one: unknown): unknown => this.coerce(kind === 'isNull' ? 'Boolean' : inputScalarOf(column), one);
      const condition = this.at(at, () =>
        storedCondition(column, kind, kind === 'in' ? [operand].flat().map(coerce) : coerce(operand)),
      );
      return { ...condition, ignoreCase: isText && ignoreCase === true && CASELESS_OPERATORS.includes(kind) };
    });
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

function claimSetter(column: Column, name: string): Setter {
  return (claims) => {
    const claim = claimOf(claims, name);
    if (column.as === 'JSON' && claim != null) return JSON.stringify(claim);
    if ((typeof claim === 'boolean' || typeof claim === 'number') && typeOfValue(claim) === column.type) return claim;
    const [part] = restrictionOf(column, [claim])?.parts ?? [];
    if (part !== undefined) return valueOfPart(part) as Value;
    throw forbidden(`This mutation needs the token's "${name}" claim to be one ${column.type.toLowerCase()}.`);
  };
}
