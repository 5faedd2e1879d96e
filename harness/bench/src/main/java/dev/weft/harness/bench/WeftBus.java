package dev.weft.harness.bench;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Profile;
import dev.weft.client.Responder;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Weft through Reactor as a service would use it, except that a lost broker ends the measurement. */
public class WeftBus implements ServiceBus {
    private final List<Weft> others = new ArrayList<>();
    private final WeftOptions options;
    private final Weft weft;
    private final Consumer<Throwable> onFailure;

    protected WeftBus(WeftOptions options, Consumer<Throwable> onFailure) {
        this.options = options;
        this.weft = Weft.connect(options);
        this.onFailure = onFailure;
    }

    /** Runs a {@link Worker} on Weft. The settings are the URL and a {@link WeftCase}. */
    public static void main(String[] args) {
        Worker.run(WeftBus::connect, args);
    }

    private static Bus connect(List<String> settings, Consumer<Throwable> onFailure) {
        WeftOptions plain = options(settings.getFirst());
        WeftOptions latency = plain.withProfile(Profile.LATENCY).withInlineHandlers(true);
        return switch (WeftCase.valueOf(settings.getLast())) {
            case WEFT, WEFT_OMX, WEFT_TCP, WEFT_BOTH, WEFT_OMX_TLS, WEFT_TCP_TLS -> new WeftBus(plain, onFailure);
            case WEFT_NO_LANES -> new WeftBus(plain.withLanes(false), onFailure);
            case WEFT_INLINE -> new WeftBus(latency, onFailure);
            case WEFT_ZERO_COPY -> new ZeroCopyBus(plain, false, onFailure);
            case WEFT_ZERO_COPY_EACH -> new ZeroCopyBus(plain, true, onFailure);
            case WEFT_ZERO_COPY_INLINE -> new ZeroCopyBus(latency, true, onFailure);
        };
    }

    protected static WeftOptions options(String url) {
        return WeftOptions.defaults().withUrls(url).withReconnectLimit(Duration.ZERO);
    }

    @Override
    public void echo(String subject) {
        serve(subject);
    }

    /** A subject with two responders gets no lane. */
    @Override
    public Runnable keepOnSparsePath(String subject) {
        return serve(subject)::dispose;
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        return (content, stamp) -> weft.request(subject, content.array(stamp))
                .subscribe(reply -> replies.accept(reply.payload()), onFailure);
    }

    @Override
    public void subscribe(String subject, List<Sink> sinks) {
        for (Sink sink : sinks) {
            Messages messages = (sink.equals(sinks.getFirst()) ? weft : connectAgain()).subscribe(subject);
            messages.subscribe(message -> sink.accept(message.payload()), onFailure);
            messages.active().block();
        }
    }

    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        weft.publish(subject, Flux.fromIterable(() -> stream)).block();
        flush();
    }

    @Override
    public void receive(Traffic.Kind kind, String pattern, Handler handler) {
        Consumer<Message> read = message ->
                handler.accept(message.subject(), message.headers().get(MessageSet.READ_HEADER), message.payload());
        if (kind == Traffic.Kind.CALLS) {
            activate(connectAgain().serve(pattern, request -> {
                read.accept(request);
                return Mono.just(Payload.of(request.payload()));
            }));
        } else {
            Messages messages = connectAgain()
                    .subscribe(pattern, kind == Traffic.Kind.JOBS ? Subscribe.group("workers") : Subscribe.defaults());
            messages.subscribe(read, onFailure);
            messages.active().block();
        }
    }

    @Override
    public void publish(MessageSet messages, long stamp) {
        weft.publish(messages.subject(stamp), payload(messages, stamp)).block();
    }

    @Override
    public void request(MessageSet messages, long stamp, Consumer<byte[]> onReply) {
        weft.request(messages.subject(stamp), payload(messages, stamp))
                .subscribe(reply -> onReply.accept(reply.payload()), onFailure);
    }

    @Override
    public void flush() {
        weft.flush().block();
    }

    @Override
    public void close() {
        others.forEach(Weft::close);
        weft.close();
    }

    private static Payload payload(MessageSet messages, long stamp) {
        Payload payload = Payload.of(messages.payload(stamp));
        for (int header = 0; header < messages.headers(); header++) {
            payload = payload.withHeader(messages.headerName(header), messages.headerValue(header, stamp));
        }
        return payload;
    }

    private Responder serve(String subject) {
        return activate(weft.serve(subject, request -> Mono.just(Payload.of(request.payload()))));
    }

    private Responder activate(Responder responder) {
        responder.ended().subscribe(null, onFailure);
        responder.active().block();
        return responder;
    }

    private Weft connectAgain() {
        others.add(Weft.connect(options));
        return others.getLast();
    }
}
