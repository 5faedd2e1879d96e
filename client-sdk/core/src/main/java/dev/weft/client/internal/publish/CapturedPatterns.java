package dev.weft.client.internal.publish;

import dev.weft.protocol.StreamPatterns;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The patterns that streams capture, as brokers have told them. Its methods need the client's lock, but for {@link #version}. */
final class CapturedPatterns {
    private final StreamPatterns known = new StreamPatterns();

    /** Those that only an earlier broker has told of. One that has restarted may not have heard of a stream that is away. */
    private final Set<Long> unconfirmed = new HashSet<>();

    private volatile Object version = new Object();

    Object version() {
        return version;
    }

    boolean isEmpty() {
        return known.streams().isEmpty();
    }

    /** Zero if none is known to capture it. */
    long streamOf(byte[] subject) {
        return known.streamOf(subject, unconfirmed::contains);
    }

    void onConnected(boolean isInMesh) {
        version = new Object();
        if (!isInMesh) {
            List.copyOf(known.streams()).forEach(stream -> put(stream, List.of()));
        }
        unconfirmed.addAll(known.streams());
    }

    /** With no patterns, the stream is gone. */
    void put(long stream, List<String> patterns) {
        version = new Object();
        unconfirmed.remove(stream);
        known.put(stream, patterns);
    }

    /** No stream has taken a copy of this subject, so those that the present broker has not told of may be gone. */
    void doubt(byte[] subject) {
        for (long stream = streamOf(subject); unconfirmed.contains(stream); stream = streamOf(subject)) {
            put(stream, List.of());
        }
    }
}
