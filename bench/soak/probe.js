// Loaded with --import into the gateway under test, which then reports the memory that a full collection leaves.
import { readFileSync } from 'node:fs';

let [cpu, tickedAt, longestStallMs] = [process.cpuUsage(), performance.now(), 0];

// CPU time alone would count the collector's other threads, and wall time alone the machine's other programs.
function tick() {
  const { user, system } = process.cpuUsage(cpu);
  longestStallMs = Math.max(longestStallMs, Math.min((user + system) / 1000, performance.now() - tickedAt));
  [cpu, tickedAt] = [process.cpuUsage(), performance.now()];
}
setInterval(tick, 5).unref();

function peakRssBytes() {
  // On Linux, maxRSS starts from the size of the parent process, which may hold the local Tablestore's rows.
  if (process.platform !== 'linux') return 1024 * process.resourceUsage().maxRSS;
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

let hasReported = false;
process.on('message', () => {
  tick();
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({
    liveBytes: heapUsed + external,
    rssBytes: rss,
    peakRssBytes: peakRssBytes(),
    longestStallMs,
  });
  // Neither start-up, which the first report follows, nor the collection above counts as a stall.
  if (!hasReported) longestStallMs = 0;
  hasReported = true;
  [cpu, tickedAt] = [process.cpuUsage(), performance.now()];
});
process.on('disconnect', () => process.exit(1));
