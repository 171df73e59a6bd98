/** On SIGTERM or SIGINT, runs `close` and exits. A second signal ends the process at once. */
export function onShutdown(close: () => Promise<void>): void {
  const signals = ['SIGTERM', 'SIGINT'];
  const shutDown = async (): Promise<void> => {
    for (const signal of signals) process.off(signal, shutDown);
    await close();
    process.exit(0);
  };
  for (const signal of signals) process.on(signal, shutDown);
}
