// The writes of `admin`.
import { GraphQLBoolean, type GraphQLSchema } from 'graphql';
import { adminMutation } from '../../catalog/admin-tables.js';
import { keyFieldsOf } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Mutation } from '../../catalog/model.js';
import { isPlainObject } from '../../config/parts.js';
import { keyPartOf, valuesInKey } from '../../data/keys/derive.js';
import { knownValues, restrictTo } from '../../data/keys/known-values.js';
import type { Viewer } from '../../data/viewer.js';
import type { Steps as StepsOf } from '../../data/write/steps.js';
import { badInput } from '../../errors.js';
import { type Position, valueOfPart } from '../../protocol/key-order.js';
import type { KeyValue, Value } from '../../protocol/values.js';
import { type ArgumentTypes, type Input, parseWholeKey, typesNamed } from '../run/arguments.js';
import { type ColumnType, inputScalarOf, typeIn, writtenTypeOf } from '../run/column-types.js';
import { defaultsOf } from '../run/setters.js';
import { type ParsedMutationConfig, parseWrite, type WriteArguments, withSetValues } from '../run/write-arguments.js';
import { forCode, Reads, type Target } from './reads.js';
import { coerce, type Values, valuesOfCells } from './values.js';

type Steps = StepsOf<Viewer>;

const NOTHING_SET: ParsedMutationConfig = {
  set: new Map(),
  defaults: new Map(),
  increments: new Map(),
  checks: [],
  if: undefined,
};

/** Reads one table or index of `admin`, and writes it if it is a table. */
export class Writes extends Reads {
  readonly mutations: Readonly<Record<'create' | 'update' | 'upsert' | 'delete', Mutation>>;
  /** The types of the values that each part of a write takes. */
  readonly types: Readonly<Record<'key' | 'partition' | 'create' | 'set' | 'increment' | 'if', ArgumentTypes>>;
  private readonly forCreate: ParsedMutationConfig;

  constructor(schema: GraphQLSchema, target: Target) {
    super(schema, target);
    const { table } = target;
    const [create, update] = [adminMutation(table, 'create'), adminMutation(table, 'update')];
    this.mutations = { create, update, upsert: { ...update, upsert: true }, delete: adminMutation(table, 'delete') };
    this.forCreate = { ...NOTHING_SET, defaults: defaultsOf(schema, table) };
    const typesOf = (
      columns: readonly Column[],
      typeOf = (column: Column): ColumnType => writtenTypeOf(column, table),
    ): ArgumentTypes => Object.fromEntries(columns.map((column) => [column.field, typeIn(schema, typeOf(column))]));
    this.types = {
      key: typesOf(table.keyFields),
      partition: typesOf(keyFieldsOf(table.key.slice(0, 1))),
      create: typesOf([...create.key, ...create.input]),
      set: typesOf(update.input),
      increment: typesOf(update.increments, inputScalarOf),
      if: typesNamed(schema, { if: table.names.filter }),
    };
  }

  methodsFor(steps: Steps): object {
    const reads = this.methods(() => steps.access());
    if (!this.target.isTable) return reads;
    return {
      ...reads,
      create: (values: unknown) => forCode(this.create(steps, values)),
      update: (key: unknown, changes: Values) => forCode(this.update(steps, key, changes)),
      delete: (key: unknown, options: unknown = {}) => forCode(this.delete(steps, key, options)),
      ...(!steps.partition && {
        transaction: (key: unknown, run: (table: object) => unknown) => forCode(this.transaction(steps, key, run)),
      }),
    };
  }

  /** The position of the row that these values name, which may be a whole row. */
  positionOf(values: Values): Position {
    const { table } = this.target;
    const key = coerce(Object.fromEntries(table.keyFields.map(({ field }) => [field, values[field]])), this.types.key);
    const known = knownValues(table.keyFields, this.partsOf(key, table.keyFields));
    return table.key.map((column) => keyPartOf(column, known)).join('');
  }

  private async create(steps: Steps, values: unknown): Promise<Values> {
    return this.write(steps, this.mutations.create, { input: coerce(values, this.types.create) });
  }

  private async update(steps: Steps, key: unknown, { set = {}, increment = {}, ...rest }: Values): Promise<Values> {
    const { types, mutations } = this;
    const { upsert, if: condition } = coerce(rest, { ...types.if, upsert: GraphQLBoolean });
    if (upsert && condition) throw badInput('A row that does not exist cannot pass "if". Remove "upsert" or "if".');
    if (upsert && this.target.table.autoIncrement)
      throw badInput('A table with an auto-increment key takes no "upsert".');
    return this.write(steps, upsert ? mutations.upsert : mutations.update, {
      key: coerce(key, types.key),
      input: coerce(set, types.set),
      increment: coerce(increment, types.increment),
      if: condition as Input,
    });
  }

  private async delete(steps: Steps, key: unknown, options: unknown): Promise<Values> {
    const { types } = this;
    return this.write(steps, this.mutations.delete, { key: coerce(key, types.key), ...coerce(options, types.if) });
  }

  private async write(steps: Steps, mutation: Mutation, args: WriteArguments): Promise<Values> {
    const { table, kind } = mutation;
    const config = kind === 'create' ? this.forCreate : NOTHING_SET;
    const request = parseWrite(args, mutation, config, steps.access().work.limits);
    const { position, values } = await steps.write(mutation, withSetValues(request, mutation, config, steps.claims));
    const inKey = valuesInKey(table, position);
    const key = [...table.inKey].map((column) => [column, valueOfPart(inKey(column) as Position) as Value] as const);
    return valuesOfCells([...values, ...key]);
  }

  private async transaction(steps: Steps, given: unknown, run: (table: object) => unknown): Promise<unknown> {
    const { table } = this.target;
    const fields = keyFieldsOf(table.key.slice(0, 1));
    const named = isPlainObject(given) ? given : { [(fields[0] as KeyColumn).field]: given };
    const parts = this.partsOf(coerce(named, this.types.partition), fields);
    const value = valueOfPart(keyPartOf(table.key[0] as KeyColumn, knownValues(fields, parts)) as Position) as KeyValue;
    return steps.transaction(table, value, restrictTo(fields, parts), async (inner) => run(this.methodsFor(inner)));
  }

  private partsOf(key: Input, keyFields: readonly KeyColumn[]): Position[] {
    const parts = parseWholeKey(key, { key: this.target.table.key, keyFields });
    if (parts) return parts;
    throw badInput('No row can have this key.');
  }
}
