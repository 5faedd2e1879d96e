// Usage: node jetstream.mjs URL streams|values|objects. StockClientsTest says what it must print.
import { createHash, randomBytes } from 'node:crypto';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { Objm } from '@nats-io/obj';
import { connect } from '@nats-io/transport-node';

const [url, part] = process.argv.slice(2);
const nats = await connect({ servers: url });
const patience = { timeout: 60_000 };
const js = jetstream(nats, patience);
const manager = await jetstreamManager(nats, patience);

/** The code of the API's error with which a call fails. */
const refusal = (call) => call.then(() => 'accepted', (error) => error.code ?? error);

async function take(source, count = Infinity) {
  const taken = [];
  for await (const item of await source) if (taken.push(item) === count) break;
  return taken;
}

async function streams() {
  await manager.streams.add({ name: 'node', subjects: ['node.orders.*'] });
  for (const [id, region] of [['a', 'eu'], ['b', 'us'], ['a', 'eu'], ['c', 'eu']]) {
    const ack = await js.publish(`node.orders.${region}`, id, { msgID: id });
    console.log('published', id, ack.stream, ack.seq, ack.duplicate);
  }
  console.log('stale', await refusal(js.publish('node.orders.eu', 'x', { expect: { lastSequence: 2 } })));

  await manager.consumers.add('node', { durable_name: 'billing', ack_policy: 'explicit', ack_wait: 600e9 });
  const billing = await js.consumers.get('node', 'billing');
  const show = (label, message) => console.log(label, message.seq, message.subject, message.string(), message.info.deliveryCount);
  const pulled = await take(billing.fetch({ max_messages: 3, expires: 60_000 }));
  pulled.forEach((message) => show('pulled', message));
  await pulled[0].ackAck(patience);
  pulled[1].nak();
  await pulled[2].ackAck(patience);
  const again = await billing.next({ expires: 60_000 });
  show('again', again);
  await again.ackAck(patience);
  const info = await billing.info();
  console.log('floor', info.ack_floor.stream_seq, 'unacknowledged', info.num_ack_pending, 'pending', info.num_pending);

  const ordered = await js.consumers.get('node', { filter_subjects: 'node.orders.eu' });
  for await (const message of await ordered.consume()) {
    show('ordered', message);
    if (message.string() === 'c') await js.publish('node.orders.eu', 'd');
    if (message.string() === 'd') break;
  }
}

async function values() {
  const bucket = await new Kvm(js).create('node', { history: 5 });
  const show = (label, entry) => console.log(label, entry.key, entry.revision, entry.operation, `'${entry.string()}'`);
  console.log('put', await bucket.put('colour', 'red'));
  const watch = await bucket.watch();
  console.log('create', await bucket.create('size', 'small'), await refusal(bucket.create('size', 'large')));
  console.log('update', await bucket.update('colour', 'green', 1), await refusal(bucket.update('colour', 'blue', 1)));
  show('get', await bucket.get('colour'));
  await bucket.delete('colour');
  show('get', await bucket.get('colour'));
  console.log('missing', await bucket.get('weight'));
  console.log('keys', ...(await take(bucket.keys())));
  console.log('create', await bucket.create('colour', 'black'));
  for (const entry of await take(bucket.history({ key: 'colour' }))) show('history', entry);
  for (const entry of await take(watch, 5)) show('watch', entry);
}

async function objects() {
  const store = await new Objm(js).create('node');
  const chunks = async () => (await manager.streams.info('OBJ_node')).state.messages - 1; // One message describes the object.
  // The second replaces the first. A chunk has 128 KiB.
  for (const bytes of [randomBytes(3_000_000), randomBytes(300_000)]) {
    const info = await store.putBlob({ name: 'film' }, bytes);
    const digest = `SHA-256=${createHash('sha256').update(bytes).digest('base64url')}=`;
    console.log('put', info.size, 'chunks', info.chunks, 'stored', await chunks(), 'digest', info.digest === digest);
    console.log('same bytes', bytes.equals(await store.getBlob('film')));
  }
  console.log('list', ...(await store.list()).map(({ name, size }) => `${name} ${size}`));
  await store.delete('film');
  console.log('deleted', await store.getBlob('film'), 'stored', await chunks());
}

await { streams, values, objects }[part]();
await nats.close();
