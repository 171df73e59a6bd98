import { GraphQLBoolean, type GraphQLSchema } from 'graphql';
import type { Column, Mutation } from '../../catalog/model.js';
import type { ConfigPath } from '../../config/error.js';
import { isMapping } from '../../config/parts.js';
import { quote, suggest } from '../../config/wording.js';
import type { Condition, Filter } from '../../data/rows/filter.js';
import { Row } from '../../data/rows/row.js';
import { exactConditionOf } from '../../data/write/exact-condition.js';
import { parseInt64 } from '../../protocol/values.js';
import { addComparison, type Input, parseFilterTree } from '../run/arguments.js';
import { inputScalarOf, operatorsOf } from '../run/column-types.js';
import { coerceConstant, defaultsOf, ESCAPE, isVariable, setterOf } from '../run/setters.js';
import type { ParsedMutationConfig, Setter } from '../run/write-arguments.js';

const COMBINATORS = ['and', 'or', 'not'];
const EXPECTED_FILTER = 'Expected a filter, such as { status: { eq: paid } }.';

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
    const { schema, mutation } = this;
    const set = new Map<Column, Setter>();
    for (const [column, value] of given.set)
      set.set(
        column,
        this.at(['set', column.name], () => setterOf(schema, table, column, value)),
      );
    const defaults = mutation.kind === 'create' ? defaultsOf(schema, table) : new Map();
    return { set, defaults, increments, checks, if: condition };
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
    const isText = inputScalarOf(column) === 'String';
    const offered: string[] = operatorsOf(column, 'filter');
    const comparison: Record<string, unknown> = { ignoreCase: isText && ignoreCase };
    for (const [kind, operand] of Object.entries(operands)) {
      const at = [...path, kind];
      if (!offered.includes(kind)) throw errorAt(at, `Unknown operator. ${suggest(kind, offered)}`);
      if ([operand].flat().some(isVariable)) throw errorAt(at, `A filter takes only constants. ${ESCAPE}`);
      const coerce = (one: unknown): unknown =>
        kind === 'isNull'
          ? GraphQLBoolean.parseValue(one)
          : coerceConstant(this.schema, column, inputScalarOf(column), one);
      comparison[kind] = this.at(at, () => (kind === 'in' ? [operand].flat().map(coerce) : coerce(operand)));
    }
    return comparison;
  }

  private at<Result>(path: ConfigPath, read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw this.mutation.errorAt(path, (error as Error).message);
    }
  }
}
