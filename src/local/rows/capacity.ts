import { CAPACITY_UNIT_BYTES } from '../../protocol/limits.js';
import type { ConsumedCapacity } from '../../protocol/messages.js';

const unitsFor = (bytes: number | undefined): number =>
  bytes === undefined ? 0 : Math.max(1, Math.ceil(bytes / CAPACITY_UNIT_BYTES));

/** Any read or write costs at least one unit. Both numbers are always sent, as the Go SDK needs them. */
export function consumedFor(bytes: { read?: number; written?: number }): ConsumedCapacity {
  return { capacityUnit: { read: unitsFor(bytes.read), write: unitsFor(bytes.written) } };
}
