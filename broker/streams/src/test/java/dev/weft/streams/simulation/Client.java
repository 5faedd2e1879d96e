package dev.weft.streams.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Speaks to the stores as the SDK does, and asks again until it has an answer. */
final class Client {
    private static final int TIMEOUT_MS = 1000;

    final Agenda agenda;

    /** For a run that does not end. */
    String lastRefusal = "";

    private final Network.Port port;

    Client(Agenda agenda, Network network) {
        this.agenda = agenda;
        port = network.attach("");
    }

    static <T> Slice encode(Class<T> type, T request) {
        return Slice.of(Records.encode(type, request));
    }

    static Reply decode(Slice reply) {
        return Records.read(new ByteReader(reply.payload()), Reply.class);
    }

    static Slice batch(long producer, long number, int openBefore, List<PutBatch.Item> items) {
        var out = new ByteWriter(256).putLong(0).putLong(0);
        PutBatch.writeHeader(out.array(), 0, producer, number, openBefore);
        for (PutBatch.Item item : items) {
            PutBatch.beginItem(
                    out,
                    item.subject(),
                    item.message().headersLength(),
                    item.message().payloadLength());
            out.put(item.message().headers()).put(item.message().payload());
        }
        return Slice.of(out.toArray());
    }

    void ask(String subject, Supplier<Slice> request, Consumer<Slice> then) {
        var isAnswered = new AtomicBoolean();
        port.call(subject, request.get(), TIMEOUT_MS, reply -> {
            if (reply == null && !isAnswered.get()) {
                agenda.within(150, () -> ask(subject, request, then));
            } else if (isGood(reply)) {
                isAnswered.set(true);
                then.accept(reply);
            }
        });
    }

    void use(String stream, Supplier<UseRequest> request, Consumer<Reply> then) {
        ask(
                StreamSubjects.USE + stream,
                () -> encode(UseRequest.class, request.get()),
                reply -> then.accept(decode(reply)));
    }

    /** For many replies. The last taker hears whether they have ended well. */
    Network.Exchange follow(String stream, UseRequest request, Consumer<Reply> taker, Consumer<Boolean> onEnd) {
        var isWell = new AtomicBoolean();
        var call = new AtomicReference<Network.Exchange>();
        call.set(port.call(StreamSubjects.USE + stream, encode(UseRequest.class, request), 0, reply -> {
            if (reply == null) {
                boolean hasEndedWell = isWell.get() && call.get().isComplete;
                agenda.within(150, () -> onEnd.accept(hasEndedWell));
            }
            isWell.set(isGood(reply));
            if (isWell.get()) {
                taker.accept(decode(reply));
            }
        }));
        return call.get();
    }

    private boolean isGood(Slice reply) {
        if (reply != null && reply.headersLength() > 0) {
            lastRefusal = new String(reply.payload().copy(), UTF_8);
        }
        return reply != null && reply.headersLength() == 0;
    }
}
