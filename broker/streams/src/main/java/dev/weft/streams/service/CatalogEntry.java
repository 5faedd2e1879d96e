package dev.weft.streams.service;

import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;

/**
 * What the mesh knows of one stream. Of two entries with the same id, the higher version stands.
 *
 * @param version even while the stream exists, and odd once it is removed or forgotten
 * @param sinceMs when it came to exist or went, by the clock of the store that said so
 * @param broker the one that keeps it, if it has one replica
 */
record CatalogEntry(long id, long version, long sinceMs, StreamSpec spec, String broker) {
    static CatalogEntry of(long id, StreamSpec spec, String broker) {
        return new CatalogEntry(id, 0, System.currentTimeMillis(), spec, broker);
    }

    /** The broker is that of the teller, unless the entry names one. */
    static CatalogEntry read(Fields in, String teller) {
        return new CatalogEntry(
                in.number("id"),
                in.number("version", 0),
                in.number("sinceMs", 0),
                in.spec(),
                in.has("broker") ? in.text("broker") : teller);
    }

    static Fields write(Fields out, CatalogEntry entry) {
        return out.put("id", entry.id)
                .put("version", entry.version)
                .put("sinceMs", entry.sinceMs)
                .put("broker", entry.broker)
                .putSpec(entry.spec);
    }

    boolean isGone() {
        return version % 2 != 0;
    }

    CatalogEntry gone() {
        return new CatalogEntry(id, version + 1, System.currentTimeMillis(), spec, broker);
    }

    /** The next version, in which it exists like this. */
    CatalogEntry as(StreamSpec changed, String keeper) {
        return isGone()
                ? new CatalogEntry(id, version + 1, System.currentTimeMillis(), changed, keeper)
                : new CatalogEntry(id, version + 2, sinceMs, changed, keeper);
    }

    boolean supersedes(CatalogEntry other) {
        return version == other.version ? sinceMs < other.sinceMs : version > other.version;
    }

    /** Whether it has the name of that stream, or some of its subjects. */
    boolean contests(StreamSpec other) {
        return spec.name().equals(other.name()) || other.subjects().stream().anyMatch(spec::overlaps);
    }

    String describe() {
        return spec.name()
                + (spec.replicas() > 1 ? " on the storage brokers" : " on the broker " + Text.quoted(broker));
    }

    String remedyWhileAway() {
        return (spec.replicas() > 1
                        ? "It has no leader. Bring back a majority of the storage brokers."
                        : "It cannot be reached. Start the broker " + Text.quoted(broker)
                                + " with its data, or mend the way to it.")
                + " If the data is gone for good, run 'weft stream forget " + spec.name() + "'.";
    }
}
