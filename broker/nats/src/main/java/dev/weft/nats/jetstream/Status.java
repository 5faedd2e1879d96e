package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.Slice;

/** The messages that have only a status and headers, by which JetStream steers its clients. */
final class Status {
    private Status() {}

    /** The headers are names and values in turn. */
    static Slice of(String status, String... headers) {
        return Slice.of(
                with(
                        EncodedHeaders.put(new ByteWriter(128), HeaderBlock.STATUS, Bytes.of(status.getBytes(UTF_8))),
                        headers),
                Bytes.NONE);
    }

    static Slice heartbeat(ConsumerStatus.Place last, String... more) {
        Slice plain = of(
                "100 Idle Heartbeat",
                "Nats-Last-Consumer",
                Long.toString(last.delivery()),
                "Nats-Last-Stream",
                Long.toString(last.sequence()));
        return Slice.of(with(new ByteWriter(128).put(plain.headers()), more), Bytes.NONE);
    }

    static Bytes with(ByteWriter out, String... headers) {
        for (int i = 0; i < headers.length; i += 2) {
            EncodedHeaders.put(out, headers[i], headers[i + 1]);
        }
        return out.view();
    }
}
