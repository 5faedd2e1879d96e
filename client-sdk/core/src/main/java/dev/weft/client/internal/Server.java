package dev.weft.client.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.Subscribe;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.util.Objects;
import java.util.function.Function;
import org.reactivestreams.Publisher;

/** Takes requests as a member of its pattern's group of responders, and gives each to the handler. */
final class Server extends Handle implements Responder {
    private final ClientAgent agent;

    private final Function<Message, ? extends Publisher<Payload>> handler;

    Server(
            ClientAgent agent,
            String pattern,
            int concurrency,
            Function<Message, ? extends Publisher<Payload>> handler) {
        // A request that a gap has lost fails at its requester.
        super(new Delivery(agent, pattern, Subscribe.defaults().onGap(gap -> {}), Delivery.Form.MESSAGES, true));
        if (concurrency < 1 || concurrency > Requests.MAX_OPEN) {
            throw new IllegalArgumentException(
                    "The concurrency is " + concurrency + ". Make it 1 to " + Requests.MAX_OPEN + ".");
        }
        this.agent = agent;

        this.handler = handler;

        delivery.request(concurrency);
    }

    Responder start(byte[] pattern) {
        delivery.start(account -> agent.subscriptions.add(
                new Terms(pattern, Policy.RESPONDER, new byte[0], agent.random.nextLong(), 1, 1), account));
        delivery.attach(this);
        return this;
    }

    @Override
    public void dispose() {
        delivery.cancel();
        agent.change(() -> agent.responses.abandonAllOf(this));
        onComplete();
    }

    @Override
    public void onMessage(Parcel parcel) {
        var response = new Response(agent, this, new CallKey(parcel.senderId, parcel.callId), parcel.subject);
        if (!agent.read(() -> agent.responses.add(response))) {
            onAnswered();
            return;
        }
        try {
            Publisher<Payload> replies =
                    Objects.requireNonNull(handler.apply(parcel.message()), "The handler returned null.");
            if (parcel.kind == Kind.STREAM_REQUEST) {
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
