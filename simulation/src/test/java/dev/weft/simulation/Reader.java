package dev.weft.simulation;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

/** A subscriber at a set pace, which notes every breach of the delivery promise that it can see. */
final class Reader extends BaseSubscriber<Message> {
    final World.Process client;
    final String pattern;
    final List<String> breaches = new ArrayList<>();
    double messagesPerSecond;
    /** It asks for no more while this many messages are asked for and have not come. */
    long maxDemand = Long.MAX_VALUE;

    long received;
    int gaps;
    boolean active;
    Throwable failure;
    Runnable onActive = () -> {};

    /** Is asked at each gap. */
    BooleanSupplier isGapExplained = () -> true;

    /** By source: the number after the last one received, and the first number that must not be skipped. */
    private final Map<Integer, Integer> next = new HashMap<>();

    private final Map<Integer, Integer> owedFrom = new HashMap<>();
    private final Set<Integer> heardSinceGap = new HashSet<>();
    private final Set<String> subjectsSeen = new HashSet<>();
    private final World world;
    private double demandDue;
    private long demanded;

    Reader(World world, World.Process client, String pattern, double messagesPerSecond, boolean outlivesGaps) {
        this.world = world;
        this.client = client;
        this.pattern = pattern;
        this.messagesPerSecond = messagesPerSecond;
        Subscribe options = Subscribe.defaults();
        Messages messages = client.weft.subscribe(pattern, outlivesGaps ? options.onGap(this::onGap) : options);
        messages.subscribe(this);
        messages.active().onErrorComplete().subscribe(null, null, () -> {
            active = true;
            onActive.run();
        });
        world.actors.add(this::demand);
    }

    /** Subscribes, and waits until the subscription is active. */
    static Reader active(World world, World.Process client, String pattern, double messagesPerSecond) {
        var reader = new Reader(world, client, pattern, messagesPerSecond, false);
        world.runUntil("the subscription is active", () -> reader.active);
        return reader;
    }

    /** Likewise, for one that is quick, and counts its gaps. */
    static Reader tolerant(World world, World.Process client, String pattern) {
        var reader = new Reader(world, client, pattern, 1e9, true);
        world.runUntil("the subscription is active", () -> reader.active);
        return reader;
    }

    /** Written apart from the product's matching, to check it. */
    static boolean matches(String pattern, String subject) {
        return subject.matches(pattern.replace(".", "\\.").replace("*", "[^.]+").replace(">", ".+"));
    }

    /** From here on, all that the source emits is promised to this reader. */
    void expect(Source source) {
        owedFrom.put(source.id, source.emitted);
    }

    /** Whether all that was promised has come, or a gap was reported in its place. */
    boolean hasAllOf(Source source) {
        return firstOwed(source.id) >= source.emitted;
    }

    boolean hasHeardFrom(Source source) {
        return next.containsKey(source.id);
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {}

    @Override
    protected void hookOnNext(Message message) {
        byte[] payload = message.payload();
        int id = Source.idOf(payload);
        int number = Source.numberOf(payload);
        received++;
        if (subjectsSeen.add(message.subject()) && !matches(pattern, message.subject())) {
            breaches.add(message + " does not match " + pattern);
        }
        if (!Source.isIntact(payload)) {
            breaches.add("message " + number + " of source " + id + " is damaged");
        }
        if (number < next.getOrDefault(id, 0)) {
            breaches.add("message " + number + " of source " + id + " is repeated or out of order");
        }
        if (number > firstOwed(id)) {
            breaches.add("source " + id + " silently skipped from " + firstOwed(id) + " to " + number);
        }
        next.put(id, number + 1);
        owedFrom.putIfAbsent(id, number);
        heardSinceGap.add(id);
    }

    @Override
    protected void hookOnError(Throwable error) {
        failure = error;
        if (error instanceof WeftException weft && weft.reason() == Reason.GAP && !isGapExplained.getAsBoolean()) {
            breaches.add("no fault explains the gap: " + error.getMessage());
        }
    }

    private int firstOwed(int id) {
        if (gaps > 0 && !heardSinceGap.contains(id)) {
            return Integer.MAX_VALUE;
        }
        return Math.max(next.getOrDefault(id, 0), owedFrom.getOrDefault(id, Integer.MAX_VALUE));
    }

    private void onGap(Throwable gap) {
        gaps++;
        if (!isGapExplained.getAsBoolean()) {
            breaches.add("no fault explains the gap: " + gap.getMessage());
        }
        heardSinceGap.clear();
    }

    private void demand() {
        demandDue += messagesPerSecond * world.step.toNanos() / 1e9;
        if (client.alive && demandDue >= 1) {
            if (demanded - received < maxDemand) {
                demanded += (long) demandDue;
                request((long) demandDue);
            }
            demandDue %= 1;
        }
    }
}
