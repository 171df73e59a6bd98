// Loaded with --import into the gateway under test, which then reports the memory that a full collection leaves.
process.on('message', () => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({ liveBytes: heapUsed + external, rssBytes: rss });
});
process.on('disconnect', () => process.exit(1));
