// Usage: npm run build && npx tsx bench/import.ts [ROWS]
// Imports a CSV file through the command into a local Tablestore with a data folder, each in a process of its own,
// and then compares a GraphQL page from that table with one from a small table.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createGateway } from '../dist/index.js';

const ROWS = Number(process.argv[2] ?? 1_000_000);
const SMALL_ROWS = 1000;
const ROWS_PER_USER = 40;
const PAGES = 2000;
const WARM_UP_PAGES = 500;
const TARGETS = { rowsPerSecond: 20_000, megabytes: 300, pageRatio: 1.5 };
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

function* csvOf(rows: number): Generator<string> {
  const users = Math.ceil(rows / ROWS_PER_USER);
  let chunk = 'user_id,order_id,status,amount,created_at,note\n';
  for (let n = 0; n < rows; n++) {
    // Users take turns, as in a log, so the file is not in key order.
    const status = ['paid', 'shipped', 'delivered'][n % 3];
    chunk += `u${n % users},${n},${status},${(n % 50_000) / 100},${1_735_689_600_000 + 1000 * n},"Note ${n}, 谢谢"\n`;
    if (n % 1000 > 0) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

async function endpointOf(server: ChildProcess): Promise<string> {
  for await (const line of createInterface(server.stdout as Readable)) {
    const endpoint = /http:\/\/\S+/.exec(line)?.[0];
    if (endpoint) return endpoint;
  }
  throw new Error('The local Tablestore did not start.');
}

async function runImport(table: string, rows: number): Promise<{ seconds: number; megabytes: number }> {
  const file = join(folder, `${table}.csv`);
  await writeFile(file, csvOf(rows));
  const env = {
    TABLESTORE_ENDPOINT: client.endpoint,
    TABLESTORE_INSTANCE_NAME: client.instanceName,
    TABLESTORE_ACCESS_KEY_ID: client.credentials.accessKeyId,
    TABLESTORE_ACCESS_KEY_SECRET: client.credentials.accessKeySecret,
  };
  const start = performance.now();
  const args = ['--import', REPORT_PEAK, MAIN, 'import', table, file, '--key', 'user_id,order_id'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  if (status !== 0) throw new Error(`The import failed:\n${output}`);
  const peakKilobytes = Number(output.trim().split('\n').at(-1));
  return { seconds: (performance.now() - start) / 1000, megabytes: (peakKilobytes * 1024) / 1e6 };
}

/** The median time of a page of 20, from a different place each time. The tables take turns. */
async function comparePages(): Promise<{ large: number; small: number }> {
  const gateway = await createGateway({ client });
  const timePage = async (table: string, rows: number, turn: number): Promise<number> => {
    const query = `query($user: String!) { page: ${table}(first: 20, key: { userId: { eq: $user } }) {
      nodes { userId orderId status amount createdAt note } pageInfo { hasNextPage endCursor } } }`;
    const variables = { user: `u${(turn * 7919) % Math.ceil(rows / ROWS_PER_USER)}` };
    const request = new Request('http://localhost/graphql', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    const start = performance.now();
    const answer = await (await gateway.fetch(request)).json();
    if (answer.data?.page?.nodes.length !== 20) throw new Error(`Not a page of 20: ${JSON.stringify(answer)}`);
    return performance.now() - start;
  };
  const large: number[] = [];
  const small: number[] = [];
  try {
    for (let turn = 0; turn < WARM_UP_PAGES + PAGES; turn++) {
      large.push(await timePage('large', ROWS, turn));
      small.push(await timePage('small', SMALL_ROWS, turn));
    }
  } finally {
    await gateway.close();
  }
  const median = (times: number[]): number => times.slice(WARM_UP_PAGES).sort((a, b) => a - b)[PAGES / 2] as number;
  return { large: median(large), small: median(small) };
}

function show(figure: string, target: string, isMet: boolean): void {
  console.log(`${figure} (target: ${target}, ${isMet ? 'met' : 'MISSED'})`);
  if (!isMet) process.exitCode = 1;
}

const folder = await mkdtemp(join(tmpdir(), 'import-bench-'));
const server = spawn(process.execPath, [MAIN, 'local', '--port', '0', '--data', join(folder, 'data')], {
  env: {},
  stdio: ['ignore', 'pipe', 'inherit'],
});
const serverExit = once(server, 'exit');
const client = { endpoint: '', instanceName: 'local', credentials: { accessKeyId: 'local', accessKeySecret: 'local' } };
try {
  client.endpoint = await endpointOf(server);
  await runImport('small', SMALL_ROWS);
  const { seconds, megabytes } = await runImport('large', ROWS);
  const rate = Math.round(ROWS / seconds);
  const speed = `${ROWS} rows checked and written in ${seconds.toFixed(1)} s: ${rate} rows/s`;
  show(speed, `${TARGETS.rowsPerSecond}`, rate >= TARGETS.rowsPerSecond);
  show(`Peak memory of import: ${megabytes.toFixed(0)} MB`, `${TARGETS.megabytes}`, megabytes <= TARGETS.megabytes);

  const { large, small } = await comparePages();
  const times = `${large.toFixed(2)} ms, against ${small.toFixed(2)} ms from ${SMALL_ROWS} rows`;
  show(
    `A page of 20: ${times}: ${(large / small).toFixed(2)}x`,
    `${TARGETS.pageRatio}x`,
    large <= TARGETS.pageRatio * small,
  );
} finally {
  server.kill();
  await serverExit;
  await rm(folder, { recursive: true });
}
