package dev.weft.broker.internal;

/** A sink's wish for the subjects that match a pattern. A subscription or a group has one, and a peer many. */
final class Interest extends SubjectTrie.Value {
    final Sink sink;
    final byte[] pattern;

    Interest(Sink sink, byte[] pattern) {
        this.sink = sink;
        this.pattern = pattern;
    }
}
