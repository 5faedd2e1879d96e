import { frame, of, rate, rateBy, row, variable } from './frame.js';
import { graph, list, logGraph } from './panels.js';

const SUBSCRIBER = '{{client}} {{pattern}}';
const PATTERN = '{{job}} {{pattern}}';
const NOBODY_SLOW = 'Nobody is slow';
const NOBODY_HELD = 'Nobody is held';
const NO_NATS = 'No NATS port';

/** A meter of the chosen services. */
function meter(name: string): string {
  return `weft_client_${name}{job=~"$service"}`;
}

function mean(labels: string, timer: string): string {
  return `${rateBy(labels, meter(`${timer}_seconds_sum`))} / ${rateBy(labels, meter(`${timer}_seconds_count`))}`;
}

const queued = of('weft_subscriber_queued_bytes');
const holdAge = of('weft_hold_age_seconds');

export const services = frame('Services', 'Which services are slow, whom they hold, and what they send and receive.')
  .withVariable(variable('service', 'job', 'weft_client_connected'))

  .withRow(row('As the brokers see them'))
  .withPanel(list(
    { title: 'Who is slow', unit: 'bytes', description: 'Subscriptions that hold publishers now, or for which 64 KiB or more wait.' },
    { labels: ['client', 'pattern', 'group', 'kind', 'broker', 'partition'], value: 'waiting', whenEmpty: NOBODY_SLOW },
    queued))
  .withPanel(list(
    {
      title: 'Who is held by whom', unit: 's',
      description: 'The sender is slowed to the holder\'s pace. Where the cause is "peer", the rows of that broker name the subscriber.',
    },
    { labels: ['sender', 'pattern', 'holder', 'cause', 'broker', 'partition'], value: 'for', whenEmpty: NOBODY_HELD },
    `${of('weft_held')} * ignoring (sender) group_left () ${holdAge}`))
  .withPanel(graph(
    { title: 'Waiting for slow subscribers', unit: 'bytes', description: 'The longest queue of each client and pattern.' },
    { [SUBSCRIBER]: `max by (client, pattern) (${queued})` }).noValue(NOBODY_SLOW))
  .withPanel(graph(
    { title: 'Stalled', unit: 's', description: 'Time for which a subscriber has held publishers and taken nothing. At the stall limit it is ended.' },
    { [SUBSCRIBER]: `max by (client, pattern) (${of('weft_subscriber_stalled_seconds')})` }).noValue(NOBODY_SLOW))
  .withPanel(graph(
    { title: 'Age of holds', unit: 's', description: 'A line that keeps rising is a holder that never catches up.' },
    { '{{cause}} {{holder}} {{pattern}}': `max by (cause, holder, pattern) (${holdAge})` }).noValue(NOBODY_HELD))

  .withRow(row('NATS clients'))
  .withPanel(graph(
    { title: 'Connected', unit: 'short', description: 'Over TCP and WebSocket. Slow ones are in the panels above.' },
    { '{{broker}} {{partition}}': of('weft_nats_clients') }).decimals(0).noValue(NO_NATS))
  .withPanel(graph(
    { title: 'Messages', unit: 'mps', description: 'From and to NATS clients.' },
    { '{{broker}} {{direction}}': rateBy('broker, direction', of('weft_messages_total', 'fabric="nats"')) }).noValue(NO_NATS))
  .withPanel(graph(
    { title: 'Turned away', unit: 'cps', description: 'For a wrong login, a certificate, or a limit.' },
    { '{{reason}}': rateBy('reason', of('weft_link_rejects_total', 'fabric="nats"')) }).noValue(NO_NATS))

  .withRow(row('By their own meters: sending'))
  .withPanel(graph(
    { title: 'Sent', unit: 'mps', description: 'Messages, requests and replies that have left.' },
    { '{{job}} {{kind}}': rateBy('job, kind', meter('sent_messages_total')) }).span(6))
  .withPanel(graph(
    { title: 'Share of time held', unit: 'percentunit', description: 'Of the instance that waits most: for a slow subscriber, a full link or a broker.' },
    { '{{job}}': `max by (job) (${rate(meter('held_seconds_total'))})` }).span(6).axisSoftMax(1))
  .withPanel(graph(
    { title: 'Requests', unit: 'reqps', description: 'By how they ended.' },
    { '{{job}} {{outcome}}': rateBy('job, outcome', meter('requests_seconds_count')) }).span(6))
  .withPanel(logGraph(
    { title: 'Time of a request', unit: 's', description: 'Until its reply, its error, or the end of its stream.' },
    { '{{job}} mean': mean('job', 'requests'), '{{job}} longest': `max by (job) (${meter('requests_seconds_max')})` }).span(6))

  .withRow(row('By their own meters: receiving'))
  .withPanel(graph(
    { title: 'Received', unit: 'mps', description: 'What subscribers and responders were given.' },
    { [PATTERN]: rateBy('job, pattern', meter('received_messages_total')) }))
  .withPanel(logGraph(
    { title: 'Mean latency', unit: 's', description: 'Samples, from publishing until the subscriber has the message.' },
    { [PATTERN]: mean('job, pattern', 'delivery_latency') }))
  .withPanel(graph(
    { title: 'Demand', unit: 'short', description: 'Asked for and not yet come. Zero is a subscriber that is behind; one that asked for all is left out.' },
    { [PATTERN]: `min by (job, pattern) (${meter('demand')} < 1e18)` }))
  .withPanel(graph(
    { title: 'Dropped by policy', unit: 'mps', description: 'What drop-oldest and latest gave up.' },
    { [PATTERN]: rateBy('job, pattern', meter('dropped_messages_total')) }))
  .withPanel(graph(
    { title: 'Breaks and moves', unit: 'cps', description: 'A gap may have lost messages. A move to another broker has not.' },
    {
      '{{job}} gaps': rateBy('job', meter('gaps_total')),
      '{{job}} reconnects': rateBy('job', meter('reconnects_total')),
      '{{job}} moves': rateBy('job', meter('moves_total')),
    }))
  .withPanel(graph(
    { title: 'Connected', unit: 'short', description: 'Clients that have a broker.' },
    { '{{job}}': `sum by (job) (${meter('connected')})` }).decimals(0));
