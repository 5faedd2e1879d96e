package dev.weft.cli.demo;

import dev.weft.cli.CommandException;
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
    private final Child publisher;
    private final Child subscriber;
    private final String prefix;

    /** A service's count of its stream, at a time on its own clock. */
    private record Count(long atNs, long messages, long outOfPlace) {
        static Count of(Child service) throws InterruptedException {
            long[] numbers = service.ask("count");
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
    Scenes(Screen screen, Child publisher, Child subscriber, String prefix) {
        this.screen = screen;
        this.publisher = publisher;
        this.subscriber = subscriber;
        this.prefix = prefix;
    }

    void stream(int ticks) throws InterruptedException {
        screen.note("  A stream of " + SMALL_BYTES + "-byte messages, as fast as they go:");
        subscriber.ask("receive " + prefix + ".stream");
        publisher.ask("send " + prefix + ".stream " + SMALL_BYTES);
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
        subscriber.ask("echo " + prefix + ".ping");
        publisher.ask("ping " + prefix + ".ping " + SMALL_BYTES);
        long firstNs = publisher.ask("round-trips")[0];
        long lastNs = firstNs;
        for (int i = 0; i < ticks; i++) {
            Thread.sleep(TICK);
            long[] trips = publisher.ask("round-trips");
            screen.roundTrips((trips[0] - firstNs) / 1e9, trips[1] * 1e9 / (trips[0] - lastNs), trips[2], trips[3]);
            lastNs = trips[0];
        }
        publisher.ask("stop");
    }

    void slowSubscriber(int slowTicks) throws InterruptedException {
        subscriber.ask("receive " + prefix + ".slow");
        publisher.ask("send " + prefix + ".slow " + LARGE_BYTES);
        Count first = Count.of(subscriber);
        screen.note("  An endless publisher of 1 KiB messages, and a subscriber that keeps up:");
        bothRates(first, 1, false);
        subscriber.ask("pace " + TimeUnit.SECONDS.toNanos(1) / SLOW_PER_SECOND);
        screen.note(Screen.format("  Now it takes only %,d a second. Nobody tells the publisher:", SLOW_PER_SECOND));
        bothRates(first, slowTicks, true);
        subscriber.ask("pace 0");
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
        publisher.ask("stop");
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
