package dev.weft.cli.bench;

import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Profile;
import dev.weft.client.Responder;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Weft through Reactor as a service would use it, except that a lost broker ends the measurement. */
public final class WeftBus implements Bus {
    private final List<Weft> others = new ArrayList<>();
    private final WeftOptions options;
    private final Weft weft;
    private final Consumer<Throwable> onFailure;

    private WeftBus(WeftOptions options, Consumer<Throwable> onFailure) {
        this.options = options;
        this.weft = Weft.connect(options);
        this.onFailure = onFailure;
    }

    /** Runs a {@link Worker} on Weft. The settings are the URL and a {@link WeftCase}. */
    public static void main(String[] args) {
        Worker.run(WeftBus::connect, args);
    }

    private static Bus connect(List<String> settings, Consumer<Throwable> onFailure) {
        WeftOptions plain = WeftOptions.defaults().withUrls(settings.getFirst()).withReconnectLimit(Duration.ZERO);
        WeftOptions latency = plain.withProfile(Profile.LATENCY).withInlineHandlers(true);
        return switch (WeftCase.valueOf(settings.getLast())) {
            case WEFT, WEFT_OMX, WEFT_TCP, WEFT_OMX_TLS, WEFT_TCP_TLS -> new WeftBus(plain, onFailure);
            case WEFT_NO_LANES -> new WeftBus(plain.withLanes(false), onFailure);
            case WEFT_INLINE -> new WeftBus(latency, onFailure);
            case WEFT_ZERO_COPY -> new ZeroCopyBus(plain, false, onFailure);
            case WEFT_ZERO_COPY_EACH -> new ZeroCopyBus(plain, true, onFailure);
            case WEFT_ZERO_COPY_INLINE -> new ZeroCopyBus(latency, true, onFailure);
        };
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
        weft.flush().block();
    }

    @Override
    public void close() {
        others.forEach(Weft::close);
        weft.close();
    }

    private Responder serve(String subject) {
        Responder responder = weft.serve(subject, request -> Mono.just(Payload.of(request.payload())));
        responder.ended().subscribe(null, onFailure);
        responder.active().block();
        return responder;
    }

    private Weft connectAgain() {
        others.add(Weft.connect(options));
        return others.getLast();
    }
}
