package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.PushOffer;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.UseRequest;
import java.util.List;

/** A subscription to the subject that a consumer pushes to. It lasts for as long as both do. */
final class Push extends Delivery {
    static final String FLOW_PREFIX = "$JS.FC.";

    /** After so much the client is asked whether it is ready for more, and after as much again that is waited for. */
    private static final int FLOW_BYTES = 1 << 20;

    private final PushOffer offer;
    private final List<Receiver> receivers;
    private final Bytes subject;
    private ConsumerConfig.Push config = ConsumerConfig.Push.NONE;
    private long delivery;
    private long sequence;
    private long bytes;
    private long questions;
    private long spokeNs;
    private boolean isWatched;
    private boolean isRenewed;

    /** Where the client is to say that it is ready, or empty if it has. */
    private String question = "";

    Push(JetStream owner, PushOffer offer, Receiver receiver) {
        super(owner, offer.stream(), offer.consumer());
        this.offer = offer;
        receivers = List.of(receiver);
        subject = NatsSubjects.toNats(Bytes.of(receiver.pattern()));
    }

    /** Returns whether this is the one for these two. The offer may now be that of another consumer, with the same name. */
    boolean renews(PushOffer made, Receiver receiver) {
        boolean isSame = offer.equals(made) && receivers.contains(receiver);
        isRenewed |= isSame;
        return isSame;
    }

    @Override
    UseRequest.Pull request() {
        isRenewed = false;
        return new UseRequest.Pull(
                0,
                consumer,
                token,
                offer.subject(),
                new String(receivers.get(0).queue(), UTF_8),
                Long.MAX_VALUE,
                0,
                0,
                false,
                0);
    }

    @Override
    List<Receiver> receivers() {
        return receivers;
    }

    @Override
    void onDelivered(long number, long ofMessage, int length) {
        delivery = number;
        sequence = Math.max(sequence, ofMessage);
        bytes += length;
        if (config.hasFlowControl() && bytes >= FLOW_BYTES) {
            askOrWatch();
        }
    }

    @Override
    void onSignal(Reply reply) {
        if (reply instanceof Reply.Bound bound) {
            config = bound.push();
            delivery = bound.delivered().delivery();
            sequence = bound.delivered().sequence();
        } else if (reply instanceof Reply.Idle idle) {
            signal(subject, null, Status.heartbeat(idle.delivered()));
        } else if (isRenewed) {
            reopen();
        } else {
            end();
        }
    }

    @Override
    void onBroken(Refusal why) {
        if (owner.directory.isOffered(offer)) {
            reopen();
        } else {
            end();
        }
    }

    @Override
    boolean isStalled() {
        return !question.isEmpty() && bytes >= FLOW_BYTES;
    }

    @Override
    void onFlow(String answered) {
        if (answered.equals(question)) {
            question = "";
            owner.hungry.add(this);
        }
    }

    private void askOrWatch() {
        spokeNs = System.nanoTime();
        if (question.isEmpty()) {
            bytes = 0;
            question = FLOW_PREFIX + stream + "." + consumer + "." + Long.toHexString(token + ++questions);
            signal(subject, Bytes.of(question.getBytes(UTF_8)), Status.of("100 FlowControl Request"));
        } else if (!isWatched) {
            isWatched = true;
            owner.calls.later(this::watch);
        }
    }

    /** The store sends nothing while it is stalled, so the heartbeats come from here. */
    private void watch() {
        isWatched = isOpen() && isStalled();
        if (isWatched) {
            if (System.nanoTime() - spokeNs >= config.heartbeatNs() && owner.host.hasRoom()) {
                spokeNs = System.nanoTime();
                signal(
                        subject,
                        null,
                        Status.heartbeat(
                                new ConsumerStatus.Place(delivery, sequence), "Nats-Consumer-Stalled", question));
            }
            owner.calls.later(this::watch);
        }
    }
}
