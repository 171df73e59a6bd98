import { type GraphQLResolveInfo, getLocation, type SourceLocation } from 'graphql';
import type { Table } from '../../catalog/model.js';
import { closest, quote } from '../../config/wording.js';
import type { Input } from './arguments.js';

const MAX_HINTS = 10;

interface Hint {
  readonly message: string;
  readonly locations: readonly SourceLocation[];
}

/**
 * Warnings about arguments that are valid but match nothing, and so are probably mistakes. Sent as `extensions.hints`.
 */
export class Hints {
  readonly all: Hint[] = [];
  /** The arguments that already have a hint. A field can be resolved again for each parent row. */
  private readonly hinted: unknown[] = [];

  checkTimeRange(input: Input, info: GraphQLResolveInfo): void {
    const { start, end } = input as Record<string, bigint | null | undefined>;
    if (start == null || end == null || start <= end) return;
    const [from, until] = [start, end].map((time) => new Date(Number(time)).toJSON() ?? time);
    this.add(info, 'timeRange', () => `ends at ${until}, before it starts at ${from}, so it is empty. Swap the two.`);
  }

  checkColumns(names: readonly string[], { columns, wide }: Table, info: GraphQLResolveInfo): void {
    const shown = columns.filter(({ hidden }) => !hidden);
    const unknown = new Set(names);
    for (const { name } of shown) unknown.delete(name);
    const meant = shown.find(({ field }) => field !== undefined && unknown.has(field));
    const [first] = unknown;
    if (meant) {
      this.add(info, 'columns', () => `takes names in Tablestore. For "${meant.field}", write ${quote(meant.name)}.`);
    } else if (first !== undefined && !wide) {
      this.add(info, 'columns', () => {
        const guess = closest(
          first,
          shown.map(({ name }) => name),
        );
        const advice = guess ? `Did you mean ${quote(guess)}?` : 'List it under "columns" in the config.';
        return `names ${quote(first)}, which is no served column. ${advice}`;
      });
    }
  }

  private add({ fieldNodes: [field], fieldName }: GraphQLResolveInfo, argument: string, describe: () => string): void {
    const loc = field?.arguments?.find(({ name }) => name.value === argument)?.value.loc;
    if (!loc || this.hinted.includes(loc) || this.all.length >= MAX_HINTS) return;
    const message = `"${argument}" of "${fieldName}" ${describe()}`;
    this.hinted.push(loc);
    this.all.push({ message, locations: [getLocation(loc.source, loc.start)] });
  }
}
