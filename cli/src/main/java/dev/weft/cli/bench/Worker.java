package dev.weft.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A process of the benchmark. It takes orders on standard input and answers on standard output, a line each, and ends
 * when its input does, so that it cannot outlive whoever started it.
 */
public final class Worker {
    static final String READY = "ready";
    static final String FAILED = "failed ";
    private static final Duration MEETING_LIMIT = Duration.ofSeconds(15);
    private static final Duration GREETING_INTERVAL = Duration.ofMillis(100);

    /** What the process does. */
    enum Role {
        /** Sends pings and streams. */
        NEAR,
        /** Echoes pings and receives streams. */
        FAR,
        /** Holds connections that have a subscription and no traffic. */
        IDLE
    }

    /** What the near process can be told to do. Times follow, in nanoseconds. */
    enum Order {
        /** Takes the lead-in, the duration and the pause before each ping. */
        PING,
        /** Takes the lead-in and the duration. */
        STREAM
    }

    private final List<Bus> buses = new ArrayList<>();
    private final Bus.Connector connector;
    private final String url;
    private final String prefix;
    private volatile @Nullable Pinger pinger;
    private volatile boolean closing;

    private Worker(Bus.Connector connector, String url, String prefix) {
        this.connector = connector;
        this.url = url;
        this.prefix = prefix;
    }

    /**
     * Runs the process to its end.
     *
     * @param args the role, the URL, a prefix for subjects, and the payload size or the number of idle connections
     */
    public static void run(Bus.Connector connector, String[] args) {
        var worker = new Worker(connector, args[1], args[2]);
        try {
            worker.serve(Role.valueOf(args[0]), Integer.parseInt(args[3]));
        } catch (IOException | InterruptedException | RuntimeException e) {
            worker.fail(e);
        }
    }

    private void serve(Role role, int amount) throws IOException, InterruptedException {
        switch (role) {
            case NEAR -> meetFarSide(connect());
            case FAR -> answerNearSide(connect(), amount);
            case IDLE -> {
                for (int i = 0; i < amount; i++) {
                    connect().subscribe(prefix + ".idle." + i, _ -> {});
                }
            }
        }
        System.out.println(READY);
        var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = orders.readLine(); line != null; line = orders.readLine()) {
            obey(line.split(" ", -1), buses.getFirst(), amount);
        }
        closing = true;
        buses.forEach(Bus::close);
    }

    private Bus connect() {
        buses.add(connector.connect(url, this::fail));
        return buses.getLast();
    }

    private void answerNearSide(Bus bus, int size) {
        String pong = prefix + ".pong";
        bus.subscribe(prefix + ".ping", payload -> bus.send(pong, payload));
        Consumer<OneWay> onEnd = run -> answer(run.total(), run.timed(), run.elapsedNs());
        var receiver = new StreamReceiver(size, System::nanoTime, onEnd);
        bus.subscribe(prefix + ".stream", payload -> {
            try {
                receiver.accept(payload);
            } catch (BenchException e) {
                fail(e);
            }
        });
        bus.subscribe(prefix + ".hello", payload -> bus.send(prefix + ".welcome", payload));
    }

    /** Each side subscribes to its greeting last, so an answered greeting shows that all subscriptions have spread. */
    private void meetFarSide(Bus bus) throws InterruptedException {
        var welcomed = new CountDownLatch(1);
        bus.subscribe(prefix + ".pong", _ -> Objects.requireNonNull(pinger).onPong());
        bus.subscribe(prefix + ".welcome", _ -> welcomed.countDown());
        for (long left = MEETING_LIMIT.dividedBy(GREETING_INTERVAL); left > 0; left--) {
            bus.send(prefix + ".hello", new byte[0]);
            if (welcomed.await(GREETING_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        }
        throw new BenchException("The far side did not answer within %d s. Check that the two brokers are peers."
                .formatted(MEETING_LIMIT.toSeconds()));
    }

    private void obey(String[] words, Bus bus, int size) {
        switch (Order.valueOf(words[0])) {
            case PING -> {
                String subject = prefix + ".ping";
                byte[] payload = new byte[size];
                var next = new Pinger(
                        () -> bus.send(subject, payload),
                        time(words[1]),
                        time(words[2]),
                        time(words[3]),
                        System::nanoTime,
                        run -> answer(run.total(), run.timed(), run.p50Ns(), run.p99Ns(), run.p999Ns()));
                pinger = next;
                next.ping();
            }
            case STREAM -> {
                var stream = new NumberedStream(size, time(words[1]), time(words[2]), System::nanoTime);
                bus.stream(prefix + ".stream", stream);
                answer(stream.count());
            }
        }
    }

    private static Duration time(String nanos) {
        return Duration.ofNanos(Long.parseLong(nanos));
    }

    private static void answer(long... figures) {
        System.out.println(Arrays.stream(figures).mapToObj(Long::toString).collect(Collectors.joining(" ")));
    }

    private void fail(Throwable cause) {
        if (!closing) {
            System.out.println(
                    FAILED + Text.printable(Objects.requireNonNullElse(cause.getMessage(), cause.toString())));
            System.exit(1);
        }
    }
}
