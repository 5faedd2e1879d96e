import { frame, of, quantile, rate, rateBy, row, total } from './frame.js';
import { figure, graph, heatMap, logGraph } from './panels.js';

const LATENCY = 'weft_delivery_latency_seconds';

export const overview = frame('Overview', 'Rates, latency and losses of Weft brokers.')
  .withPanel(figure(
    { title: 'Brokers', unit: 'short', description: 'Brokers that answered the last scrape.' },
    `count(count by (namespace, broker) (${of('weft_peers')}))`))
  .withPanel(figure(
    { title: 'Clients', unit: 'short', description: 'Connected clients.' },
    `sum(${of('weft_clients')})`))
  .withPanel(figure(
    { title: 'Messages in', unit: 'mps', description: 'From clients and peers, so a message counts at each broker that it passes.' },
    `sum(${rate(of('weft_messages_total', 'direction="in"'))})`))
  .withPanel(figure(
    { title: 'Latency, 99%', unit: 's', description: 'From publishing until a subscriber\'s link has the message.' },
    quantile(0.99, LATENCY), 0.25))
  .withPanel(figure(
    { title: 'Holds', unit: 'short', description: 'Patterns whose publishers are slowed now. The services dashboard says by whom.' },
    `sum(${of('weft_holds')})`, 1))
  .withPanel(figure(
    { title: 'Gaps', unit: 'short', description: 'Breaks that may have lost messages, in the time shown.' },
    total(of('weft_gaps_total')), 1))

  .withRow(row('Traffic'))
  .withPanel(graph(
    { title: 'Messages by broker', unit: 'mps', description: 'One message to ten subscriptions is one in and ten out.' },
    { '{{broker}} {{direction}}': rateBy('broker, direction', of('weft_messages_total')) }))
  .withPanel(graph(
    { title: 'Messages by fabric', unit: 'mps', description: 'Those that passed a direct lane are also in "ipc out".' },
    {
      '{{fabric}} {{direction}}': rateBy('fabric, direction', of('weft_messages_total')),
      'direct lanes': `sum(${rate(of('weft_lane_messages_total'))})`,
    }))
  .withPanel(graph(
    { title: 'Payload by fabric', unit: 'binBps', description: 'Bytes of payloads, without headers and framing.' },
    { '{{fabric}} {{direction}}': rateBy('fabric, direction', of('weft_message_bytes_total')) }))

  .withRow(row('Latency'))
  .withPanel(logGraph(
    {
      title: 'Percentiles', unit: 's',
      description: 'Samples, from publishing until a subscriber\'s link has the message. A hop between hosts counts as half of its round trip.',
    },
    { '50%': quantile(0.5, LATENCY), '90%': quantile(0.9, LATENCY), '99%': quantile(0.99, LATENCY), '99.9%': quantile(0.999, LATENCY) }))
  .withPanel(heatMap(
    { title: 'Distribution', unit: 's', description: 'Samples a second in each bucket. A second band is often one slow subscriber.' },
    rateBy('le', of(`${LATENCY}_bucket`))))
  .withPanel(logGraph(
    { title: '99th percentile by broker', unit: 's', description: 'By the broker that delivered the message.' },
    { '{{broker}}': quantile(0.99, LATENCY, 'broker') }))

  .withRow(row('Not delivered'))
  .withPanel(graph(
    { title: 'Dropped', unit: 'mps', description: 'Messages that had a subscriber and did not reach it. Only reasons that occur are shown.' },
    { '{{reason}}': `${rateBy('reason', of('weft_messages_dropped_total', 'reason!="no_subscriber"'))} > 0` }).noValue('No drops'))
  .withPanel(graph(
    { title: 'Wanted by nobody', unit: 'mps', description: 'Messages with no subscriber. A sudden rise means that one has gone.' },
    { '{{broker}}': rateBy('broker', of('weft_messages_dropped_total', 'reason="no_subscriber"')) }))
  .withPanel(graph(
    { title: 'Denied', unit: 'cps', description: 'What permissions refused.' },
    { '{{action}}': rateBy('action', of('weft_denied_total')) }))

  .withRow(row('Brokers'))
  .withPanel(graph(
    { title: 'Memory budget in use', unit: 'percentunit', description: 'Queued messages, and room that is promised to senders.' },
    { '{{broker}} {{partition}}': `${of('weft_memory_used_bytes')} / ${of('weft_memory_budget_bytes')}` }).axisSoftMax(1))
  .withPanel(graph(
    { title: 'Clients and subscriptions', unit: 'short', description: 'Clients move to other brokers while theirs restarts.' },
    {
      '{{broker}} clients': `sum by (broker) (${of('weft_clients')})`,
      '{{broker}} subscriptions': `sum by (broker) (${of('weft_subscriptions')})`,
    }).decimals(0))
  .withPanel(graph(
    { title: 'Certificate\'s time left', unit: 'dtdurations', description: 'Until the broker\'s certificate expires. It rises at a renewal.' },
    { '{{broker}}': `min by (broker) (${of('weft_tls_certificate_expiry_timestamp_seconds')}) - time()` }).noValue('No TLS'));
