package dev.weft.benchmarks.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.harness.process.WorkerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A process with a publisher and a subscriber, each on a connection of its own. For each line of input it publishes one
 * round, checks every subscription's count, and prints the nanoseconds from the first publish to the last arrival.
 */
public final class ScaleWorker {
    static final int PAYLOAD_LENGTH = 64;

    private static final int PUBLISHES_AT_ONCE = 256;
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long CHECK_INTERVAL_NS = 100_000;

    private final Shape shape;
    private final List<String> subjects;
    private final List<Counter> counters = new ArrayList<>();
    private final LongAdder arrived = new LongAdder();
    private long published;

    private final class Counter extends BaseSubscriber<Message> {
        long count;

        @Override
        protected void hookOnNext(Message message) {
            count++;
            arrived.increment();
        }

        @Override
        protected void hookOnError(Throwable error) {
            fail(error);
        }
    }

    /** Many subjects come in a shuffled order, so that no message follows one for the same subscription but by chance. */
    private ScaleWorker(Shape shape, int many) {
        this.shape = shape;
        int messages = many * Shape.SUBJECTS_EACH;
        var order = new ArrayList<>(IntStream.range(0, messages).boxed().toList());
        Collections.shuffle(order, new Random(1));
        subjects = switch (shape) {
            case ONE, IDLE -> List.copyOf(Collections.nCopies(messages, subject(0, 0)));
            case MANY -> order.stream().map(n -> subject(n % many, n / many)).toList();
            case FUNNEL -> order.stream().map(n -> subject(0, n)).toList();
        };
    }

    /** Takes the broker's URL, the shape, and the number that "many" stands for. */
    public static void main(String[] args) throws IOException {
        Shape shape = Shape.valueOf(args[1]);
        int many = Integer.parseInt(args[2]);
        var worker = new ScaleWorker(shape, many);
        try (Weft publisher = Weft.connect(args[0]);
                Weft subscriber = Weft.connect(args[0]);
                var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            worker.subscribe(subscriber, shape.subscriptions(many));
            while (orders.readLine() != null) {
                System.out.println(WorkerProcess.ANSWER + worker.round(publisher));
            }
        }
    }

    private void subscribe(Weft weft, int count) {
        var active = new ArrayList<Mono<Void>>();
        for (int i = 0; i < count; i++) {
            Messages messages = weft.subscribe(prefix(i) + "*");
            counters.add(messages.subscribeWith(new Counter()));
            active.add(messages.active());
        }
        Flux.merge(Flux.fromIterable(active)).blockLast(PATIENCE);
    }

    private long round(Weft weft) {
        var openPublishes = new Semaphore(PUBLISHES_AT_ONCE);
        Runnable onPublished = openPublishes::release;
        var payload = new byte[PAYLOAD_LENGTH];
        long startNs = System.nanoTime();
        for (String subject : subjects) {
            openPublishes.acquireUninterruptibly();
            weft.publish(subject, payload).subscribe(null, ScaleWorker::fail, onPublished);
        }
        published += subjects.size();
        while (arrived.sum() < published && System.nanoTime() - startNs < PATIENCE.toNanos()) {
            LockSupport.parkNanos(CHECK_INTERVAL_NS);
        }
        long elapsedNs = System.nanoTime() - startNs;
        int busy = shape == Shape.MANY ? counters.size() : 1;
        for (int i = 0; i < counters.size(); i++) {
            long due = i < busy ? published / busy : 0;
            if (counters.get(i).count != due) {
                throw new IllegalStateException(
                        "Subscription " + i + " got " + counters.get(i).count + " messages instead of " + due + ".");
            }
        }
        return elapsedNs;
    }

    private static void fail(Throwable error) {
        System.err.println("A subscription or a publish failed: " + error);
        Runtime.getRuntime().halt(1);
    }

    /** All have the same length. */
    private static String subject(int subscription, int number) {
        return prefix(subscription) + (1_000_000 + number);
    }

    private static String prefix(int subscription) {
        return "scale." + (1_000_000 + subscription) + ".";
    }
}
