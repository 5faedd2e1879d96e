// Gives a point for each 100 cents of an order, and serves the shop's page. It knows NATS, and nothing of Weft.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { connect } from '@nats-io/transport-node';
import { buildSync } from 'esbuild';

const { NATS_URL = 'nats://127.0.0.1:4222', NATS_WEBSOCKET_URL = 'ws://127.0.0.1:4223', PAGE_PORT = 3000 } = process.env;

const nats = await connect({ servers: NATS_URL, name: 'loyalty', maxReconnectAttempts: -1 });
const points = new Map();

// The Java services publish JSON, and get it.
nats.subscribe('events.placed', {
  queue: 'loyalty',
  callback(error, message) {
    try {
      if (error) throw error;
      const { order: { customer }, cents } = message.json();
      points.set(customer, (points.get(customer) ?? 0) + Math.floor(cents / 100));
      nats.publish('events.rewarded', JSON.stringify({ customer, points: points.get(customer) }));
    } catch (failure) {
      console.log(`loyalty: An order has got no points: ${failure}`);
    }
  },
});
await nats.flush();

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const define = { NATS_WEBSOCKET_URL: JSON.stringify(NATS_WEBSOCKET_URL) };
const [script] = buildSync({ entryPoints: [beside('page.js')], bundle: true, format: 'esm', external: ['crypto'], define, write: false }).outputFiles;
const files = new Map([
  ['/', ['text/html', readFileSync(beside('page.html'))]],
  ['/page.js', ['text/javascript', script.text]],
]);
const server = createServer((request, response) => {
  const [type, body] = files.get(request.url) ?? ['text/plain', 'No such page.'];
  response.writeHead(files.has(request.url) ? 200 : 404, { 'content-type': `${type}; charset=utf-8` }).end(body);
});
server.listen(PAGE_PORT, '127.0.0.1', () => console.log(`loyalty: Started at http://127.0.0.1:${server.address().port}`));

process.once('SIGTERM', () => nats.drain().finally(() => process.exit()));
for await (const { type } of nats.status()) {
  if (type === 'disconnect') console.log('loyalty: The connection has broken, so orders may be missed.');
}
