package dev.weft.nats.connection;

import dev.weft.fabric.FabricListener;
import dev.weft.nats.jetstream.JetStream;
import dev.weft.nats.wire.Connect;
import dev.weft.nats.wire.Failure;
import dev.weft.nats.wire.HeaderBlock;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.nats.wire.Parser;
import dev.weft.nats.wire.Violation;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.sbe.Trouble;
import dev.weft.protocol.stream.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A NATS client that the broker has admitted. It carries out the client's operations, and turns the broker's records into output. Those come in
 * the midst of the broker's work, so whatever they ask of the broker waits for its connection's next poll.
 */
final class Client implements RecordHandler {
    private static final byte[] OK = HeaderBlock.ascii("+OK\r\n");
    private static final byte[] PONG = HeaderBlock.ascii("PONG\r\n");
    private static final int MAX_OPEN_PINGS = 1024;

    // The tokens of its syncs.
    private static final long FOR_PING = 0;
    private static final long FOR_REST = 1;

    final LocalSession session;

    /** Why messages may be missing, once they may be. */
    @Nullable
    String gap;

    /** Whether the broker is about to stop, and whether it has no more time. */
    boolean isAskedToLeave;

    boolean isToldGoodbye;

    private final Shared shared;
    private final Output output;

    private final Consumer<String> warnings;
    private final Runnable waker;

    /** For each PING that the broker has not been asked about, the changes to subscriptions that came before it. */
    private final ArrayDeque<Long> pings = new ArrayDeque<>(1);

    private Connect options;
    private @Nullable Parts parts;

    /** It is made when the client first needs it. */
    private @Nullable JetStream jetStream;

    private int openPings;
    private boolean hasPublished;
    private byte[] afterPong = {};

    private record Parts(ClientPort port, Subscriptions subscriptions, Calls calls, Publisher publisher) {}

    @SuppressWarnings("this-escape") // the session only keeps it for later
    Client(
            Shared shared,
            LocalSession.Guest guest,
            Connect options,
            Output output,
            Runnable onFlush,
            Runnable waker,
            Consumer<String> warnings) {
        this.waker = waker;
        this.shared = shared;
        this.options = options;
        this.output = output;
        this.warnings = warnings;

        session = new LocalSession(guest, this, shared.memory, onFlush);
    }

    /** Throws a {@link Violation} if the broker refuses it. */
    void open(FabricListener broker) {
        ClientPort port = session.open(broker);
        if (port == null) {
            session.release();
            throw new Violation(session.refusal(), "");
        }
        var subscriptions = new Subscriptions(this, port, output, shared);
        var calls = new Calls(subscriptions, options.wantsNoResponders(), (subject, answer) -> {
            if (!parts().publisher.tryPassOn(subject, answer)) {
                warnings.accept(
                        "An answer to one of its requests is dropped, since too much waits. Have it subscribe to its reply subjects.");
            }
        });
        parts = new Parts(port, subscriptions, calls, new Publisher(this, port, output, calls, shared));
        output.hasHeaders = options.hasHeaders();
    }

    Connect options() {
        return options;
    }

    Subscriptions subscriptions() {
        return parts().subscriptions;
    }

    boolean hasParked() {
        return parts().publisher.hasParked();
    }

    JetStream jetStream() {
        if (jetStream == null) {
            jetStream = new JetStream(
                    parts().port, new JetStreamHost(this, parts().calls, output, warnings, waker), shared.jetStream);
        }
        return jetStream;
    }

    /** Its subscriptions still get what is on its way. */
    void finishSubscriptions() {
        if (jetStream != null) {
            jetStream.onLeaving();
        }
        subscriptions().finishAll();
    }

    void onUnsubscribed() {
        if (jetStream != null) {
            jetStream.onUnsubscribed();
        }
    }

    /** Returns how much it has done. */
    int pollJetStream(long nowNs) {
        return jetStream == null ? 0 : jetStream.poll(nowNs);
    }

    long idleLimitNs(long nowNs) {
        return jetStream == null ? Long.MAX_VALUE : jetStream.idleLimitNs(nowNs);
    }

    /** Whether something that it has sent has yet to get where it is going. */
    boolean hasUnsent() {
        return hasParked() || (jetStream != null && jetStream.isBusy());
    }

    /** Whether every broker knows of so many changes to its subscriptions, and it has all that came before them. */
    boolean hasSettled(long changes) {
        return subscriptions().hasSettled(changes) && (jetStream == null || jetStream.hasSettled());
    }

    /** It is closed, so that it knows to have missed messages. */
    void onGap(String detail) {
        if (!output.isShut()) {
            gap = detail;
            output.line(Failure.STALE.line());
            output.shut();
        }
    }

    void acknowledge() {
        if (options.isVerbose()) {
            output.line(OK);
        }
    }

    /** A client expects nothing else before that. */
    void afterFirstPong(byte[] line) {
        afterPong = line;
    }

    /** Returns false if the operation has to be offered again. */
    boolean tryCarryOut(Parser line, boolean mayPark) {
        switch (line.operation()) {
            case PUB, HPUB -> {
                hasPublished = true;
                return tryPublish(line, mayPark);
            }
            case SUB -> subscribe(line);
            case UNSUB -> {
                subscriptions().unsubscribe(line.argument(0), line.arguments() == 2 ? line.number(1) : 0);
                acknowledge();
            }
            case PING -> {
                if (openPings == MAX_OPEN_PINGS) {
                    return false;
                }
                openPings++;
                if (jetStream != null) {
                    jetStream.seal();
                }
                pings.add(subscriptions().changes());
            }
            case CONNECT -> {
                options = Connect.parse(line.argument(0));
                output.hasHeaders = options.hasHeaders();
                acknowledge();
            }
            case PONG, OK -> {}
        }
        return true;
    }

