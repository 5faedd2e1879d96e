package dev.weft.harness.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import dev.weft.harness.process.WorkerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A process of the benchmark: the far end of a {@link WorkerProcess}.
 */
public final class Worker {
    /** How long its starter waits for an answer that is about due. */
    static final Duration GRACE = Duration.ofSeconds(30);

    private static final Duration MEETING_LIMIT = Duration.ofSeconds(15);
    private static final Duration GREETING_INTERVAL = Duration.ofMillis(100);

    /** What a process can be told to do. Numbers follow; times are in nanoseconds. */
    enum Order {
        /** Echo requests from now on. */
        ECHO,
        /** One or zero: whether to {@linkplain Bus#keepOnSparsePath keep requests on the sparse path}. */
        DETOUR,
        /** Ask until the echo answers, which also shows that its subscriptions have spread. */
        GREET,
        /** Size and subscribers: answer when ready for a stream, and again with its {@link Tally}. */
        LISTEN,
        /** Size, lead-in, duration and subscribers: answer with the number sent. */
        STREAM,
        /** Size, lead-in and duration. */
        PING,
        /** Size, lead-in, duration and requests a second. */
        PACE,
        /** {@link Traffic}: answer when ready for it. */
        CONSUME,
        /** Lead-in, duration and {@link Traffic}: answer with the number sent. */
        PRODUCE,
        /** Answer with the {@link Tally} of that traffic, once all of it has come. */
        TALLY;

        /** The line that gives it. */
        String with(long... numbers) {
            return Arrays.stream(numbers).mapToObj(number -> " " + number).collect(Collectors.joining("", name(), ""));
        }
    }

    private final Map<Integer, List<Sink>> subscribers = new HashMap<>();
    private final Map<Integer, Content> contents = new HashMap<>();
    private final Sink replies = new Sink(this::fail);
    private final Map<Traffic, MessageSet> messageSets = new HashMap<>();
    private final Consumers consumers;
    private final String prefix;
    private Bus.@Nullable Requester requester;
    private Runnable endDetour = () -> {};
    private volatile boolean greeting;
    private volatile boolean closing;
    private volatile String refusal = "no reply";

    private Worker(String prefix) {
        this.prefix = prefix;
        this.consumers = new Consumers(prefix, this::fail);
    }

