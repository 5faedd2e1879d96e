import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { frame, of, quantile, rate, rateBy, row, total } from './frame.js';
import { figure, graph, list, logGraph } from './panels.js';

const LINK = '{{broker}} → {{peer}} {{fabric}} {{partition}}';
const PEER = '{{broker}} → {{peer}}';
const NO_OPEN_MX = 'No Open-MX links';
const ROUND_TRIP = 'weft_link_round_trip_seconds';

const inUse = of('weft_peer_link_in_use');
const answering = of('weft_peer_link_answering');
const packets = rate(of('weft_peer_link_packets_total'));

const STATES: dashboard.ValueMap = {
  type: dashboard.MappingType.ValueToText,
  options: { 0: { text: 'standing by' }, 1: { text: 'in use' }, 2: { text: 'silent' }, 3: { text: 'in use, and silent' } },
};

export const fabrics = frame('Fabrics', 'The links between Weft brokers, and what their fabrics lose or refuse.')
  .withPanel(figure(
    { title: 'Fewest peers', unit: 'short', description: 'Of any broker. In a whole mesh it is one less than there are brokers.' },
    `min(max by (namespace, broker) (${of('weft_peers')}))`))
  .withPanel(figure(
    { title: 'Links in use', unit: 'short', description: 'One to each peer, busy or idle. Each counts at both of its ends.' },
    `sum(${of('weft_peers')})`))
  .withPanel(figure(
    { title: 'Silent links', unit: 'short', description: 'Links that are open, and whose pings go unanswered.' },
    `sum(1 - ${answering})`, 1))
  .withPanel(figure(
    { title: 'Failovers', unit: 'short', description: 'How often messages left a link that failed, in the time shown.' },
    total(of('weft_failovers_total')), 1))
  .withPanel(figure(
    { title: 'Retransmits', unit: 'short', description: 'Open-MX packets sent again to peers and clients, in the time shown.' },
    total(of('weft_link_retransmits_total'))))
  .withPanel(figure(
    { title: 'Ring drops', unit: 'short', description: 'Frames that found a receive ring full, in the time shown.' },
    total(of('weft_ring_drops_total')), 1))

  .withRow(row('Mesh'))
  .withPanel(list(
    { title: 'Links', unit: 'short', description: 'The links to peers now, the silent ones first. A broker with over 128 lists none that answers and has carried no message.' },
    { labels: ['broker', 'partition', 'peer', 'fabric', 'address'], value: 'state', whenEmpty: 'No peers' },
    `${inUse} + 2 * (1 - ${answering})`).span(14).overrideByName('state', [{ id: 'mappings', value: [STATES] }]))
  .withPanel(graph(
    { title: 'Dialled in vain', unit: 'short', description: 'How many brokers fail to reach an address. `weft links` says why.' },
    { '{{address}}': `sum by (address) (${of('weft_peer_unreached')})` }).span(10).decimals(0).noValue('Every address answers'))

  .withRow(row('Each link'))
  .withPanel(logGraph(
    { title: 'Round trip', unit: 's', description: 'The latest ping of each link, through both brokers\' threads.' },
    { [LINK]: of('weft_peer_link_round_trip_seconds') }))
  .withPanel(graph(
    { title: 'Share of packets sent again', unit: 'percentunit', description: 'Open-MX only. A lasting 2% is a link that is degrading.' },
    { [LINK]: `${rate(of('weft_peer_link_retransmits_total'))} / ${packets}` }).axisSoftMax(0.05).noValue(NO_OPEN_MX))
  .withPanel(graph(
    { title: 'Window', unit: 'bytes', description: 'Open-MX only: how much may be on its way. Use makes it grow, and loss shrinks it.' },
    { [LINK]: of('weft_peer_link_window_bytes') }).noValue(NO_OPEN_MX))
  .withPanel(graph(
    { title: 'Packets', unit: 'pps', description: 'Open-MX only. Small messages share a packet.' },
    { [LINK]: packets }).span(6).noValue(NO_OPEN_MX))
  .withPanel(graph(
    { title: 'Messages to peers', unit: 'mps', description: 'On whichever link is in use.' },
    { [PEER]: rateBy('broker, peer', of('weft_peer_messages_total', 'direction="out"')) }).span(6))
  .withPanel(graph(
    { title: 'Unacknowledged', unit: 'bytes', description: 'Sent to a peer, and kept in case the link fails.' },
    { [PEER]: `sum by (broker, peer) (${of('weft_peer_unacknowledged_bytes')})` }).span(6))
  .withPanel(graph(
    { title: 'Failovers by peer', unit: 'short', description: 'Since the peer joined. Each step is a link that failed.' },
    { [PEER]: `sum by (broker, peer) (${of('weft_peer_failovers_total')})` }).span(6).decimals(0))

  .withRow(row('Each fabric, with clients\' links'))
  .withPanel(logGraph(
    { title: 'Round-trip percentiles', unit: 's', description: 'Long times on ipc mean that brokers or clients wait for a core.' },
    { '{{fabric}} 50%': quantile(0.5, ROUND_TRIP, 'fabric'), '{{fabric}} 99%': quantile(0.99, ROUND_TRIP, 'fabric') }))
  .withPanel(graph(
    { title: 'Ring drops by broker', unit: 'pps', description: 'Open-MX frames that the kernel dropped because the broker had not read the earlier ones.' },
    { '{{broker}}': rateBy('broker', of('weft_ring_drops_total')) }))
  .withPanel(graph(
    { title: 'Rejects', unit: 'cps', description: 'Bad packets, and links refused by a limit or by TLS. Only reasons that occur are shown.' },
    { '{{broker}} {{fabric}} {{reason}}': `${rateBy('broker, fabric, reason', of('weft_link_rejects_total'))} > 0` }).noValue('No rejects'));
