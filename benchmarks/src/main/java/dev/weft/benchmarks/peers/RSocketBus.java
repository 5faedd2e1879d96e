package dev.weft.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.harness.bench.Bus;
import dev.weft.harness.bench.NumberedStream;
import dev.weft.harness.bench.Sink;
import dev.weft.harness.bench.Worker;
import io.netty.buffer.ByteBuf;
import io.rsocket.Payload;
import io.rsocket.RSocket;
import io.rsocket.SocketAcceptor;
import io.rsocket.core.RSocketConnector;
import io.rsocket.core.RSocketServer;
import io.rsocket.frame.decoder.PayloadDecoder;
import io.rsocket.transport.netty.client.TcpClientTransport;
import io.rsocket.transport.netty.server.TcpServerTransport;
import io.rsocket.util.ByteBufPayload;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * RSocket over TCP with zero-copy payloads, and no broker: the receiving process is the server. A stream is a channel, so
 * it has back pressure, and the sender writes it to a connection for each subscriber.
 */
public final class RSocketBus implements Bus {
    private static final int PORT = 7000;
    private static final Duration NEVER = Duration.ofDays(1);
    private static final int WINDOW_BYTES = 4 << 20;
    private static final int MAX_WINDOW = 4096;
    private static final int MIN_WINDOW = 4;

    private final Map<String, Sink> sinks = new ConcurrentHashMap<>();
    private final List<RSocket> connections = new ArrayList<>();
    private final List<Disposable> servers = new ArrayList<>();
    private final String address;
    private final Consumer<Throwable> onFailure;

    private RSocketBus(List<String> settings, Consumer<Throwable> onFailure) {
        this.address = settings.getFirst();
        this.onFailure = onFailure;
    }

    /** Runs a {@link Worker} on RSocket. The setting is the receiver's address. */
    public static void main(String[] args) {
        Worker.run(RSocketBus::new, args);
    }

    @Override
    public void echo(String subject) {
        var responder = new RSocket() {
            @Override
            public Mono<Payload> requestResponse(Payload request) {
                return Mono.just(request);
            }

            @Override
            public Flux<Payload> requestChannel(Publisher<Payload> payloads) {
                return Flux.from(payloads)
                        .switchOnFirst((first, all) ->
                                first.hasValue() ? take(Objects.requireNonNull(first.get()), all) : all);
            }
        };
        servers.add(RSocketServer.create(SocketAcceptor.with(responder))
                .payloadDecoder(PayloadDecoder.ZERO_COPY)
                .bindNow(TcpServerTransport.create(address, PORT)));
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        RSocket connection = connection(0);
        Consumer<Payload> onReply = into(replies);
        return (content, stamp) -> connection
                .requestResponse(ByteBufPayload.create(content.array(stamp)))
                .subscribe(onReply, onFailure);
    }

    @Override
    public void subscribe(String subject, List<Sink> subscribers) {
        for (int i = 0; i < subscribers.size(); i++) {
            sinks.put(subject + "." + i, subscribers.get(i));
        }
    }

    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        Flux<byte[]> source = Flux.fromIterable(() -> stream);
        Flux<byte[]> shared = subscribers == 1
                ? source
                : source.publish(window(stream.content().size())).autoConnect(subscribers);
        List<Flux<Payload>> channels = new ArrayList<>();
        for (int i = 0; i < subscribers; i++) {
            byte[] name = (subject + "." + i).getBytes(UTF_8);
            channels.add(connection(i)
                    .requestChannel(shared.index(
                            (n, bytes) -> n == 0 ? ByteBufPayload.create(bytes, name) : ByteBufPayload.create(bytes))));
        }
        Mono.when(channels).block();
    }

    @Override
    public void close() {
        connections.forEach(RSocket::dispose);
        servers.forEach(Disposable::dispose);
    }

    /** The first payload's metadata names the subscriber. */
    private Flux<Payload> take(Payload first, Flux<Payload> all) {
        Sink sink = Objects.requireNonNull(sinks.get(first.getMetadataUtf8()));
        return all.limitRate(window(first.data().readableBytes()))
                .doOnNext(into(sink))
                .ignoreElements()
                .flux();
    }

    private static int window(int size) {
        return Math.clamp(WINDOW_BYTES / size, MIN_WINDOW, MAX_WINDOW);
    }

    private static Consumer<Payload> into(Sink sink) {
        var view = new UnsafeBuffer(0, 0);
        return payload -> {
            ByteBuf data = payload.data();
            if (data.hasMemoryAddress()) {
                view.wrap(data.memoryAddress() + data.readerIndex(), data.readableBytes());
                sink.accept(view, 0, data.readableBytes());
            } else {
                ByteBuffer bytes = data.nioBuffer();
                view.wrap(bytes);
                sink.accept(view, bytes.position(), bytes.remaining());
            }
            payload.release();
        };
    }

    private RSocket connection(int index) {
        while (connections.size() <= index) {
            connections.add(Objects.requireNonNull(RSocketConnector.create()
                    .payloadDecoder(PayloadDecoder.ZERO_COPY)
                    .keepAlive(NEVER, NEVER)
                    .connect(TcpClientTransport.create(address, PORT))
                    .block()));
        }
        return connections.get(index);
    }
}
