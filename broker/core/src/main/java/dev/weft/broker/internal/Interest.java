package dev.weft.broker.internal;

/** A sink's wish for the subjects that match a pattern. A subscription or a group has one, and a peer many. */
final class Interest extends SubjectTrie.Value {
    final Sink sink;
    final byte[] pattern;

    /** Whether it is a store's. That wants no copies of requests, and nothing that a store passes on: both have a call id. */
    boolean captures;

    Interest(Sink sink, byte[] pattern) {
        this.sink = sink;
        this.pattern = pattern;
    }
}
