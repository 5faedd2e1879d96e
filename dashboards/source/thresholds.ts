// Writes target/thresholds.test.yml for promtool. Just under its threshold an alert never fires, and just over it fires on the minute.
import { writeFileSync } from 'node:fs';

const MINUTES = 150;
const MIB = 2 ** 20;
const DAY = 86400;

/** Samples, one a minute, by their series. */
type Series = Record<string, string>;

interface Threshold {
  alert: string;
  series: (value: number) => Series;
  quiet: number;
  firing: number;
  /** When it first fires. */
  minute: number;
}

const flat = (value: number): string => `${value}x${MINUTES}`;
const perSecond = (rate: number): string => `0+${60 * rate}x${MINUTES}`;
/** Changes at minute 20. */
const step = (from: number, to: number): string => `${from}x19 ${flat(to)}`;

function at(alert: string, quiet: number, firing: number, minute: number, series: Threshold['series']): Threshold {
  return { alert, series, quiet, firing, minute };
}

/** Of a counter whose first event is too many. */
function once(alert: string, counter: string): Threshold {
  return at(alert, 0, 1, 20, (count) => ({ [counter]: step(0, count) }));
}

/** The certificate has so many seconds left at the last minute that is looked at. */
function certificate(lifeSeconds: number, left: number): Series {
  const end = 60 * MINUTES + left;
  return {
    weft_tls_certificate_start_timestamp_seconds: flat(end - lifeSeconds),
    weft_tls_certificate_expiry_timestamp_seconds: flat(end),
  };
}

function lossy(packets: number, repeats: number): Series {
  return { weft_peer_link_packets_total: perSecond(packets), weft_peer_link_retransmits_total: perSecond(repeats) };
}

const roundTrips = (usual: number, later: number): Series => ({ weft_peer_link_round_trip_seconds: `${usual}x119 ${flat(later)}` });
const disk = (taken: number, free: number): Series => ({ weft_store_bytes: flat(taken), weft_store_free_bytes: flat(free) });

