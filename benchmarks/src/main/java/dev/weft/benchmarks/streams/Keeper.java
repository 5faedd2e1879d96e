package dev.weft.benchmarks.streams;

import java.util.Locale;

/** What keeps the stream. */
enum Keeper {
    WEFT("Weft", 1, "synced before each acknowledgement"),
    WEFT_NO_SYNC("Weft, `--no-sync`", 1, "not synced before the acknowledgement"),
    WEFT_3("Weft, 3 replicas", 3, "synced before each acknowledgement"),
    WEFT_NATS("Weft's NATS port", 1, "synced before each acknowledgement"),
    JETSTREAM("JetStream", 1, "not synced: its default, every 2 minutes"),
    JETSTREAM_3("JetStream, 3 replicas", 3, "not synced: its default, every 2 minutes"),
    KAFKA("Kafka", 1, "not synced: its default, left to the kernel"),
    DISK("The bare disk", 1, "synced after each write of what is in flight");

    final String title;
    final int replicas;
    final String sync;

    Keeper(String title, int replicas, String sync) {
        this.title = title;
        this.replicas = replicas;
        this.sync = sync;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
