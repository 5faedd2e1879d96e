package dev.weft.cli.demo;

import dev.weft.cli.CommandException;
import dev.weft.harness.process.WorkerProcess;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What the demo shows between a publisher and a subscriber. Every figure is measured by the two as it is shown. */
final class Scenes {
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration DRAIN_DEADLINE = Duration.ofSeconds(10);
    private static final int SMALL_BYTES = 64;
    /** Large enough for the buffers on the way to hold only a second or so of the slow subscriber's work. */
    private static final int LARGE_BYTES = 1024;

    private static final int SLOW_PER_SECOND = 2_000;

    private final Screen screen;
    private final WorkerProcess publisher;
    private final WorkerProcess subscriber;
    private final String prefix;

    /** A service's count of its stream, at a time on its own clock. */
    private record Count(long atNs, long messages, long outOfPlace) {
        static Count of(WorkerProcess service) throws InterruptedException {
            long[] numbers = Service.ask(service, "count");
            return new Count(numbers[0], numbers[1], numbers[2]);
        }

        double secondsSince(Count earlier) {
            return (atNs - earlier.atNs) / 1e9;
        }

        double rateSince(Count earlier) {
            return (messages - earlier.messages) / secondsSince(earlier);
        }
    }

    /** The prefix keeps the subjects of one pair apart from those of another. */
    Scenes(Screen screen, WorkerProcess publisher, WorkerProcess subscriber, String prefix) {
        this.screen = screen;
        this.publisher = publisher;
        this.subscriber = subscriber;
        this.prefix = prefix;
    }

    void stream(int ticks) throws InterruptedException {
        screen.note("  A stream of " + SMALL_BYTES + "-byte messages, as fast as they go:");
        Service.ask(subscriber, "receive " + prefix + ".stream");
        Service.ask(publisher, "send " + prefix + ".stream " + SMALL_BYTES);
        Count first = Count.of(subscriber);
        Count last = first;
        for (int i = 0; i < ticks; i++) {
            Thread.sleep(TICK);
            Count now = Count.of(subscriber);
            screen.stream(now.secondsSince(first), now.rateSince(last), SMALL_BYTES, now.messages());
            last = now;
        }
        stopAndCheck();
    }

    void roundTrips(int ticks) throws InterruptedException {
        screen.note("  One message at a time, there and back:");
        Service.ask(subscriber, "echo " + prefix + ".ping");
        Service.ask(publisher, "ping " + prefix + ".ping " + SMALL_BYTES);
        long firstNs = Service.ask(publisher, "round-trips")[0];
        long lastNs = firstNs;
        for (int i = 0; i < ticks; i++) {
            Thread.sleep(TICK);
            long[] trips = Service.ask(publisher, "round-trips");
            screen.roundTrips((trips[0] - firstNs) / 1e9, trips[1] * 1e9 / (trips[0] - lastNs), trips[2], trips[3]);
            lastNs = trips[0];
        }
        Service.ask(publisher, "stop");
    }

    void slowSubscriber(int slowTicks) throws InterruptedException {
        Service.ask(subscriber, "receive " + prefix + ".slow");
        Service.ask(publisher, "send " + prefix + ".slow " + LARGE_BYTES);
        Count first = Count.of(subscriber);
        screen.note("  An endless publisher of 1 KiB messages, and a subscriber that keeps up:");
        bothRates(first, 1, false);
        Service.ask(subscriber, "pace " + TimeUnit.SECONDS.toNanos(1) / SLOW_PER_SECOND);
        screen.note(Screen.format("  Now it takes only %,d a second. Nobody tells the publisher:", SLOW_PER_SECOND));
        bothRates(first, slowTicks, true);
        Service.ask(subscriber, "pace 0");
        screen.note("  And it recovers:");
        bothRates(first, 1, false);
        stopAndCheck();
    }

    private void bothRates(Count first, int ticks, boolean slow) throws InterruptedException {
        Count received = Count.of(subscriber);
        Count sent = Count.of(publisher);
        for (int i = 0; i < ticks; i++) {
            Thread.sleep(TICK);
            Count nowReceived = Count.of(subscriber);
            Count nowSent = Count.of(publisher);
            screen.bothRates(
                    nowReceived.secondsSince(first),
                    nowSent.rateSince(sent),
                    nowReceived.rateSince(received),
                    nowSent.messages() - nowReceived.messages(),
                    slow);
            received = nowReceived;
            sent = nowSent;
        }
    }

    private void stopAndCheck() throws InterruptedException {
        Service.ask(publisher, "stop");
        long sent = Count.of(publisher).messages();
        long deadlineNs = System.nanoTime() + DRAIN_DEADLINE.toNanos();
        Count received = Count.of(subscriber);
        while (received.messages() < sent && System.nanoTime() - deadlineNs < 0) {
            Thread.sleep(20);
            received = Count.of(subscriber);
        }
        String tally = Screen.format("Sent %,d and received %,d", sent, received.messages());
        if (received.messages() != sent || received.outOfPlace() > 0) {
            throw CommandException.failure(tally + ", of which " + received.outOfPlace()
                    + " were out of order. This must never happen: please report it.");
        }
        screen.success(tally + ", all in order: nothing was lost.");
    }
}
