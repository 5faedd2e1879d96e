package dev.weft.system.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Two services with meters, each on a port of its own. They behave until the first line of standard input. The arguments
 * are the address to serve on, the URLs of their brokers, and a URL that needs TLS.
 */
public final class MeteredServices {
    private static final Duration PACE = Duration.ofMillis(5);

    private MeteredServices() {}

    public static void main(String[] args) throws IOException {
        Weft orders = connect("orders", args[1], new InetSocketAddress(args[0], 9001));
        Weft billing = connect("billing", args[2], new InetSocketAddress(args[0], 9002));
        billing.serve("price", _ -> Mono.just(Payload.of(new byte[8])));
        Messages ticks = billing.subscribe("ticks", Subscribe.defaults().onGap(_ -> {}));
        start(ticks.limitRate(64));
        ticks.active().block();
        start(orders.publish("ticks", every(PACE).map(_ -> new byte[100])));
        start(every(PACE.multipliedBy(20))
                .concatMap(_ -> orders.request("price", new byte[8]).onErrorComplete()));
        consumeBadly(orders.streams(), billing.streams());
        fillBucket(orders.streams());
        System.err.println("serving");

        if (System.in.read() >= 0) {
            misbehave(orders, billing, args[3]);
            System.err.println("misbehaving");
            var _ = System.in.readAllBytes();
        }
        System.exit(0);
    }

    private static void misbehave(Weft orders, Weft billing, String urlWithTls) {
        overwhelm(billing.subscribe("invoices"), orders, "invoices");
        overwhelm(billing.subscribe("letters", Subscribe.group("mail")), billing, "letters");

        Subscribe small = Subscribe.defaults().buffer(4, 64 * 1024);
        start(billing.subscribe("ticks", small.overflow(Overflow.DROP_OLDEST)).concatMap(_ -> Mono.never(), 0));
        start(every(Duration.ofSeconds(1))
                .concatMap(_ -> Flux.merge(
                        billing.subscribe("ticks", small.overflow(Overflow.FAIL))
                                .concatMap(_ -> Mono.never(), 0)
                                .onErrorComplete(),
                        billing.subscribe("secrets").onErrorComplete(),
                        orders.request("nobody", new byte[8]).onErrorComplete())));
        try (Weft _ = Weft.connect(urlWithTls)) {
            throw new IllegalStateException("A client without TLS got in");
        } catch (WeftException refused) {
            System.err.println(refused.getMessage());
        }
    }

    /** One consumer stops for good, and purges of its own stream outrun the other. */
    private static void consumeBadly(Streams orders, Streams billing) {
        orders.add(StreamSpec.of("audit", "audit").withSync(false)).block();
        orders.add(StreamSpec.of("ledger", "ledger").withSync(false)).block();
        for (String subject : List.of("audit", "ledger")) {
            start(every(Duration.ofMillis(200))
                    .concatMap(_ -> orders.publish(subject, new byte[8]).onErrorComplete(), 0));
        }
        start(billing.consume("ledger", Consume.named("stopped")).take(1));
        Consume slow = Consume.named("slow").read(Read.fromStart().onGap(_ -> {}));
        start(billing.consume("audit", slow)
                .concatMap(
                        delivery -> Mono.delay(Duration.ofSeconds(1))
                                .then(billing.purge("audit"))
                                .then(delivery.ack()),
                        0));
    }

    /** Its one consumer is paused. */
    private static void fillBucket(Streams streams) {
        StreamSpec carts = BucketSpec.of("carts").stream().withMaxMessages(10);
        streams.add(carts).block();
        streams.declareConsumer(carts.name(), Consume.named("resting"))
                .then(streams.pauseConsumer(carts.name(), "resting"))
                .block();
        Flux.range(0, 9)
                .concatMap(key -> streams.publish("$KV.carts." + key, new byte[8]))
                .blockLast();
    }

    private static void overwhelm(Messages slow, Weft publisher, String subject) {
        start(slow.doOnNext(_ -> LockSupport.parkNanos(PACE.toNanos())));
        slow.active().block();
        start(publisher.publish(subject, Flux.just(new byte[1000]).repeat()));
    }

    private static Flux<Long> every(Duration interval) {
        return Flux.interval(interval).onBackpressureDrop();
    }

    private static void start(Publisher<?> work) {
        Flux.from(work).subscribe(_ -> {}, error -> System.err.println(error.getMessage()));
    }

    private static Weft connect(String name, String url, InetSocketAddress address) throws IOException {
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        HttpServer server = HttpServer.create(address, 0);
        server.createContext("/actuator/prometheus", exchange -> {
            try (exchange) {
                byte[] text = registry.scrape().getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
                exchange.sendResponseHeaders(200, text.length);
                exchange.getResponseBody().write(text);
            }
        });
        server.start();
        return Weft.connect(WeftOptions.defaults().withName(name).withUrls(url).withMetrics(registry));
    }
}
