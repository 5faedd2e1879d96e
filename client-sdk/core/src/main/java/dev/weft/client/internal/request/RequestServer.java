package dev.weft.client.internal.request;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.Subscribe;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.CallKey;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.subscribe.Delivery;
import dev.weft.client.internal.subscribe.HandlerSubscription;
import dev.weft.client.internal.subscribe.Inbox;
import dev.weft.client.internal.subscribe.Subscriptions;
import dev.weft.protocol.sbe.Kind;
import java.util.Objects;
import java.util.function.Function;
import org.reactivestreams.Publisher;

/** Takes requests as a member of its pattern's group of responders, and gives each to the handler. */
public final class RequestServer extends HandlerSubscription implements Responder {
    final EventLoop loop;
    final Outbox outbox;
    final Responses responses;

    private final Function<Message, ? extends Publisher<Payload>> handler;

    public RequestServer(
            EventLoop loop,
            Inbox inbox,
            Outbox outbox,
            Responses responses,
            String pattern,
            int concurrency,
            Function<Message, ? extends Publisher<Payload>> handler) {
        // A request that a gap has lost fails at its requester.
        super(new Delivery(inbox, pattern, Subscribe.defaults().onGap(gap -> {}), Delivery.Form.MESSAGES, true));
        if (concurrency < 1 || concurrency > Requests.MAX_OPEN) {
            throw new IllegalArgumentException(
                    "The concurrency is " + concurrency + ". Make it 1 to " + Requests.MAX_OPEN + ".");
        }
        this.loop = loop;
        this.outbox = outbox;
        this.responses = responses;

        this.handler = handler;

        delivery.request(concurrency);
    }

    public Responder start(Subscriptions subscriptions, byte[] pattern) {
        delivery.start(account -> subscriptions.addResponder(pattern, account));
        delivery.attach(this);
        return this;
    }

    @Override
    public void finish() {
        delivery.askToFinish();
    }

    @Override
    public void dispose() {
        delivery.cancel();
        loop.change(() -> responses.abandonAllOf(this));
        onComplete();
    }

    @Override
    public void onMessage(MessageBatch batch) {
        var response = new Response(this, new CallKey(batch.senderId, batch.callId), batch.subject);
        if (!loop.read(() -> responses.add(response))) {
            onAnswered();
            return;
        }
        try {
            Publisher<Payload> replies =
                    Objects.requireNonNull(handler.apply(batch.message()), "The handler returned null.");
            if (batch.kind == Kind.STREAM_REQUEST) {
                response.sendAll(replies);
            } else {
                response.sendOne(replies);
            }
        } catch (RuntimeException | Error e) {
            response.onError(e);
        }
    }

    void onAnswered() {
        delivery.request(1);
    }
}
