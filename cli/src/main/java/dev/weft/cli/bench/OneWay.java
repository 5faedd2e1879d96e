package dev.weft.cli.bench;

/**
 * A one-way run, as the subscriber saw it. Every message came once and in order.
 *
 * @param total all messages, with the lead-in
 * @param timed the messages that came during {@code elapsedNs}
 * @param elapsedNs the length of the timed part
 */
public record OneWay(long total, long timed, long elapsedNs) {
    public double messagesPerSecond() {
        return timed * 1e9 / elapsedNs;
    }
}