const THRESHOLDS: Threshold[] = [
  at('WeftBrokerDown', 1, 0, 22, (up) => ({ 'up{job="weft",broker="a"}': step(1, up), 'weft_peers{job="weft"}': '0x19' })),
  at('WeftAllBrokersGone', 1, 0, 22, (left) => ({ 'weft_peers{broker="a"}': '1x19 stale', 'weft_peers{broker="b"}': left ? flat(0) : '1x19 stale' })),
  ...['subscriber_stalled', 'peer_gone', 'overflow_failed', 'group_overflow', 'group_abandoned'].map((reason) =>
    once('WeftMessagesLost', `weft_messages_dropped_total{reason="${reason}"}`)),
  once('WeftGaps', 'weft_gaps_total'),
  once('WeftInternalErrors', 'weft_internal_errors_total'),
  at('WeftMemoryNearlyFull', 799, 801, 5, (used) => ({ weft_memory_used_bytes: flat(used), weft_memory_budget_bytes: flat(1000) })),
  at('WeftDeliverySlow', 9.9, 10.1, 11, (slow) => ({
    'weft_delivery_latency_seconds_bucket{le="0.1"}': perSecond(0),
    'weft_delivery_latency_seconds_bucket{le="0.25"}': perSecond(1000 - slow),
    'weft_delivery_latency_seconds_bucket{le="0.5"}': perSecond(1000),
    'weft_delivery_latency_seconds_bucket{le="+Inf"}': perSecond(1000),
  })),
  at('WeftMeshIncomplete', 2, 1, 25, (peers) => ({
    'weft_peers{broker="a"}': step(2, peers), 'weft_peers{broker="b"}': flat(2), 'weft_peers{broker="c"}': flat(2),
  })),
  at('WeftPeerUnreached', 0, 1, 10, (unreached) => ({ weft_peer_unreached: flat(unreached) })),
  at('WeftLinkDegrading', 19.9, 20.1, 6, (repeats) => lossy(1000, repeats)),
  at('WeftLinkDegrading', 0.99, 1.01, 10, (repeats) => lossy(10, repeats)),
  at('WeftLinkSlow', 0.0499, 0.0501, 130, (seconds) => roundTrips(0.01, seconds)),
  at('WeftLinkSlow', 0.00499, 0.00501, 130, (seconds) => roundTrips(0.0001, seconds)),
  once('WeftLinkFailedOver', 'weft_peer_failovers_total'),
  at('WeftOnFallbackLink', 0, 1, 30, (tcp) => ({
    'weft_peer_link_in_use{fabric="omx"}': step(1, 1 - tcp), 'weft_peer_link_in_use{fabric="tcp"}': step(0, tcp),
  })),
  at('WeftRingDrops', 0.99, 1.01, 15, (drops) => ({ weft_ring_drops_total: perSecond(drops) })),
  ...['refused', 'tls_mismatch', 'tls_untrusted', 'tls_expired', 'tls_role', 'tls_forged', 'tls_revoked'].map((reason) =>
    once('WeftLinksRefused', `weft_link_rejects_total{reason="${reason}"}`)),
  once('WeftDenied', 'weft_denied_total'),
  // Under the threshold for the five minutes that it waits, or a second short of that.
  at('WeftCertificateExpiring', 9 * DAY - 299, 9 * DAY - 301, MINUTES, (left) => certificate(90 * DAY, left)),
  at('WeftCertificateExpiring', 30 * DAY - 299, 30 * DAY - 301, MINUTES, (left) => certificate(3650 * DAY, left)),
  at('WeftCertificateUnusable', 1, 0, 2, (usable) => ({ weft_tls_certificate_usable: flat(usable) })),
  at('WeftReloadFailed', 0, 1, 5, (failed) => ({ weft_reload_failed: flat(failed) })),
  at('WeftLoginsFailing', 4, 6, 20, (count) => ({ 'weft_link_rejects_total{reason="login"}': step(0, count) })),
  // A window of five minutes has five samples or six, by the version of Prometheus. In both, one of two is the most that stays quiet.
  at('WeftPublishersHeld', 1, 2, 5, (inARow) => ({
    weft_holds: flat(1),
    'weft_hold_age_seconds{cause="subscriber"}': `${'1 '.repeat(inARow)}stale `.repeat(MINUTES / 2).trim(),
  })),
  at('WeftServiceDisconnected', 1, 0, 2, (connected) => ({ weft_client_connected: flat(connected) })),
  at('WeftConsumerStuck', 0, 1, 5, (lag) => ({ weft_consumer_lag_messages: flat(lag), weft_consumer_position: flat(7) })),
  at('WeftConsumerLagGrowing', 0.99, 1.01, 16, (growth) => ({ weft_consumer_lag_messages: perSecond(growth) })),
  once('WeftConsumerMissed', 'weft_consumer_missed_total'),
  once('WeftCaptureGaps', 'weft_stream_gaps_total'),
  at('WeftStreamNearlyFull', 0.799, 0.801, 5, (share) => ({ weft_stream_fill_ratio: flat(share) })),
  at('WeftDiskNearlyFull', 512 * MIB + 1, 512 * MIB - 1, 5, (free) => disk(MIB, free)),
  at('WeftDiskNearlyFull', 1024 * MIB + 1, 1024 * MIB - 1, 5, (free) => disk(4096 * MIB, free)),
  at('WeftStoreDamaged', 0, 1, 20, (places) => ({ weft_store_damages: step(0, places) })),
  at('WeftStoreStuck', 9.9, 10.1, 1, (seconds) => ({ weft_store_silent_seconds: flat(seconds) })),
  at('WeftAllStoresGone', 1, 0, 22, (left) => ({
    'weft_store_silent_seconds{broker="a"}': '0x19 stale', 'weft_store_silent_seconds{broker="b"}': left ? flat(0) : '0x19 stale',
  })),
  at('WeftNoLeader', 1, 0, 1, (leads) => ({
    'weft_replica_role{broker="a",role="leader"}': flat(leads), 'weft_replica_role{broker="b",role="leader"}': flat(0),
  })),
  at('WeftReplicaAbsent', 0, 1, 5, (absent) => ({ weft_replicas_absent: flat(absent) })),
  at('WeftReplicaBehind', 0, 1, 10, (electing) => ({ 'weft_replica_role{role="electing"}': flat(electing) })),
  at('WeftReplicaBehind', 0, 1, 10, (missing) => ({ weft_replica_missing_messages: flat(missing) })),
  at('WeftReplicaBehind', 64 * MIB - 1, 64 * MIB + 1, 10, (bytes) => ({ weft_replica_lag_bytes: flat(bytes) })),
];

/** Whether the alert has fired by each of these minutes. */
function test({ alert, series }: Threshold, value: number, hasFired: [number, boolean][]): object {
  return {
    name: `${alert} at ${value}`,
    interval: '1m',
    input_series: Object.entries(series(value)).map(([name, values]) => ({ series: name, values })),
    promql_expr_test: hasFired.map(([minute, expected]) => ({
      expr: `count(count_over_time(ALERTS{alertname="${alert}",alertstate="firing"}[1d]))`,
      eval_time: `${minute}m`,
      exp_samples: expected ? [{ labels: '{}', value: 1 }] : [],
    })),
  };
}

const tests = THRESHOLDS.flatMap((each) => [
  test(each, each.quiet, [[Math.min(MINUTES, each.minute + 20), false]]),
  test(each, each.firing, [[each.minute - 1, false], [each.minute, true]]),
]);
const file = { rule_files: ['../../alerts.yml'], evaluation_interval: '1m', tests };
writeFileSync(new URL('thresholds.test.yml', import.meta.url), JSON.stringify(file, undefined, 2));