    int sendParked() {
        return parts().publisher.sendParked();
    }

    /** A PONG says that the subscriptions before its PING are active on every broker, and that those have the messages. */
    void syncPings() {
        while (!pings.isEmpty() && hasSettled(pings.element())) {
            pings.remove();
            parts().port.records().onSync(FOR_PING);
            hasPublished = false;
        }
    }

    /** It has sent nothing for a while. The broker lets a publisher's session doze only after a sync. */
    void onResting() {
        if (hasPublished && !hasParked()) {
            hasPublished = false;
            parts().port.records().onSync(FOR_REST);
        }
    }

    boolean hasOpenPings() {
        return openPings > 0;
    }

    /** Ends its session. The subscribers of the messages that it has taken and could not pass on are told of a gap. */
    @SuppressWarnings("ByteBufferBackingArray") // they wrap whole subjects, as keys
    void close() {
        Set<ByteBuffer> lost = parts().publisher.abandon();
        if (!lost.isEmpty()) {
            warnings.accept("Messages that were held are lost, since it had to be closed.");
        }
        if (session.endReason() == null) {
            lost.forEach(subject -> parts().port.reportGap(subject.array()));
            subscriptions().cancelAll();
            parts().port.records().onGoodbye(true);
        }
        subscriptions().forgetAll();
        if (jetStream != null) {
            jetStream.close();
        }
        session.release();
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        if (Envelope.isDirect(message.kind()) && JetStream.hasCalled(message.callId())) {
            jetStream().onAnswer(message);
        } else if (Envelope.isDirect(message.kind())) {
            parts().calls.onAnswer(message);
        } else {
            subscriptions().onMessages(message, largePayload);
        }
    }

    @Override
    public void onSubscribed(int subscriptionId) {
        subscriptions().onSubscribed(subscriptionId);
    }

    @Override
    public void onSynced(long token) {
        if (token == FOR_PING) {
            openPings--;
            output.line(PONG);
            output.line(afterPong);
            afterPong = new byte[0];
        }
    }

    /** A call that a lost broker had is left to the client's timeout. */
    @Override
    public void onNotice(int subscriptionId, Trouble trouble, String detail) {
        if (trouble == Trouble.FINISHED || trouble == Trouble.DENIED || trouble == Trouble.LIMIT) {
            subscriptions().onEnded(subscriptionId, trouble);
        } else if (subscriptions().has(subscriptionId)) {
            onGap(detail);
        }
    }

    @Override
    public void onLeave() {
        isAskedToLeave = true;
    }

    @Override
    public void onGoodbye(boolean complete) {
        isToldGoodbye = true;
    }

    @Override
    public void onPresence(long clientId, boolean present) {
        if (!present) {
            onSilent(clientId);
        }
    }

    @Override
    public void onSilent(long clientId) {
        if (jetStream != null) {
            jetStream.onResponderGone(clientId);
        }
    }

    // Its port knows of holds and rules, and the rest means nothing to a NATS client.

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {}

    @Override
    public void onRelease(long holdId) {}

    @Override
    public void onSlowStart(boolean on) {}

    @Override
    public void onRule(boolean allows, byte[] pattern) {}

    @Override
    public void onMeshed() {}

    private boolean tryPublish(Parser line, boolean mayPark) {
        if (line.operation() == Parser.Operation.HPUB && !options.hasHeaders()) {
            throw new Violation(Failure.MALFORMED, "it sends headers, and has not said so in CONNECT");
        }
        Bytes name = line.argument(0);
        byte[] subject;
        try {
            subject = NatsSubjects.toWeft(name, false);
        } catch (ProtocolException e) {
            warnings.accept(e.getMessage());
            output.line(Failure.PUBLISH_DENIED.line(name.copy()));
            return true;
        }
        Bytes reply = line.arguments() == 2 ? line.argument(1) : null;
        if (reply != null && JetStream.serves(reply)) {
            output.line(Failure.REPLY_DENIED.line(reply.copy()));
            return true;
        } else if (subject != null && !parts().publisher.offer(subject, reply, line.message(), mayPark)) {
            return false;
        } else if (subject == null && reply != null) {
            parts().calls.onUnheard(name.copy(), reply);
        }
        if (options.isPedantic() && (subject == null || NatsSubjects.hasWildcard(name))) {
            output.line(Failure.BAD_SUBJECT.line());
        }
        acknowledge();
        return true;
    }

    private void subscribe(Parser line) {
        Bytes queue = line.arguments() == 3 ? line.argument(1) : null;
        try {
            if (subscriptions().subscribe(line.argument(0), queue, line.argument(line.arguments() - 1))) {
                acknowledge();
            }
        } catch (ProtocolException e) {
            warnings.accept(e.getMessage());
            output.line(Subscription.denial(line.argument(0).copy(), queue == null ? new byte[0] : queue.copy()));
        }
    }

    private Parts parts() {
        return Objects.requireNonNull(parts);
    }
}
