package dev.weft.harness.bench;

import dev.weft.client.PolledReceiver;
import dev.weft.client.Receiver;
import dev.weft.client.Sender;
import dev.weft.client.Subscribe;
import dev.weft.client.View;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;

/**
 * Weft's zero-copy API. A round trip takes two subjects. A process has one spinning thread, as with bare Aeron: the
 * client's own if handlers are inline, and otherwise the caller's.
 */
final class ZeroCopyBus implements Bus {
    private final Weft weft;
    private final boolean inline;
    private final boolean commitsEach;
    private final Spinner spinner;
    private final Consumer<Throwable> onFailure;

    ZeroCopyBus(WeftOptions options, boolean commitsEach, Consumer<Throwable> onFailure) {
        this.weft = Weft.connect(options);
        this.inline = options.hasInlineHandlers();
        this.commitsEach = commitsEach;
        this.spinner = new Spinner(onFailure);
        this.onFailure = onFailure;
    }

    @Override
    public void echo(String subject) {
        Sender replies = weft.sender(subject + ".reply");
        receive(subject, view -> {
            DirectBuffer request = view.payload();
            replies.claim(request.capacity()).putBytes(0, request, 0, request.capacity());
            replies.commit();
        });
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        receive(subject + ".reply", into(replies));
        Sender requests = weft.sender(subject);
        return (content, stamp) -> {
            content.write(stamp, requests.claim(content.size()), 0);
            requests.commit();
        };
    }

    @Override
    public void subscribe(String subject, List<Sink> sinks) {
        sinks.forEach(sink -> receive(subject, into(sink)));
    }

    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        Sender sender = weft.sender(subject);
        spinner.call(() -> {
            while (stream.hasNext()) {
                send(sender, stream);
            }
            return stream;
        });
        weft.flush().block();
    }

    @Override
    public void close() {
        spinner.close();
        weft.close();
    }

    private void send(Sender sender, NumberedStream stream) {
        Content content = stream.content();
        content.write(stream.nextStamp(), sender.claim(content.size()), 0);
        if (commitsEach) {
            sender.commit();
        } else {
            sender.commitLater();
        }
    }

    private void receive(String subject, Consumer<View> handler) {
        Receiver receiver = inline ? weft.receive(subject, handler) : polled(subject, handler);
        receiver.ended().subscribe(null, onFailure);
        receiver.active().block();
    }

    private Receiver polled(String subject, Consumer<View> handler) {
        PolledReceiver receiver = weft.receivePolled(subject, Subscribe.defaults(), handler);
        spinner.add(receiver::poll);
        return receiver;
    }

    private static Consumer<View> into(Sink sink) {
        return view -> sink.accept(view.payload(), 0, view.payload().capacity());
    }
}
