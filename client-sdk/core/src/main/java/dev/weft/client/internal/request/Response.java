package dev.weft.client.internal.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.BadRequestException;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.Responder;
import dev.weft.client.WeftException;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.CallKey;
import dev.weft.client.internal.message.Outgoing;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.publish.FluxPublish;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.publish.PendingMessage;
import dev.weft.fabric.ErrorId;
import dev.weft.fabric.Text;
import dev.weft.protocol.Body;
import dev.weft.protocol.sbe.Kind;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** This client's work on one request. It subscribes to the handler's replies, and sends them back. */
final class Response implements CoreSubscriber<Payload>, PendingMessage.Sender {
    final CallKey key;
    final RequestServer server;
    private final String subject;

    private final EventLoop loop;
    private final Outbox outbox;

    // Guarded by the client's lock.
    private @Nullable Runnable canceller;
    private @Nullable FluxPublish feed;
    private long allowedCount;
    private long allowedCost;
    private boolean accepted;
    private boolean answered;
    private boolean over;

    Response(RequestServer server, CallKey key, String subject) {
        loop = server.loop;
        outbox = server.outbox;
        this.server = server;
        this.key = key;
        this.subject = subject;
    }

    /** Sends the first reply, or says that there is none. */
    void sendOne(Publisher<Payload> replies) {
        Mono.from(replies).subscribe(this);
    }

    /** Sends every reply, as the requester asks for them. */
    void sendAll(Publisher<Payload> replies) {
        Mono.<Void>create(done -> startFeed(done, replies))
                .then(Mono.<Payload>empty())
                .subscribe(this);
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        boolean wanted = loop.read(() -> {
            canceller = subscription::cancel;
            return !over;
        });
        if (wanted) {
            subscription.request(Long.MAX_VALUE);
        } else {
            subscription.cancel();
        }
    }

    @Override
    public void onNext(Payload payload) {
        try {
            Outgoing reply = Topic.of(Kind.REPLY, key).carry(payload);
            WeftException tooLarge = reply.topic().refusalOf(reply.body(), loop.maxMessageLength());
            if (tooLarge != null) {
                throw tooLarge;
            }
            answer(reply.topic(), reply.body());
        } catch (WeftException e) {
            onError(e);
        }
    }

    @Override
    public void onError(Throwable error) {
        if (error instanceof WeftException && loop.read(() -> over)) {
            return; // a break or a close has ended the replies, which is no failure of the handler's
        }
        byte[] text = Requests.clipped(
                        error instanceof ReplyException ? String.valueOf(error.getMessage()) : log(error))
                .getBytes(UTF_8);
        answer(
                Topic.ofError(key, error instanceof BadRequestException),
                Body.of(Arrays.copyOf(text, Math.min(text.length, loop.maxMessageLength()))));
    }

    @Override
    public void onComplete() {
        if (!answered) { // this thread set it, if anyone did
            answer(Topic.of(Kind.COMPLETE, key), Body.EMPTY);
        }
    }

    /** Tells the requester who has its request. Needs the lock, like all the methods below. */
    void accept() {
        if (!accepted && !answered && !over) {
            accepted = true;
            outbox.tell(Kind.ACCEPTED, key, Body.EMPTY);
        }
    }

    void allow(long count, long cost) {
        allowedCount = count;
        allowedCost = cost;
        if (feed != null) {
            feed.allow(count, cost);
        }
    }

    void cancel() {
        if (feed != null) {
            feed.stop(null);
        } else if (canceller != null && !over) {
            loop.workers.execute(canceller);
        }
        onSent();
    }

    /** Cancels the work, and tells the requester. */
    void abandon() {
        if (!answered && !over) {
            outbox.tell(Kind.RESPONDER_LOST, key, Body.EMPTY);
            cancel();
        }
    }

    @Override
    public void onSent() {
        if (!over) {
            over = true;
            server.responses.remove(this);
            server.onAnswered();
        }
    }

    @Override
    public void onFailed(WeftException cause) {
        onSent();
    }

    @Override
    public boolean isSingle() {
        return false;
    }

    /** Returns what the requester may know of it. */
    private String log(Throwable error) {
        ErrorId id = ErrorId.next();
        System.getLogger(Responder.class.getName())
                .log(Level.ERROR, "The request to " + Text.quoted(subject) + " failed (" + id + ").", error);
        return id.forRequester();
    }

    private void startFeed(MonoSink<Void> done, Publisher<Payload> replies) {
        var started = new FluxPublish(outbox, Topic.of(Kind.REPLY, key), done);
        loop.change(() -> {
            feed = started;
            allow(allowedCount, allowedCost);
            accept();
        });
        started.start(replies);
    }

    private void answer(Topic topic, Body body) {
        loop.change(() -> {
            if (!answered && !over) {
                if (topic.isLarge(body)) {
                    accept(); // in case this client dies between two chunks
                }
                answered = true;
                // The end of a stream must stay behind its replies, which go through the broker.
                if (feed == null && outbox.tryReplyByLane(key.partner(), topic, body)) {

                    onSent();
                } else {
                    outbox.send(topic, body, this);
                }
            }
        });
    }
}
