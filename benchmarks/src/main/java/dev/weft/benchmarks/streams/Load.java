package dev.weft.benchmarks.streams;

import java.util.Locale;

/** What is measured. Each has a stream of its own name, but those of growth share one. */
enum Load {
    IN_FLIGHT("64 single publishes in flight", Kind.WRITE, 64),
    PIPELINED("Pipelined publishes", Kind.WRITE, 4096),
    ONE_AT_A_TIME("One publish at a time", Kind.WRITE, 1),
    CONSUME("A consumer that acknowledges each message", Kind.READ, 0),
    BY_KEY("A consumer by key", Kind.READ, 0),
    LISTENER("A default durable `@WeftListener`", Kind.READ, 0),
    BINDING("A default Spring Cloud Stream binding", Kind.READ, 0),
    REPLAY("Replay", Kind.READ, 0),
    KV_PUT("Key-value put, 64 in flight", Kind.WRITE, 64),
    KV_GET("Key-value get, 64 in flight", Kind.LOOK_UP, 64),
    NEW_CONSUMER("A new consumer, until its first message", Kind.LOOK_UP, 1),
    START_UP("Start after a kill, until the first get", Kind.GROWTH, 1),
    SEEK("Seek by sequence", Kind.GROWTH, 1),
    SEEK_BY_TIME("Seek by time", Kind.GROWTH, 1),
    GET("Get by sequence", Kind.GROWTH, 1),
    GET_LAST("Get the last of a subject", Kind.GROWTH, 1);

    /** What the stream has when a pass begins. */
    enum Kind {
        /** Nothing. */
        WRITE,
        /** The messages of the pass. */
        READ,
        /** One message of each subject. */
        LOOK_UP,
        /** What it was filled with, once. */
        GROWTH
    }

    final String title;
    final Kind kind;

    /** How many calls are in flight. Zero if the client's own flow control decides. */
    final int window;

    Load(String title, Kind kind, int window) {
        this.title = title;
        this.kind = kind;
        this.window = window;
    }

    /** Whether its figure is the time of one call, and not a rate. */
    boolean isTime() {
        return window == 1;
    }

    boolean isKeyValue() {
        return this == KV_PUT || this == KV_GET;
    }

    /** The most calls or messages of a pass, which bounds the disk that it takes. */
    int mostInAPass() {
        return this == NEW_CONSUMER ? 1000 : 2_000_000;
    }

    String stream() {
        return kind == Kind.GROWTH ? "growth" : toString();
    }

    boolean runsOn(Keeper keeper) {
        return switch (keeper) {
            case WEFT -> true;
            case WEFT_NO_SYNC -> this == PIPELINED || this == ONE_AT_A_TIME;
            case WEFT_3, JETSTREAM_3 -> this == PIPELINED || this == IN_FLIGHT;
            case JETSTREAM, WEFT_NATS -> kind == Kind.WRITE || this == CONSUME || this == REPLAY || this == KV_GET;
            case KAFKA -> this == PIPELINED || this == REPLAY;
            case DISK -> kind == Kind.WRITE && !isKeyValue();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
