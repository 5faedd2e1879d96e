package dev.weft.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.harness.process.WorkerProcess;
import dev.weft.server.Logging;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import reactor.core.publisher.Flux;

/**
 * A service of the demo: an ordinary client in a process of its own. It takes orders on standard input, answers each with
 * a line of numbers, and ends when its input does.
 */
final class Service {
    /** A slow subscriber makes up for oversleeping, but not for having had nothing to do. */
    private static final long MAX_CATCH_UP_NS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Weft weft;
    private final Recorder roundTrips = new Recorder(2);
    private Numbered stream = new Numbered();
    private CompletableFuture<?> sending = CompletableFuture.completedFuture(null);
    private volatile boolean running;
    private volatile long nanosPerMessage;
    private volatile long pingSentNs;
    private long dueNs = System.nanoTime();

    private Service(Weft weft) {
        this.weft = weft;
    }

    static void main(String[] arguments) {
        Logging.initialise();
        var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        // A lost broker ends the demo, which would otherwise wait for it.
        try (Weft weft =
                Weft.connect(WeftOptions.defaults().withUrls(arguments[0]).withReconnectLimit(Duration.ZERO))) {
            var service = new Service(weft);
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                System.out.println(Arrays.stream(service.obey(order.split(" ", -1)))
                        .mapToObj(Long::toString)
                        .collect(joining(" ", WorkerProcess.ANSWER, "")));
            }
            service.running = false;
        } catch (IOException | RuntimeException e) {
            fail(e);
        }
    }

    /** Gives such a process an order, and returns the numbers in its answer. */
    static long[] ask(WorkerProcess service, String order) {
        return Arrays.stream(service.order(order).await(Stage.PATIENCE).split(" "))
                .filter(word -> !word.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray();
    }

    private long[] obey(String[] order) {
        switch (order[0]) {
            case "peers" -> {
                return new long[] {weft.peers().blockOptional().orElseThrow().size()};
            }
            case "count" -> {
                return new long[] {System.nanoTime(), stream.count(), stream.outOfPlace()};
            }
            case "round-trips" -> {
                Histogram times = roundTrips.getIntervalHistogram();
                return new long[] {
                    System.nanoTime(),
                    times.getTotalCount(),
                    times.getValueAtPercentile(50),
                    times.getValueAtPercentile(99)
                };
            }
            case "send" -> send(order[1], Integer.parseInt(order[2]));
            case "receive" -> receive(order[1]);
            case "pace" -> nanosPerMessage = Long.parseLong(order[1]);
            case "echo" -> echo(order[1]);
            case "ping" -> ping(order[1], Integer.parseInt(order[2]));
            case "stop" -> {
                running = false;
                sending.join();
                weft.flush().block();
            }
            default -> throw new IllegalArgumentException("Unknown order " + order[0]);
        }
        return new long[0];
    }

    /** An endless source, which only the subscriber's demand holds back. */
    private void send(String subject, int size) {
        var sent = new Numbered();
        stream = sent;
        running = true;
        Flux<byte[]> messages = Flux.generate(sink -> {
            if (running) {
                sink.next(sent.next(size));
            } else {
                sink.complete();
            }
        });
        sending = weft.publish(subject, messages).doOnError(Service::fail).toFuture();
    }

    private void receive(String subject) {
        var received = new Numbered();
        stream = received;
        subscribe(subject, message -> {
            received.check(message.payload());
            dawdle();
        });
    }

    private void dawdle() {
        long intervalNs = nanosPerMessage;
        if (intervalNs > 0) {
            long nowNs = System.nanoTime();
            dueNs = (nowNs - dueNs > MAX_CATCH_UP_NS ? nowNs : dueNs) + intervalNs;
            LockSupport.parkNanos(dueNs - nowNs);
        }
    }

    private void echo(String subject) {
        String back = subject + ".back";
        subscribe(subject, message -> publish(back, message.payload()));
    }

    /** Keeps one message on its way, and times each return on this process's own clock. */
    private void ping(String subject, int size) {
        running = true;
        subscribe(subject + ".back", message -> {
            long nowNs = System.nanoTime();
            if (running) {
                roundTrips.recordValue(nowNs - pingSentNs);
                pingSentNs = nowNs;
                publish(subject, message.payload());
            }
        });
        pingSentNs = System.nanoTime();
        publish(subject, new byte[size]);
    }

    private void publish(String subject, byte[] payload) {
        weft.publish(subject, payload).subscribe(null, Service::fail);
    }

    private void subscribe(String subject, Consumer<Message> handler) {
        Messages messages = weft.subscribe(subject);
        messages.subscribe(handler, Service::fail);
        messages.active().block();
    }

    private static void fail(Throwable error) {
        System.err.println(error.getMessage());
        System.exit(1);
    }
}
