// Loaded with --import into every measured server, which then reports its own CPU time and memory over IPC.
import { writeFileSync } from 'node:fs';

const RSS_SAMPLE_MS = 50;
const PROFILE_SAMPLE_MICROSECONDS = 200;

// The system's own peak would include the memory of the parent that the process was forked from.
let peakRssBytes = 0;
const sampleRss = () => {
  peakRssBytes = Math.max(peakRssBytes, process.memoryUsage.rss());
};
setInterval(sampleRss, RSS_SAMPLE_MS).unref();

let session;
const commands = {
  usage() {
    const { user, system } = process.cpuUsage();
    sampleRss();
    return { cpuMs: (user + system) / 1000, peakRssBytes };
  },
  async startProfile() {
    session = new (await import('node:inspector/promises')).Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.setSamplingInterval', { interval: PROFILE_SAMPLE_MICROSECONDS });
    await session.post('Profiler.start');
  },
  async stopProfile(file) {
    writeFileSync(file, JSON.stringify((await session.post('Profiler.stop')).profile));
    session.disconnect();
  },
};

process.on('message', async ({ command, argument }) => process.send({ result: await commands[command](argument) }));
process.on('disconnect', () => process.exit());
process.channel.unref();
