import type { ConsumedCapacity } from '../../protocol/messages.js';

const UNIT_BYTES = 4096;

const unitsFor = (bytes: number | undefined): number =>
  bytes === undefined ? 0 : Math.max(1, Math.ceil(bytes / UNIT_BYTES));

/** Any read or write costs at least one unit. Both numbers are always sent, as the Go SDK needs them. */
export function consumedFor(bytes: { read?: number; written?: number }): ConsumedCapacity {
  return { capacityUnit: { read: unitsFor(bytes.read), write: unitsFor(bytes.written) } };
}
