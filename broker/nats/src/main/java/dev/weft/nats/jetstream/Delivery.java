package dev.weft.nats.jetstream;

import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Brings a consumer's messages to one client through a call for many replies, which it makes again when the stream has moved or changed. */
abstract class Delivery implements StoreCalls.Listener {

    private static final long NS_PER_MS = 1_000_000;

    final JetStream owner;
    final String stream;
    final String consumer;

    /** Tells its call from the consumer's others. */
    final long token = ThreadLocalRandom.current().nextLong();

    private final byte[] ackPrefix;
    private final BlockReader reader = new BlockReader();
    private StoreCalls.@Nullable Call call;

    private int place;

    Delivery(JetStream owner, String stream, String consumer) {
        this.owner = owner;
        this.stream = stream;
        this.consumer = consumer;
        ackPrefix = Acks.prefixOf(stream, consumer);
    }

    /** What is still to be asked for. */
    abstract UseRequest.Pull request();

    /** The subscriptions that its messages go to, or went to last. */
    abstract List<? extends Receiver> receivers();

    /** A message that counts for so many bytes has been written. */
    abstract void onDelivered(long delivery, long sequence, int bytes);

    /** For a reply that has neither messages nor a gap. */
    abstract void onSignal(Reply reply);

    /** Its call has failed. It {@linkplain #reopen reopens} or {@linkplain #end ends}. */
    abstract void onBroken(Refusal why);

    /** Whether the client has asked it to wait. */
    boolean isStalled() {
        return false;
    }

    /** The client has published to this subject of flow control. */
    void onFlow(String subject) {}

    /** The broker is about to end its subscriptions. */
    void onLeaving() {}

    final void open() {
        owner.deliveries.add(this);

        call = owner.calls.start(
                Kind.STREAM_REQUEST,
                StreamSubjects.USE + stream,
                Slice.of(Records.encode(UseRequest.class, request())),
                StoreCalls.named(stream),
                this);
    }

    final void reopen() {
        cancel();
        owner.calls.later(() -> {
            if (isOpen()) {
                open();
            }
        });
    }

    final boolean isOpen() {
        return owner.deliveries.contains(this);
    }

    final void end() {
        cancel();
        owner.deliveries.remove(this);
        owner.hungry.remove(this);
        owner.stopping.remove(this);
    }

    /** The store ends the call behind what it has sent, so that none of that waits for an acknowledgement that cannot come. */
    final void stopIfUnwanted() {
        if (isWanted() || owner.stopping.contains(this)) {
            return;
        } else if (call == null || !call.hasDemanded()) {
            end();
            return;
        }
        owner.stopping.add(this);
        call.demandRest();
        owner.calls.use(stream, new UseRequest.Stop(0, consumer, token), 0, done -> end(), why -> end());
    }

    final void askForMore() {
        if (call != null && !isStalled() && !owner.stopping.contains(this)) {
            call.demandMore();
        }
    }

    /** To those of its subscriptions that are open. */
    final void signal(Bytes subject, @Nullable Bytes reply, Slice status) {
        receivers().stream().filter(Receiver::isOpen).forEach(receiver -> receiver.deliver(subject, reply, status));
    }

    @Override
    public final void onAccepted(StoreCalls.Call accepted) {
        owner.hungry.add(this);
        owner.host.wake();
    }

    @Override
    public final void onReply(Reply reply) {

        owner.hungry.add(this);
        if (reply instanceof Reply.Pulled pulled) {
            place = 0;
            BlockReader.forEach(pulled.blocks(), block -> {
                Bytes subject = NatsSubjects.toNats(Bytes.of(block.subject()));
                reader.read(block, (sequence, message) -> deliver(pulled, subject, sequence, block.timeMs(), message));
            });
        } else if (reply instanceof Reply.Gap gap) {
            if (gap.isDamage()) {
                owner.host.onGap(gap.detail());
            }
        } else if (!owner.stopping.contains(this)) {
            onSignal(reply);
        }
    }

    @Override
    public final void onComplete() {
        end();
    }

    @Override
    public final void onFailure(Refusal why) {
        if (isWanted()) {
            onBroken(why);
        } else {
            end();
        }
    }

    private boolean isWanted() {
        List<? extends Receiver> receivers = receivers();
        for (int i = 0; i < receivers.size(); i++) {
            if (receivers.get(i).isOpen()) {
                return true;
            }
        }
        return false;
    }

    private void cancel() {
        if (call != null) {
            call.cancel();
            call = null;
        }
    }

    /** One that needs no acknowledgement cannot go back, so a subscriber that is draining still gets it. */
    private void deliver(Reply.Pulled pulled, Bytes subject, long sequence, long timeMs, Slice stored) {
        int at = place++;
        if (pulled.needsAcks() && !isWanted()) {
            owner.acks.giveBack(stream, consumer, sequence, pulled.attempts()[at]);
            return;
        }
        ByteWriter ack = owner.directory.scratch;
        ack.truncate(0);
        ack.put(ackPrefix)
                .putDecimal(pulled.attempts()[at])
                .putByte('.')
                .putDecimal(sequence)
                .putByte('.')
                .putDecimal(pulled.delivery() + at)
                .putByte('.');
        ack.putDecimal(timeMs * NS_PER_MS).putByte('.').putDecimal(pulled.pending()[at]);
        Slice message = pulled.headersOnly() ? withoutPayload(stored) : stored;
        List<? extends Receiver> receivers = receivers();
        int length = 0;
        for (int i = 0; i < receivers.size(); i++) {
            length = Math.max(length, receivers.get(i).deliver(subject, ack.view(), message));
        }
        onDelivered(pulled.delivery() + at, sequence, subject.length() + ack.length() + length);
    }

    private static Slice withoutPayload(Slice message) {
        ByteWriter headers = new ByteWriter(message.headersLength() + 32).put(message.headers());
        return Slice.of(
                EncodedHeaders.put(headers, "Nats-Msg-Size", Integer.toString(message.payloadLength()))
                        .view(),
                Bytes.NONE);
    }
}
