// A gateway in a process of its own, which tells its parent how many asynchronous resources it has made.
import { createHook } from 'node:async_hooks';
import { createServer } from 'node:http';
import { createGateway } from '../../dist/index.js';

const gateway = await createGateway({ client: JSON.parse(process.argv[2]), config: {} });
let counts = {};
createHook({ init: (_, type) => (counts[type] = (counts[type] ?? 0) + 1) }).enable();
process.on('message', () => {
  process.send(counts);
  counts = {};
});
process.on('disconnect', () => process.exit());
const server = createServer(gateway.handler).listen(0, '127.0.0.1', () => process.send(server.address().port));
