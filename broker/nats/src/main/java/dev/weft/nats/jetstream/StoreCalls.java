package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One client's calls to stores. Their answers come in the midst of the broker's work, so all that is sent waits, in order, for {@link #flush}. */
final class StoreCalls {
    /** Tells their ids from those of the client's own requests. */
    static final long ID_BIT = 1L << 62;

    /** No broker of the mesh keeps streams now. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // it has no stack, and is never thrown
    static final Refusal NO_STORE = Refusal.notNow("No broker keeps streams.");

    static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(10);

    @SuppressWarnings("StaticAssignmentOfThrowable")
    private static final Refusal LOST = Refusal.notNow("The stream's broker does not answer.");

    private static final Slice EMPTY = Slice.of(new byte[0]);
    /** The cost of the replies that may be on their way in one call. */
    private static final int WINDOW = 512 * 1024;

    private static final int TIMEOUT_MS = 10_000;
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long CHECK_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(5);

    private final ClientPort port;
    private final Host host;
    private final Long2ObjectHashMap<Call> open = new Long2ObjectHashMap<>();
    private final ArrayDeque<BooleanSupplier> unsent = new ArrayDeque<>();
    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>((one, other) -> Long.signum(one.dueNs - other.dueNs));
    private long lastId = ID_BIT;
    private long checkedNs = System.nanoTime();

    interface Listener {
        void onReply(Reply reply);

        /** With {@link Code#RESPONDER_LOST}, it may be asked again. */
        void onFailure(Refusal why);

        /** For a call for many replies, as the next is. None comes before {@link Call#demand}. */
        default void onAccepted(Call call) {}

        default void onComplete() {}
    }

    private record Timer(long dueNs, Runnable task) {}

    final class Call {
        private final long id = ++lastId;
        private final long sinceNs = System.nanoTime();
        private final Kind kind;
        private final MeshRequest.@Nullable Find target;
        private final Listener listener;
        private long responderId;
        private long cost;
        private long demanded;
        private boolean isOver;

        private Call(Kind kind, MeshRequest.@Nullable Find target, Listener listener) {
            this.kind = kind;
            this.target = target;
            this.listener = listener;
        }

        private boolean isAccepted() {
            return responderId != 0;
        }

        /** Whether it has asked for replies. */
        boolean hasDemanded() {
            return demanded > 0;
        }

        /** Asks for a window of replies, if it has had half of the last. */
        void demandMore() {
            if (isAccepted() && demanded - cost <= WINDOW / 2) {
                demand(cost + WINDOW);
            }
        }

        /** Asks for what the store may have prepared beyond the demand. */
        void demandRest() {
            demand(demanded + WINDOW);
        }

        /** So much its replies may cost in all. */
        void demand(long total) {
            demanded = total;
            steer(
                    Kind.DEMAND,
                    responderId,
                    id,
                    Slice.of(new ByteWriter(2 * Long.BYTES)
                            .putLong(Long.MAX_VALUE)
                            .putLong(total)
                            .array()));
        }

        /** Its listener hears no more. */
        void cancel() {
            isOver = true;
            if (open.remove(id) != null && isAccepted()) {
                steer(Kind.CANCEL, responderId, id, EMPTY);
            }
        }

        private void fail(Refusal why) {
            if (!isOver) {
                cancel();
                listener.onFailure(why);
            }
        }
    }

    StoreCalls(ClientPort port, Host host) {
        this.port = port;
        this.host = host;
    }

    static MeshRequest.Find named(String stream) {
        return new MeshRequest.Find(MeshRequest.By.NAME, stream, 0);
    }

    static boolean mayPass(Refusal why) {
        return why.code() == Code.RESPONDER_LOST;
    }

    /** The subject is taken for one that the client may use. If nobody serves it, a store is asked whether the target exists. */
    Call start(Kind kind, String subject, Slice request, MeshRequest.@Nullable Find target, Listener listener) {
        var call = new Call(kind, target, listener);
        byte[] bytes = subject.getBytes(UTF_8);
        open.put(call.id, call);
        send(() -> {
            ClientPort.Outcome outcome =
                    call.isOver ? ClientPort.Outcome.SENT : port.askStore(kind, bytes, request, call.id, TIMEOUT_MS);
            if (outcome == ClientPort.Outcome.DENIED) {
                call.fail(new Refusal(Code.BAD_SUBJECT, "The client may not " + StreamSubjects.denial(subject)));
            }
            return outcome != ClientPort.Outcome.WAIT;
        });
        return call;
    }

    /** Asks for one reply, and asks again for so long after failures that may pass. */
    void ask(
            String subject,
            byte[] request,
            MeshRequest.@Nullable Find target,
            long patienceNs,
            Consumer<Reply> onReply,
            Consumer<Refusal> onFailure) {
        long endNs = System.nanoTime() + patienceNs;
        start(Kind.REQUEST, subject, Slice.of(request), target, new Listener() {
            @Override
            public void onReply(Reply reply) {
                onReply.accept(reply);
            }

            @Override
            public void onFailure(Refusal why) {
                if (mayPass(why) && !NO_STORE.equals(why) && System.nanoTime() - endNs < 0) {
                    later(() -> start(Kind.REQUEST, subject, Slice.of(request), target, this));
                } else {
                    onFailure.accept(why);
                }
            }
        });
    }

    void use(String stream, UseRequest request, long patienceNs, Consumer<Reply> onReply, Consumer<Refusal> onFailure) {
        ask(
                StreamSubjects.USE + stream,
                Records.encode(UseRequest.class, request),
                named(stream),
                patienceNs,
                onReply,
                onFailure);
    }

    /** Runs it after the pause that comes before a repeat. */
    void later(Runnable task) {
        timers.add(new Timer(System.nanoTime() + PAUSE_NS, task));
    }

    boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    /** Returns how much it has done. */
    int flush(long nowNs) {
        int work = 0;
        for (; !timers.isEmpty() && nowNs - timers.element().dueNs >= 0; work++) {
            timers.remove().task.run();
        }
        if (nowNs - checkedNs >= CHECK_NS) {
            checkedNs = nowNs;
            failAll(call -> !call.isAccepted() && nowNs - call.sinceNs > TimeUnit.MILLISECONDS.toNanos(TIMEOUT_MS));
        }
        for (; !unsent.isEmpty() && unsent.element().getAsBoolean(); work++) {
            unsent.remove();
        }
        return work;
    }

    long idleLimitNs(long nowNs) {
        long limitNs = hasUnsent() ? RETRY_NS : open.isEmpty() ? Long.MAX_VALUE : CHECK_NS;
        return timers.isEmpty() ? limitNs : Math.min(limitNs, Math.max(0, timers.element().dueNs - nowNs));
    }

    void onAnswer(MessageView answer) {
        Call call = open.get(answer.callId());
        if (answer.kind() == Kind.ACCEPTED && call == null) {
            steer(Kind.CANCEL, answer.publisherId(), answer.callId(), EMPTY);
        } else if (call != null) {
            switch (answer.kind()) {
                case ACCEPTED -> {
                    call.responderId = answer.publisherId();
                    call.listener.onAccepted(call);
                }
                case REPLY -> answer.messagesInPlace().forEach(reply -> onReply(call, reply));
                case COMPLETE -> {
                    open.remove(call.id);
                    call.listener.onComplete();
                }
                case NO_RESPONDER -> onUnserved(call);
                default -> call.fail(LOST);
            }
        }
    }

    void onResponderGone(long clientId) {
        failAll(call -> call.responderId == clientId);
    }

    private void onReply(Call call, Slice reply) {
        if (call.isOver) {
            return;
        } else if (call.kind == Kind.REQUEST || reply.headersLength() > 0) {
            open.remove(call.id);
        }
        call.cost += dev.weft.protocol.store.Call.costOf(reply);
        if (reply.headersLength() > 0) {
            call.fail(Refusal.decode(reply));
        } else {
            call.listener.onReply(Records.read(new ByteReader(reply.payload()), Reply.class));
        }
    }

    private void onUnserved(Call call) {
        open.remove(call.id);
        if (call.target == null) {
            call.fail(NO_STORE);
        } else {
            ask(
                    StreamSubjects.FIND,
                    Records.encode(MeshRequest.class, call.target),
                    null,
                    0,
                    exists -> call.fail(LOST),
                    call::fail);
        }
    }

    private void steer(Kind kind, long responderId, long callId, Slice body) {
        send(() -> port.answer(kind, responderId, callId, body) != ClientPort.Outcome.WAIT);
    }

    private void send(BooleanSupplier step) {
        unsent.add(step);
        host.wake();
    }

    private void failAll(Predicate<Call> which) {
        open.values().stream()
                .filter(which)
                .sorted(Comparator.comparingLong(call -> call.id))
                .toList()
                .forEach(call -> call.fail(LOST));
    }
}
