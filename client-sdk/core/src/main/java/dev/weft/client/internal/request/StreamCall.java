package dev.weft.client.internal.request;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.internal.message.CallKey;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.publish.PendingMessage;
import dev.weft.client.internal.subscribe.Delivery;
import dev.weft.client.internal.subscribe.Inbox;
import dev.weft.client.internal.subscribe.Upstream;
import dev.weft.protocol.Body;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/** A request for a stream of replies. The responder is told how many are wanted, and how many bytes there is room for. */
public final class StreamCall extends Call implements Upstream {
    private final Inbox.Account account;
    private long allowedCost;
    private boolean telling;
    private boolean changed;

    /** One DEMAND waits at a time, and the next has the latest totals. */
    private final PendingMessage.Sender demandSender = new PendingMessage.Sender() {
        @Override
        public void onSent() {
            telling = false;
            if (changed) {
                onDemand();
            }
        }

        @Override
        public void onFailed(WeftException cause) {}

        @Override
        public boolean isSingle() {
            return false;
        }
    };

    private StreamCall(Requests requests, Topic topic, Duration timeout, Inbox.Account account) {
        super(requests, topic, timeout);
        this.account = account;
        requests.inbox.open(account, this);
        allowedCost = account.firstCredit();
    }

    public static Flux<Message> flux(Requests requests, Topic topic, Payload payload, Duration timeout) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super Message> subscriber) {
                var delivery = new Delivery(requests.inbox, "", Subscribe.defaults(), Delivery.Form.REPLIES, false);
                delivery.start(account -> {
                    var call = new StreamCall(requests, topic, timeout, account);

                    requests.start(call, payload);
                });
                delivery.attach(subscriber);
            }
        };
    }

    @Override
    Kind kind() {
        return Kind.STREAM_REQUEST;
    }

    @Override
    boolean isTimed() {
        return responderId == 0;
    }

    @Override
    void onAccepted() {
        onDemand();
    }

    @Override
    void onReply(MessageView reply, byte @Nullable [] largePayload) {
        requests.inbox.onMessage(account, topic.name(), reply, largePayload);
    }

    @Override
    void onEnded(@Nullable WeftException failure) {
        requests.inbox.close(account);
        if (failure == null) {
            account.delivery.finish();
        } else {
            account.delivery.fail(failure);
        }
    }

    @Override
    public void onCredit(int bytes) {
        allowedCost += bytes;
        onDemand();
    }

    @Override
    public void onDemand() {
        changed = true;
        if (responderId != 0 && !telling && account.isOpen()) {
            changed = false;
            telling = true;
            ByteBuffer totals = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            totals.putLong(account.delivery.requested()).putLong(allowedCost);
            requests.outbox.send(
                    Topic.of(Kind.DEMAND, new CallKey(responderId, id)), Body.of(totals.array()), demandSender);
        }
    }

    @Override
    public void cancel() {
        requests.cancel(this);
    }
}