    /**
     * Runs the process to its end.
     *
     * @param args a prefix for subjects, and the settings of its {@link Side}
     */
    public static void run(Bus.Connector connector, String[] args) {
        var worker = new Worker(args[0]);
        try {
            Bus bus = connector.connect(List.of(args).subList(1, args.length), worker::fail);
            var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                String[] words = line.split(" ", -1);
                long[] numbers =
                        Arrays.stream(words).skip(1).mapToLong(Long::parseLong).toArray();
                worker.obey(bus, Order.valueOf(words[0]), numbers);
            }
            worker.closing = true;
            bus.close();
        } catch (IOException | InterruptedException | RuntimeException e) {
            worker.greeting = false;
            worker.fail(e);
        }
        System.exit(0);
    }

    private void obey(Bus bus, Order order, long[] numbers) throws InterruptedException {
        switch (order) {
            case ECHO -> {
                bus.echo(prefix + ".echo");
                answer("");
            }
            case DETOUR -> {
                endDetour.run();
                endDetour = numbers[0] == 0 ? () -> {} : bus.keepOnSparsePath(prefix + ".echo");
                answer("");
            }
            case CONSUME -> {
                Traffic traffic = Traffic.parse(numbers, 0);
                consumers.expect((ServiceBus) bus, traffic, messages(traffic));
                answer("");
            }
            case PRODUCE -> {
                Traffic traffic = Traffic.parse(numbers, 2);
                var producers = new Producers((ServiceBus) bus, traffic, messages(traffic), this::fail);
                answer(Long.toString(producers.run(numbers[0], numbers[1])));
            }
            case TALLY -> tell(consumers.awaitTally());
            case GREET -> greet(bus);
            case LISTEN -> listen(bus, (int) numbers[0], (int) numbers[1]);
            case STREAM -> {
                var stream = new NumberedStream(content(numbers[0]), numbers[1], numbers[2], System::nanoTime);
                bus.stream(prefix + ".to" + numbers[3], (int) numbers[3], stream);
                answer(Long.toString(stream.count()));
            }
            case PING -> {
                Content content = content(numbers[0]);
                var run = new PingPong(sender(bus, content), numbers[1], numbers[2], System::nanoTime, Worker::tell);
                replies.expect(content, run);
                run.start();
            }
            case PACE -> {
                Content content = content(numbers[0]);
                LongConsumer send = sender(bus, content);
                Thread.ofPlatform()
                        .name("bench-pace")
                        .uncaughtExceptionHandler((_, e) -> fail(e))
                        .start(() -> {
                            wakeOnTime();
                            var run =
                                    new Paced((int) numbers[3], numbers[1], numbers[2], System::nanoTime, Worker::tell);
                            replies.expect(content, run);
                            run.run(send, LockSupport::parkNanos);
                        });
            }
        }
    }

    private MessageSet messages(Traffic traffic) {
        return messageSets.computeIfAbsent(traffic, _ -> new MessageSet(prefix, traffic));
    }

    private Content content(long size) {
        return contents.computeIfAbsent((int) size, Content::new);
    }

    private LongConsumer sender(Bus bus, Content content) {
        if (requester == null) {
            requester = bus.requester(prefix + ".echo", replies);
        }
        Bus.Requester present = requester;
        return stamp -> present.request(content, stamp);
    }

    /** It ends on the reply to the latest greeting, so that none is left to come during a run. */
    private void greet(Bus bus) throws InterruptedException {
        Content content = content(Content.MIN_SIZE);
        LongConsumer send = sender(bus, content);
        greeting = true;
        for (long left = MEETING_LIMIT.dividedBy(GREETING_INTERVAL); left > 0; left--) {
            long number = left;
            var welcomed = new CountDownLatch(1);
            replies.expect(content, stamp -> {
                if (stamp == number) {
                    welcomed.countDown();
                }
            });
            send.accept(number);
            if (welcomed.await(GREETING_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                greeting = false;
                answer("");
                return;
            }
        }
        throw new BenchException("The far side did not answer within %d s (%s). Check that the two brokers are peers."
                .formatted(MEETING_LIMIT.toSeconds(), refusal));
    }

    private void listen(Bus bus, int size, int count) {
        List<Sink> sinks = subscribers.computeIfAbsent(count, _ -> {
            List<Sink> added =
                    Stream.generate(() -> new Sink(this::fail)).limit(count).toList();
            bus.subscribe(prefix + ".to" + count, added);
            return added;
        });
        var receiver = new StreamReceiver(count, System::nanoTime, Worker::tell);
        sinks.forEach(sink -> sink.expect(new Content(size), receiver.subscriber()));
        answer("");
    }

    /** Linux lets a sleep run 50 µs over unless the thread asks otherwise, which would be added to every trip. */
    private static void wakeOnTime() {
        try {
            Path thread = Path.of("/proc/thread-self").toRealPath().getFileName();
            Files.writeString(Path.of("/proc", thread.toString(), "timerslack_ns"), "1");
        } catch (IOException e) {
            System.err.println("weft: Paced trips include the system's timer slack (" + e + ").");
        }
    }

    private static void tell(Tally tally) {
        answer(tally.toLine());
    }

    private static void answer(String text) {
        System.out.println(WorkerProcess.ANSWER + text);
    }

    private void fail(Throwable cause) {
        String text = Text.printable(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
        if (greeting) {
            refusal = text;
        } else if (!closing) {
            System.out.println(WorkerProcess.FAILED + text);
            System.exit(1);
        }
    }
}
