package dev.weft.nats;

import static dev.weft.nats.RawClient.CLOSED;
import static dev.weft.nats.RawClient.publish;
import static dev.weft.nats.Site.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Permission;
import dev.weft.fabric.tck.Await;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class BackpressureTest {
    private static final String KIBIBYTE = "x".repeat(1016);

    private final Site site = new Site();

    @AfterEach
    void stop() {
        site.close();
    }

    @Test
    void aSubscriberThatDoesNotReadHoldsItsPublisherAndNobodyElseAndMissesNothing() {
        RawClient slow = site.start().raw("").send("SUB a 1|");
        slow.flush();
        RawClient publisher = site.raw("");
        int count = 40_000;

        CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> send(publisher, count));

        Await.until(() -> assertThat(site.broker.status().holds()).isPositive());
        assertThat(site.raw("").send("SUB b 1|" + publish("b", "free")).flush()).containsExactly("MSG b 1 4|free");
        assertThat(sent).isNotDone();
        expect(slow, count);
        Mono.fromFuture(sent).block(LIMIT);
    }

    @Test
    void aHeldPublisherHasItsPingsAnsweredAndMayCloseWithNothingLost() {
        RawClient slow = site.start().raw("").send("SUB a 1|");
        slow.flush();
        RawClient publisher = site.raw("");

        send(publisher, 5000);

        assertThat(publisher.flush()).isEmpty();
        assertThat(site.broker.status().holds()).isPositive();
        publisher.close();
        expect(slow, 5000);
    }

    @Test
    void aSubscriberThatStallsIsClosedWithAnErrorBehindAnUnbrokenRun() {
        site.change = settings -> settings.withStallLimit(Duration.ofSeconds(1));
        RawClient stuck = site.start().raw("").send("SUB a 1|");
        stuck.flush();
        RawClient publisher = site.raw("");

        send(publisher, 5000);
        Await.until(() -> assertThat(site.broker.status().subscriptions()).isZero());

        List<String> got = stuck.until(CLOSED);
        assertThat(got).last().isEqualTo("-ERR 'Stale Connection'");
        assertThat(got.subList(0, got.size() - 1))
                .isEqualTo(IntStream.range(0, got.size() - 1)
                        .mapToObj(BackpressureTest::delivery)
                        .toList());
        assertThat(publisher.flush()).isEmpty();
    }

    @Test
    void aGroupsJobsGoToTheMemberThatReads() {
        RawClient stuck = site.start().raw("").send("SUB a q 1|");
        RawClient quick = site.raw("").send("SUB a q 1|");
        stuck.flush();
        quick.flush();
        RawClient publisher = site.raw("");

        CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> send(publisher, 20_000));

        for (int i = 0; i < 18_000; i++) {
            assertThat(quick.next()).startsWith("MSG a 1 ");
        }
        CompletableFuture.runAsync(() -> quick.until(CLOSED))
                .exceptionally(closed -> null)
                .getNow(null);
        Mono.fromFuture(sent).block(LIMIT);
    }

    @Test
    void aClientThatMayNotHoldIsClosedInsteadOfSlowingAnybody() {
        site.change = settings -> settings.withMemoryBudget(32 << 20)
                .withPermissions(List.of(
                        new Permission(List.of("*"), Permission.Patterns.ALL, Permission.Patterns.ALL, false, false)));
        RawClient stuck = site.start().raw("").send("SUB a 1|");
        stuck.flush();

        send(site.raw(""), 20_000);

        Await.until(() -> assertThat(site.broker.status().subscriptions()).isZero());
        assertThat(stuck.until(CLOSED)).last().isEqualTo("-ERR 'Stale Connection'");
    }

    private static void send(RawClient publisher, int count) {
        for (int i = 0; i < count; i += 100) {
            publisher.send(IntStream.range(i, i + 100)
                    .mapToObj(number -> publish("a", payload(number)))
                    .collect(Collectors.joining()));
        }
    }

    private static void expect(RawClient subscriber, int count) {
        for (int i = 0; i < count; i++) {
            assertThat(subscriber.next()).isEqualTo(delivery(i));
        }
    }

    private static String delivery(int number) {
        return "MSG a 1 1024|" + payload(number);
    }

    private static String payload(int number) {
        return (10_000_000 + number) + KIBIBYTE;
    }
}
