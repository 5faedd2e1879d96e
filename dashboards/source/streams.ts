import { frame, of, rateBy, row, total, variable } from './frame.js';
import { figure, graph, list } from './panels.js';

const STREAM = 'namespace, partition, stream';
const CONSUMER = `${STREAM}, consumer`;
const NO_BUCKETS = 'No buckets';

/** A metric of the chosen streams. */
function ofStreams(metric: string): string {
  return of(metric, 'stream=~"$stream"');
}

function ofBuckets(metric: string): string {
  return of(metric, 'stream=~"$stream"', 'stream=~"KV_.+"');
}

/** One line, whichever broker serves the stream. */
function maxBy(labels: string, metric: string): string {
  return `max by (${labels}) (${ofStreams(metric)})`;
}

export const streams = frame('Streams', 'Durable streams, their consumers, disks and replicas.')
  .withVariable(variable('stream', 'stream', 'weft_stream_bytes{namespace=~"$namespace"}'))
  .withPanel(figure(
    { title: 'Streams', unit: 'short', description: 'Streams that a broker serves now. One with no leader is not counted.' },
    `count(${maxBy(STREAM, 'weft_stream_bytes')})`))
  .withPanel(figure(
    { title: 'Longest lag', unit: 'short', description: 'Messages that the consumer furthest behind is not done with.' },
    `max(${ofStreams('weft_consumer_lag_messages')})`))
  .withPanel(figure(
    { title: 'Capture gaps', unit: 'short', description: 'Breaks in which plain messages may have passed unstored, in the time shown.' },
    total(ofStreams('weft_stream_gaps_total')), 1))
  .withPanel(figure(
    { title: 'Least free disk', unit: 'bytes', description: 'How much more the fullest store may take.' },
    `min(${of('weft_store_free_bytes')})`))
  .withPanel(figure(
    { title: 'Damaged places', unit: 'short', description: 'Met in stored messages since each broker started. Its log says where.' },
    `sum(${of('weft_store_damages')})`, 1))
  .withPanel(figure(
    { title: 'Absent replicas', unit: 'short', description: 'Storage brokers that do not answer their leader.' },
    `max(${of('weft_replicas_absent')})`, 1).noValue('No leader'))

  .withRow(row('Streams'))
  .withPanel(graph(
    { title: 'Stored', unit: 'mps', description: 'Durable publishes and captured messages.' },
    { '{{stream}} {{partition}}': rateBy(STREAM, ofStreams('weft_stream_stored_total')) }))
  .withPanel(graph(
    { title: 'Size', unit: 'bytes', description: 'On one disk. Each replica takes as much.' },
    { '{{stream}} {{partition}}': maxBy(STREAM, 'weft_stream_bytes') }))
  .withPanel(graph(
    { title: 'Messages kept', unit: 'short', description: 'Retention and purges lower this. Acknowledgements do not.' },
    { '{{stream}} {{partition}}': maxBy(STREAM, 'weft_stream_messages') }))

  .withRow(row('Consumers'))
  .withPanel(list(
    { title: 'Lag by consumer', unit: 'short', description: 'Those furthest behind come first.' },
    { labels: ['stream', 'consumer', 'partition'], value: 'lag', whenEmpty: 'No consumers' },
    ofStreams('weft_consumer_lag_messages')).span(8))
  .withPanel(graph(
    { title: 'Progress', unit: 'mps', description: 'How fast its position moves. To catch up, it must outrun what its stream stores.' },
    { '{{stream}} {{consumer}}': `max by (${CONSUMER}) (deriv(${ofStreams('weft_consumer_position')}[$__rate_interval]))` }))
  .withPanel(list(
    { title: 'Paused', unit: 'short', description: 'Consumers that deliver nothing until they are resumed.' },
    { labels: ['stream', 'consumer', 'partition'], value: 'lag', whenEmpty: 'None is paused' },
    `${ofStreams('weft_consumer_lag_messages')} and ${ofStreams('weft_consumer_paused')}`).span(8))
  .withPanel(graph(
    { title: 'Lag', unit: 'short', description: 'Messages that match its filter, and that it has not acknowledged.' },
    { '{{stream}} {{consumer}}': maxBy(CONSUMER, 'weft_consumer_lag_messages') }))
  .withPanel(graph(
    { title: 'Unacknowledged', unit: 'short', description: 'Delivered, and not acknowledged. At 4,096 it gets no new ones.' },
    { '{{stream}} {{consumer}}': maxBy(CONSUMER, 'weft_consumer_unacknowledged_messages') }))
  .withPanel(graph(
    { title: 'Missed', unit: 'short', description: 'Messages that were removed or damaged before it had acknowledged them, in all its life.' },
    { '{{stream}} {{consumer}}': `${maxBy(CONSUMER, 'weft_consumer_missed_total')} > 0` }).noValue('None missed'))

  .withRow(row('Key-value buckets'))
  .withPanel(graph(
    { title: 'Changes', unit: 'cps', description: 'Puts and deletes. The bucket B is the stream KV_B.' },
    { '{{stream}} {{partition}}': rateBy(STREAM, ofBuckets('weft_stream_stored_total')) }).noValue(NO_BUCKETS))
  .withPanel(graph(
    { title: 'Values kept', unit: 'short', description: 'With the history of each key, and the marks of deleted ones.' },
    { '{{stream}} {{partition}}': `max by (${STREAM}) (${ofBuckets('weft_stream_messages')})` }).noValue(NO_BUCKETS))
  .withPanel(graph(
    { title: 'Share of the limit', unit: 'percentunit', description: 'Of buckets, and other streams that refuse messages when they are full.' },
    { '{{stream}} {{partition}}': maxBy(STREAM, 'weft_stream_fill_ratio') }).axisSoftMax(1).noValue('None has a limit'))

  .withRow(row('Disks'))
  .withPanel(graph(
    { title: 'Free', unit: 'bytes', description: 'At zero, durable publishes are refused.' },
    { '{{broker}} {{partition}}': of('weft_store_free_bytes') }))
  .withPanel(graph(
    { title: 'Taken by streams', unit: 'bytes', description: 'With the copies of replicated streams, and without their log.' },
    { '{{broker}} {{partition}}': of('weft_store_bytes') }))
  .withPanel(graph(
    { title: 'Silence of the store', unit: 's', description: 'Since its thread last answered. Over a second means a slow disk or too much work.' },
    { '{{broker}} {{partition}}': of('weft_store_silent_seconds') }))

  .withRow(row('Replicas'))
  .withPanel(list(
    { title: 'Roles', unit: 'short', description: 'One should lead, and the rest follow.' },
    { labels: ['broker', 'partition', 'role'], value: 'Messages to copy', whenEmpty: 'No storage brokers' },
    `(${of('weft_replica_role')} == 1) * ignoring (role) group_left () ${of('weft_replica_missing_messages')}`).span(8))
  .withPanel(graph(
    { title: 'Slowest follower', unit: 'bytes', description: 'How far it is behind in the log, by its leader. A new line is a new leader.' },
    { '{{broker}} {{partition}}': of('weft_replica_lag_bytes') }))
  .withPanel(graph(
    { title: 'Messages to copy', unit: 'short', description: 'What a replica lacks after it lost its disk or was away for long.' },
    { '{{broker}} {{partition}}': of('weft_replica_missing_messages') }));
