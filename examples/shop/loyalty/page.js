// Talks to the broker itself, over WebSocket. The service that bundles this fills in NATS_WEBSOCKET_URL.
import { wsconnect } from '@nats-io/nats-core';

const MAX_EVENTS = 100;
const events = document.querySelector('#events');
const say = (text) => (document.querySelector('#status').textContent = text);

const nats = await wsconnect({ servers: NATS_WEBSOCKET_URL, name: 'page', maxReconnectAttempts: -1, waitOnFirstConnect: true });

nats.subscribe('events.>', {
  callback(error, event) {
    if (error) return say(error.message);
    events.prepend(Object.assign(document.createElement('li'), { textContent: `${event.subject} ${event.string()}` }));
    events.children[MAX_EVENTS]?.remove();
  },
});

// A Java service answers. If it fails, the reply says so in a header.
async function place(order) {
  const reply = await nats.request('orders.place', JSON.stringify(order), { timeout: 30_000 });
  if (reply.headers?.has('Nats-Service-Error')) throw new Error(reply.headers.get('Nats-Service-Error'));
  return reply.data.length === 0 ? 'That is not for sale.' : `Thank you. That makes ${reply.json().cents} cents.`;
}

document.querySelector('form').addEventListener('submit', (submitted) => {
  submitted.preventDefault();
  const { customer, item, count } = Object.fromEntries(new FormData(submitted.target));
  place({ customer, item, count: Number(count) }).then(say, (error) => say(`No receipt: ${error.message}`));
});

await nats.flush();
say('Connected');
for await (const { type } of nats.status()) {
  if (type === 'disconnect') say('Connecting again');
  if (type === 'reconnect') say('Connected again. Events may have been missed.');
}
