package dev.weft.cli.bench;

/**
 * A ping-pong run with one message in flight.
 *
 * @param total all round trips, with the lead-in
 * @param timed the round trips behind the percentiles
 * @param p50Ns the median
 * @param p99Ns the 99th percentile
 * @param p999Ns the 99.9th percentile
 */
public record RoundTrips(long total, long timed, long p50Ns, long p99Ns, long p999Ns) {}
