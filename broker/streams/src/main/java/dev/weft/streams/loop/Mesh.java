package dev.weft.streams.loop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The other stores, as the store's thread reaches them. */
public record Mesh(StorePort port, Loop loop) {
    /** Handles a request on the store's thread. It may throw a {@link Refusal}, or a complaint about the request. */
    @FunctionalInterface
    public interface Handler {
        void handle(Call call);
    }

    /**
     * What has come of a request.
     *
     * @param reply null if there is none
     */
    public record Answer(@Nullable Slice reply) {
        /** Null unless there is a reply that is no refusal. */
        public <T> @Nullable T as(Class<T> type) {
            return reply == null || reply.headersLength() > 0
                    ? null
                    : Records.read(new ByteReader(reply.payload()), type);
        }

        /** For people. */
        public String whyNot() {
            return reply == null ? "It does not answer." : reply.payload().text();
        }
    }

    /** Names are any text, and so are written in hex. */
    public static String subjectOf(String verb, String name) {
        return StreamSubjects.PREFIX + verb + "." + HexFormat.of().formatHex(name.getBytes(UTF_8));
    }

    public static <T> T requestOf(Call call, Class<T> type) {
        return Records.read(new ByteReader(call.request().payload()), type);
    }

    public static Slice encode(Reply reply) {
        int blocks = reply instanceof Reply.Blocks some
                ? some.blocks().length()
                : reply instanceof Reply.Deliveries some
                        ? some.blocks().length() + some.attempts().length
                        : reply instanceof Reply.Pulled some ? some.blocks().length() + 2 * some.attempts().length : 0;
        var out = new ByteWriter(blocks + 64);
        Records.write(out, Reply.class, reply);
        return new Slice(out.array(), 0, out.length(), 0);
    }

    public static void refuse(Call call, Refusal refusal) {
        call.prepare(refusal.encode(), true).send();
    }

    public static void end(Call call, Reply reply) {
        call.prepare(encode(reply), true).send();
    }

    /** Null if it is a failure of the store's own. Checks of a request throw just these; a subclass, such as InvalidPathException, is the JDK's. */
    public static @Nullable Refusal refusalOf(RuntimeException thrown) {
        if (thrown.getClass() == IllegalArgumentException.class || thrown instanceof ProtocolException) {
            return new Refusal(
                    Code.RESPONDER_FAILED,
                    "The store cannot read the request: " + thrown.getMessage()
                            + (thrown instanceof ProtocolException
                                    ? ". Give the client and the broker the same version."
                                    : ""));
        }
        return thrown instanceof Refusal refusal ? refusal : null;
    }

    /** Makes whatever the step throws the answer. */
    public static void attempt(Call call, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            Refusal refusal = refusalOf(e);
            refuse(
                    call,
                    refusal == null
                            ? new Refusal(Code.RESPONDER_FAILED, "The store failed. See its broker's log.")
                            : refusal);
            if (refusal == null) {
                throw e;
            }
        }
    }

    public String broker() {
        return port.brokerName();
    }

    public StorePort.Registration serve(String pattern, Handler handler) {
        return port.serve(pattern, call -> loop.execute(() -> attempt(call, () -> handler.handle(call))));
    }

    public void ask(String subject, byte[] request, int timeoutMs, Consumer<Answer> then) {
        port.request(subject, request, timeoutMs, new StorePort.Requester() {
            @Override
            public void onReply(Slice reply) {
                loop.execute(() -> then.accept(new Answer(reply)));
            }

            @Override
            public void onFailure() {
                loop.execute(() -> then.accept(new Answer(null)));
            }
        });
    }

    /** Acts once the mesh knows of all that the store serves. */
    public void whenKnown(Runnable action) {
        port.whenKnown(() -> loop.execute(action));
    }
}
