import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { times } from '../../test/server/shop.js';
import { figure, printHeading, printRow } from '../harness/report.js';
import { startUpstream } from '../harness/upstream.js';
import { brokenBounds, type GatewaySetup, HEAP_MB, MB, startGatewayProcess } from './gateway.js';
import { CONFIG, type Scenario, seedHeavyTables } from './scenarios.js';

const MAX_UNITS = 2 * DEFAULT_LIMITS.capacityUnits;
// Longer than the gateway waits for a client that has stopped.
const UNREAD_MS = 33_000;
// Errors and the cost stand at an answer's ends.
const KEPT_CHARACTERS = 1000;

interface Outcome {
  /** "whole", "cut off", or the limit or code of the error. */
  kind: string;
  units: number;
}

async function ask(url: string, { query, variables, stopsReading }: Scenario): Promise<Outcome> {
  const posting = request(url, { method: 'POST', agent: false, headers: { 'content-type': 'application/json' } });
  const [response] = (await once(posting.end(JSON.stringify({ query, variables })), 'response')) as [IncomingMessage];
  if (stopsReading && response.statusCode === 200) await sleep(UNREAD_MS);
  let [head, tail] = ['', ''];
  response.on('data', (chunk: Buffer) => {
    head ||= chunk.toString('latin1', 0, KEPT_CHARACTERS);
    tail = (tail + chunk.subarray(-KEPT_CHARACTERS).toString('latin1')).slice(-KEPT_CHARACTERS);
  });
  await Promise.allSettled([finished(response)]);
  const fault = /"limit":"(\w+)"/.exec(head + tail) ?? /"code":"(\w+)"/.exec(head + tail);
  const units = Number(/"capacityUnits":(\d+)/.exec(tail)?.[1] ?? 0);
  return { kind: response.complete ? (fault?.[1] ?? 'whole') : 'cut off', units };
}

async function withVariables(url: string, scenario: Scenario): Promise<Scenario> {
  const { variablesFrom } = scenario;
  if (!variablesFrom) return scenario;
  const { data } = await (await fetch(`${url}?query=${encodeURIComponent(variablesFrom.query)}`)).json();
  return { ...scenario, variables: variablesFrom.take(data) };
}

/** The upstream stores its answers the first time, and only then keeps up with a crowd. */
async function rehearse(given: Scenario, setup: GatewaySetup): Promise<Scenario> {
  const gateway = await startGatewayProcess(setup, () => undefined);
  try {
    const scenario = await withVariables(gateway.url, given);
    // A gateway's second request can make other calls than its first.
    for (const _ of [1, 2]) await ask(gateway.url, { ...scenario, stopsReading: false });
    return scenario;
  } finally {
    await gateway.stop();
  }
}

/** Prints the scenario's row of the table, and lists what went wrong. */
async function runHeavyLoad(given: Scenario, setup: GatewaySetup): Promise<string[]> {
  const scenario = await rehearse(given, setup);
  const gateway = await startGatewayProcess(setup, () => undefined);
  try {
    await gateway.memory();
    const outcomes = await Promise.all(times(scenario.requests, () => ask(gateway.url, scenario)));
    const memory = await gateway.memory();
    const afterwards = await ask(gateway.url, { ...scenario, stopsReading: false });

    const counts = new Map<string, number>();
    for (const { kind } of outcomes) counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const mostUnits = Math.max(...outcomes.map(({ units }) => units));
    const summary = [...counts].map(([kind, count]) => `${count} ${kind}`).join(', ');
    const figures = [memory.peakRssBytes / MB, memory.longestStallMs].map(figure);
    printRow([scenario.title, summary, String(mostUnits), ...figures]);

    const problems = brokenBounds(memory);
    if (mostUnits > MAX_UNITS) problems.push(`a request spent over ${MAX_UNITS} units`);
    if (!counts.has(scenario.expects)) problems.push(`no outcome was "${scenario.expects}"`);
    if (afterwards.kind === 'memoryBytes') problems.push('memory was still short afterwards');
    return problems;
  } finally {
    await gateway.stop();
  }
}

/** Sends each scenario's requests all at once, to a new gateway with the default limits. Gives what went wrong. */
export async function runHeavyLoads(scenarios: readonly Scenario[]): Promise<string[]> {
  const problems: string[] = [];
  const upstream = await startUpstream(seedHeavyTables);
  const setup = { config: CONFIG, environment: upstream.environment, heapMb: HEAP_MB };
  printHeading(['At once', 'Outcomes', 'Most units', 'Peak resident MB', 'Longest stall, ms of CPU']);
  for (const scenario of scenarios) {
    const found = await runHeavyLoad(scenario, setup).catch((error) => [`the gateway stopped answering (${error})`]);
    problems.push(...found.map((problem) => `${scenario.title}: ${problem}.`));
  }
  await upstream.stop();
  console.log();
  return problems;
}
