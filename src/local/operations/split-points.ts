import { type Position, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import type { ComputeSplitPointsBySizeRequest, ComputeSplitPointsBySizeResponse } from '../../protocol/messages.js';
import { encodeKey } from '../../protocol/plain-buffer.js';
import type { Call } from '../database/database.js';
import { invalid } from '../errors.js';
import { consumedFor } from '../rows/row.js';
import { positionOfEntry, type Store } from '../storage/store.js';

const DEFAULT_UNIT_BYTES = 100n * 1024n * 1024n;

export async function computeSplitPointsBySize(
  request: ComputeSplitPointsBySizeRequest,
  { database }: Call,
): Promise<ComputeSplitPointsBySizeResponse> {
  const { splitSize, splitSizeUnitInByte = DEFAULT_UNIT_BYTES, splitPointLimit = Infinity } = request;
  const { id, primaryKey } = database.source(request.tableName).keyspace;
  if (splitSize <= 0n || splitSizeUnitInByte <= 0n || splitPointLimit <= 0) {
    throw invalid('The split size, its unit and the split point limit must be greater than 0.');
  }
  const points = pickEvenly(
    await partitionKeysEvery(Number(splitSize * splitSizeUnitInByte), id, database.store),
    splitPointLimit,
  );
  return {
    consumed: consumedFor({ read: 0 }),
    schema: primaryKey,
    splitPoints: points.map((point) => encodeKey(primaryKey.slice(0, 1), [valueOfPart(point)])),
    locations: [{ location: 'local', repeat: BigInt(points.length + 1) }],
  };
}

// The service never splits the rows of one partition key, so a point is a value of the first key column.
async function partitionKeysEvery(splitBytes: number, id: number, store: Store): Promise<Position[]> {
  const points: Position[] = [];
  let partition: Position | undefined;
  let bytes = 0;
  for await (const chunk of store.scan(id)) {
    for (const entry of chunk) {
      const position = positionOfEntry(entry);
      if (partition === undefined || !position.startsWith(partition)) {
        partition = splitPosition(position).parts[0] as Position;
        if (bytes >= splitBytes) {
          points.push(partition);
          bytes = 0;
        }
      }
      bytes += entry[1].length;
    }
  }
  return points;
}

function pickEvenly(points: Position[], limit: number): Position[] {
  if (points.length <= limit) return points;
  return Array.from(
    { length: limit },
    (_, at) => points[Math.floor(((at + 1) * points.length) / (limit + 1))] as Position,
  );
}
