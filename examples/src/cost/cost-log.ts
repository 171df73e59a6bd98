import { useSyncExternalStore } from 'react';
import { getOperationName, mapExchange } from 'urql';

export interface RequestCost {
  number: number;
  operation: string | undefined;
  capacityUnits: number;
  calls: number;
}

let log: readonly RequestCost[] = [];
const listeners = new Set<() => void>();

/** Notes the cost that the gateway reports with each answer. It goes after the cache, whose answers cost nothing. */
export const costExchange = mapExchange({
  onResult({ operation, extensions }) {
    if (!extensions?.cost) return;
    log = [...log, { ...extensions.cost, number: log.length + 1, operation: getOperationName(operation.query) }];
    for (const listener of listeners) listener();
  },
});

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useCostLog(): readonly RequestCost[] {
  return useSyncExternalStore(subscribe, () => log);
}
