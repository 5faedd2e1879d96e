package dev.weft.benchmarks.streams;

/** What keeps the stream. */
enum Keeper {
    JETSTREAM("JetStream, default: no sync before the acknowledgement"),
    NO_SYNC("Weft, `--no-sync`"),
    SYNCED("Weft, default: synced"),
    REPLICATED("Weft, 3 replicas on this host: synced");

    final String title;

    Keeper(String title) {
        this.title = title;
    }
}
