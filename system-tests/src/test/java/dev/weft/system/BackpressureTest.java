package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Metrics;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A subscriber's demand reaches publishers on the other host, and memory stays bounded meanwhile. */
@Order(2)
class BackpressureTest {
    private static final int MIB = 1 << 20;
    private static final Duration WINDOW = Duration.ofSeconds(4);
    private static final int MAX_WINDOWS = 30;
    private static final int FLAT_WINDOWS = 3;
    private static final long FLAT_BYTES = 2L * MIB;

    @RegisterExtension
    final Lab lab = new Lab();

    private Segment segment;
    private Host a;
    private Host b;

    @BeforeEach
    void makeHosts() {
        segment = lab.segment();
        a = segment.host("a");
        b = segment.host("b");
    }

    @Test
    void slowSubscriberPacesAnEndlessPublisherAndNoOtherSubject() {
        List<Child> processes = new ArrayList<>(segment.startBrokers());
        Child receiver = b.receiver(1, "slow:100", "other:max");
        Child sender = a.sender(1, "slow:64:max", "other:64:1000");
        processes.addAll(List.of(receiver, sender));
        receiver.awaitCount("slow", 600); // Six seconds, for the buffers on the way to fill.

        Map<String, Long> first = sender.counts();
        List<List<Long>> memory = new ArrayList<>(List.of(memoryOf(processes)));
        // A young JVM grows while it compiles and first touches its heap. That has to stop.
        while (!isFlat(memory)) {
            assertThat(memory)
                    .as("private bytes of %s, which keep growing", processes)
                    .hasSizeLessThan(MAX_WINDOWS);
            Map<String, Long> before = receiver.counts();
            Wait.elapse(WINDOW);
            assertThat(rate("other", before, receiver.counts()))
                    .as("the other subject, offered at 1000 a second")
                    .isGreaterThan(500);
            memory.add(memoryOf(processes));
        }

        assertThat(rate("slow", first, sender.counts()))
                .as("the publisher's rate")
                .isCloseTo(100, withinPercentage(15));
        receiver.cue();
        sender.cue().awaitSuccess();
        for (String subject : List.of("slow", "other")) {
            assertThat(receiver.awaitCount(subject, sender.count(subject))).isEqualTo(sender.count(subject));
        }
    }

    @Test
    @Extended
    void fiftyPublishersAgainstAStalledSubscriberStayWithinTheBudget() {
        int budget = 16 * MIB;
        // The small heap holds the brokers to their word: one that queued outside its accounts would die.
        List<Child> brokers = Stream.of(a, b)
                .map(host -> host.with("WEFT_JAVA_OPTS", "-Xms32m -Xmx96m -XX:+ExitOnOutOfMemoryError")
                        .broker(
                                "--interface",
                                Segment.INTERFACE,
                                "--insecure",
                                "--http",
                                Host.HTTP,
                                "--memory-budget",
                                "16MiB",
                                "--max-message",
                                "1MiB",
                                "--stall-limit",
                                "600s"))
                .toList();
        brokers.forEach(broker -> broker.awaitLog("ready"));
        b.awaitPeers(List.of(a));
        Child receiver = b.receiver(1, "jobs:stalled");
        List<Child> senders = List.of(a.sender(25, "jobs:4096:max"), b.sender(25, "jobs:4096:max"));

        for (Child sender : senders) {
            assertWithinBudget(budget);
            sender.awaitStandstill("jobs");
        }

        assertWithinBudget(budget);
        assertThat(a.metrics().sum("weft_clients") + b.metrics().sum("weft_clients"))
                .isEqualTo(51);
        assertThat(b.metrics().sum("weft_holds")).isPositive();
        assertThat(b.metrics().sum("weft_memory_used_bytes")).isPositive();
        senders.forEach(Child::cue);
        receiver.cue();
        long sent = senders.stream()
                .mapToLong(sender -> sender.awaitSuccess().count("jobs"))
                .sum();
        assertThat(receiver.awaitCount("jobs", sent)).isEqualTo(sent);
        assertThat(brokers).allMatch(Child::isAlive);
    }

    private void assertWithinBudget(int budget) {
        for (Host host : List.of(a, b)) {
            Metrics metrics = host.metrics();
            assertThat(metrics.sum("weft_memory_budget_bytes")).isEqualTo(budget);
            assertThat(metrics.sum("weft_memory_used_bytes"))
                    .as("used on %s", host.name())
                    .isLessThanOrEqualTo(budget);
        }
    }

    private static List<Long> memoryOf(List<Child> processes) {
        return processes.stream().map(Child::privateBytes).toList();
    }

    /** Whether no process has grown over the last few windows. */
    private static boolean isFlat(List<List<Long>> memory) {
        if (memory.size() <= FLAT_WINDOWS) {
            return false;
        }
        List<Long> then = memory.get(memory.size() - 1 - FLAT_WINDOWS);
        List<Long> now = memory.getLast();
        return IntStream.range(0, now.size()).allMatch(i -> now.get(i) - then.get(i) < FLAT_BYTES);
    }

    private static double rate(String subject, Map<String, Long> from, Map<String, Long> to) {
        return 1e9 * (to.get(subject) - from.get(subject)) / (to.get("nanos") - from.get("nanos"));
    }
}
