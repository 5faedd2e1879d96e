package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Metrics;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code kill -9} of a client frees all that it held within two seconds. */
@Order(3)
class KilledClientTest {
    private static final Duration LIMIT = Duration.ofSeconds(2);

    @RegisterExtension
    final Lab lab = Lab.optimised();

    @Test
    @Extended
    void subscriberThatHoldsPublishersOnBothHostsLetsThemGo() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        segment.startBrokers("--http", Host.HTTP, "--stall-limit", "600s");
        Child bystander = b.receiver(1, "jobs:max", "other:max");
        Set<Path> filesBefore = files(b);
        double subscriptionsBefore = b.metrics().sum("weft_subscriptions");
        Child victim = b.receiver(1, "jobs:stalled");
        Set<Path> victimsFiles = new HashSet<>(files(b));
        victimsFiles.removeAll(filesBefore);
        assertThat(victimsFiles).isNotEmpty();
        List<Child> senders =
                List.of(a.sender(1, "jobs:16000:500", "other:64:100"), b.sender(1, "jobs:16000:500", "other:64:100"));
        List<Long> heldAt =
                senders.stream().map(sender -> sender.awaitStandstill("jobs")).toList();
        assertThat(b.metrics().sum("weft_holds")).isPositive();
        long otherBefore = bystander.count("other");

        victim.kill();

        Wait.patiently("all to be freed").atMost(LIMIT).untilAsserted(() -> {
            assertThat(files(b)).doesNotContainAnyElementsOf(victimsFiles);
            assertThat(senders.get(0).count("jobs")).isGreaterThan(heldAt.get(0));
            assertThat(senders.get(1).count("jobs")).isGreaterThan(heldAt.get(1));
            assertThat(bystander.count("other")).isGreaterThan(otherBefore);
            Metrics metrics = b.metrics();
            assertThat(metrics.sum("weft_clients")).isEqualTo(2);
            assertThat(metrics.sum("weft_subscriptions")).isEqualTo(subscriptionsBefore);
            assertThat(metrics.sum("weft_holds")).isZero();
        });
        senders.forEach(sender -> sender.cue().awaitSuccess());
        for (String subject : List.of("jobs", "other")) {
            long sent =
                    senders.stream().mapToLong(sender -> sender.count(subject)).sum();
            assertThat(bystander.awaitCount(subject, sent)).isEqualTo(sent);
        }
    }

    @Test
    void publisherInTheMiddleOfLargeMessagesLeavesNothingBehind() {
        Host host = lab.segment().host("a");
        host.broker("--http", Host.HTTP).awaitLog("ready");
        Child receiver = host.receiver(1, "large:max", "other:max");
        Child bystander = host.sender(1, "other:64:100");
        Set<Path> filesBefore = files(host);
        Child victim = host.sender(1, "large:8000000:max");
        receiver.awaitCount("large", 5);
        assertThat(files(host)).hasSizeGreaterThan(filesBefore.size());
        long otherBefore = receiver.count("other");

        victim.kill();

        Wait.patiently("all to be freed").atMost(LIMIT).untilAsserted(() -> {
            assertThat(files(host)).isEqualTo(filesBefore);
            assertThat(receiver.count("other")).isGreaterThan(otherBefore);
            Metrics metrics = host.metrics();
            assertThat(metrics.sum("weft_clients")).isEqualTo(2);
            assertThat(metrics.sum("weft_memory_used_bytes"))
                    .as("less than a part of one message")
                    .isLessThan(1_000_000);
        });
        long sent = bystander.cue().awaitSuccess().count("other");
        assertThat(receiver.awaitCount("other", sent)).isEqualTo(sent);
    }

    private static Set<Path> files(Host host) {
        return host.run("find", host.directory().toString(), "-ignore_readdir_race")
                .lines()
                .map(Path::of)
                .collect(Collectors.toSet());
    }
}
