package dev.weft.streams.catalog;

import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamConfig;

/**
 * What the mesh knows of one stream. Of two entries with the same id, the higher version stands.
 *
 * @param version even while the stream exists, and odd once it is removed or forgotten
 * @param sinceMs when it came to exist or went, by the clock of the store that said so
 * @param broker the one that keeps it, if it has one replica
 */
public record CatalogEntry(long id, long version, long sinceMs, StreamConfig config, String broker) {
    public boolean isGone() {
        return version % 2 != 0;
    }

    public String name() {
        return config.name();
    }

    public String describe() {
        return name() + (config.replicas() > 1 ? " on the storage brokers" : " on the broker " + Text.quoted(broker));
    }

    public String remedyWhileAway() {
        return (config.replicas() > 1
                        ? "It has no leader. Bring back a majority of the storage brokers."
                        : "It cannot be reached. Start the broker " + Text.quoted(broker)
                                + " with its data, or mend the way to it.")
                + " If the data is gone for good, run 'weft stream forget " + name() + "'.";
    }

    /** Whether it has the name of that stream, or some of its subjects. */
    public boolean contests(StreamConfig other) {
        return name().equals(other.name()) || other.subjects().stream().anyMatch(config::overlaps);
    }

    public CatalogEntry gone(long nowMs) {
        return new CatalogEntry(id, version + 1, nowMs, config, broker);
    }

    /** The next version, in which it exists like this. */
    public CatalogEntry as(StreamConfig changed, String keeper, long nowMs) {
        return isGone()
                ? new CatalogEntry(id, version + 1, nowMs, changed, keeper)
                : new CatalogEntry(id, version + 2, sinceMs, changed, keeper);
    }

    boolean supersedes(CatalogEntry other) {
        return version == other.version ? sinceMs < other.sinceMs : version > other.version;
    }

    long digest() {
        return id * (2 * version + 1) + sinceMs;
    }
}
