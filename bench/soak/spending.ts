// Runs cases that check what one caller can make the gateway spend. Each case has its own tables and its own gateway.
import { TablestoreClient } from '../../src/client/index.js';
import { startLocalTablestore } from '../../src/local/index.js';
import { startFaultProxy } from '../../test/server/fault-proxy.js';
import { environmentFor, JWT } from '../../test/server/shop.js';
import { figure, printHeading, printRow } from '../harness/report.js';
import { Caller } from './caller.js';
import { brokenBounds, type GatewayProcess, HEAP_MB, MB, startGatewayProcess } from './gateway.js';

export interface CaseContext {
  gateway: GatewayProcess;
  /** Reaches the local Tablestore directly. */
  client: TablestoreClient;
  /** Stands between the gateway and the local Tablestore. */
  proxy: Awaited<ReturnType<typeof startFaultProxy>>;
  /** A caller with a token for this `sub`, or with no token. */
  caller(sub?: string): Caller;
  /** The read units that the local Tablestore has charged so far for ranges and for rows by key. */
  unitsRead(): number;
  /** The same for the records of streams. */
  streamUnitsRead(): number;
  /** Records the problem unless the condition holds. The case goes on either way. */
  check(condition: boolean, problem: string): void;
}

export interface SpendingCase {
  title: string;
  /** The config without `auth`, which is the same for all cases. A case sets a limit only if its title says so. */
  config: object;
  /** The source text of the config's `module`. */
  module?: string;
  seed(client: TablestoreClient): Promise<unknown>;
  /** Gives a summary of what happened. */
  run(context: CaseContext): Promise<string>;
}

/** Adds up the read units in an answer of Tablestore, which has one count for a range and one for each row of a batch. */
function readUnitsIn(part: unknown): number {
  if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) return 0;
  if ('capacityUnit' in part) return (part.capacityUnit as { read?: number }).read ?? 0;
  return Object.values(part).reduce((sum, value) => sum + readUnitsIn(value), 0);
}

/** Prints the case's row of the table, and lists what went wrong. */
async function runCase({ title, config, module, seed, run }: SpendingCase): Promise<string[]> {
  const problems = new Set<string>();
  let [unitsRead, streamUnitsRead] = [0, 0];
  const local = await startLocalTablestore({
    onCall({ operation, response }) {
      if (operation === 'GetRange' || operation === 'BatchGetRow') unitsRead += readUnitsIn(response);
      if (operation === 'GetStreamRecord') streamUnitsRead += readUnitsIn(response);
    },
  });
  const client = new TablestoreClient(local.clientOptions);
  await seed(client);
  const proxy = await startFaultProxy(local.endpoint);
  const gateway = await startGatewayProcess(
    { config: { ...config, auth: { jwt: JWT } }, module, environment: environmentFor(proxy.endpoint), heapMb: HEAP_MB },
    () => undefined,
  );
  const ending = new AbortController();
  try {
    await gateway.memory();
    const summary = await run({
      gateway,
      client,
      proxy,
      caller: (sub) => new Caller(gateway.url, sub, ending.signal),
      unitsRead: () => unitsRead,
      streamUnitsRead: () => streamUnitsRead,
      check: (condition, problem) => void (condition || problems.add(problem)),
    });
    const memory = await gateway.memory();
    printRow([title, summary, figure(memory.peakRssBytes / MB), figure(memory.longestStallMs)]);
    for (const problem of brokenBounds(memory)) problems.add(problem);
  } catch (error) {
    problems.add(`the case did not finish (${error})`);
  }
  ending.abort();
  await gateway.stop();
  await Promise.all([proxy.close(), client.close(), local.close()]);
  return [...problems].map((problem) => `${title}: ${problem}.`);
}

/** Runs each case against a new gateway. Gives what went wrong. */
export async function runSpendingCases(cases: readonly SpendingCase[]): Promise<string[]> {
  const problems: string[] = [];
  printHeading(['Case', 'Outcome', 'Peak resident MB', 'Longest stall, ms of CPU']);
  for (const spendingCase of cases) problems.push(...(await runCase(spendingCase)));
  console.log();
  return problems;
}
