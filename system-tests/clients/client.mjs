// Usage: node client.mjs URL NAME. StockClientsTest says what it must print.
import { connect, headers, wsconnect } from '@nats-io/transport-node';
import WebSocket from 'ws';

globalThis.WebSocket ??= WebSocket;
const [url, name] = process.argv.slice(2);
const nats = await (url.startsWith('ws') ? wsconnect : connect)({ servers: url, name, reconnectTimeWait: 100 });

const colours = headers();
colours.append('Colour', 'red');
colours.append('Colour', 'blue');
const news = nats.subscribe(`${name}.news.*`, { max: 1 });
nats.publish(`${name}.news.today`, 'hello', { headers: colours });
for await (const message of news) console.log('message', message.subject, message.string(), ...message.headers.values('Colour'));

const jobs = [];
await new Promise((done) => {
  const callback = (_, job) => jobs.push(job.string()) === 10 && done();
  for (let member = 0; member < 2; member++) nats.subscribe(`${name}.jobs`, { queue: 'workers', callback });
  for (let job = 0; job < 10; job++) nats.publish(`${name}.jobs`, `${job}`);
});
await nats.flush();
console.log('jobs', jobs.sort().join(''));

const reply = await nats.request('sdk.echo', 'ping', { headers: colours, timeout: 60_000 });
console.log('reply', reply.string(), ...reply.headers.values('Colour'));
await nats.request('nobody', '', { timeout: 60_000 }).catch((error) => console.log(error.isNoResponders() ? 'no responders' : error));

nats.subscribe(`${name}.greet`, { callback: (_, request) => request.respond(`hello ${request.string()}`) });
nats.subscribe(`${name}.flood`, { callback: () => {} });
await nats.flush();
console.log('ready');
for await (const { type } of nats.status()) {
  if (type === 'reconnect') await nats.flush();
  if (type === 'disconnect' || type === 'reconnect') console.log(`${type}ed`);
}
