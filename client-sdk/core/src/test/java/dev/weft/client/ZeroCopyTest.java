package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.agrona.MutableDirectBuffer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

@Timeout(60)
class ZeroCopyTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @AutoClose
    private final LocalBroker local = new LocalBroker();

    private volatile long received;
    private long sent;

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void messagesKeepTheirOrderAndAllocateNothing(boolean lanes, boolean polled) {
        WeftOptions options = WeftOptions.defaults().withUrls(local.url("ipc")).withLanes(lanes);
        try (Weft publisher = Weft.connect(options);
                Weft subscriber = Weft.connect(options)) {
            Receiver receiver = polled
                    ? subscriber.receivePolled("n", Subscribe.defaults(), this::check)
                    : subscriber.receive("n", this::check);
            receiver.active().block();
            Sender sender = publisher.sender("n");
            while (sent < 100_000 || (lanes && local.broker.counters().laneMessages() == 0)) {
                exchange(sender, receiver, 1000);
            }

            long before = allocatedBytes();
            exchange(sender, receiver, 300_000);
            long allocated = allocatedBytes() - before;

            assertThat(allocated / 300_000)
                    .as("bytes a message, in both clients and the broker; an object has 16")
                    .isLessThan(4);
            assertThat(local.broker.counters().laneMessages() > 0).isEqualTo(lanes);
        }
    }

    @Test
    void aBurstIsWholeWhileAnotherThreadFlushesAndClosesItsLanes() {
        try (Weft weft = local.connect()) {
            Receiver receiver = weft.receive("n", this::check);
            receiver.active().block();
            Sender sender = weft.sender("n");
            Disposable flushes = Flux.interval(Duration.ofMillis(1), Schedulers.single())
                    .onBackpressureDrop()
                    .concatMap(tick -> weft.flush(), 0)
                    .subscribe();
            Disposable visits = Flux.interval(Duration.ofMillis(1200))
                    .subscribe(tick -> weft.subscribe("n").take(1).subscribe());
            var random = new Random(1);

            int closed = 0;
            for (long lanes = 0; closed < 2; sent++) {
                sender.claim(Long.BYTES + random.nextInt(100)).putLong(0, sent);
                sender.commitLater();
                long before = lanes;
                lanes = local.broker.counters().lanes();
                closed += lanes < before ? 1 : 0;
            }
            flushes.dispose();
            visits.dispose();

            await().atMost(Duration.ofSeconds(30)).until(() -> received == sent || receiver.isDisposed());
            assertThat(received).isEqualTo(sent);
        }
    }

    @Test
    void claimsOfAnySizeReachAFluxAndAnAbortedOneDoesNot() {
        try (Weft weft = local.connect()) {
            Messages messages = weft.subscribe("sizes");
            messages.active().block();
            Sender sender = weft.sender("sizes");

            for (int length : List.of(0, 20_000, 3, 1_000_000)) {
                sender.claim(7);
                sender.abort();
                sender.claim(length).setMemory(0, length, (byte) 'x');
                sender.commit();
            }

            assertThat(messages.take(4).map(Message::text).collectList().block())
                    .containsExactly("", "x".repeat(20_000), "xxx", "x".repeat(1_000_000));
        }
    }

    @Test
    void misuseIsRefusedInWords() {
        try (Weft weft = local.connect()) {
            Sender sender = weft.sender("s");
            assertThatThrownBy(() -> weft.sender("s.*")).isInstanceOf(WeftException.class);
            assertThatThrownBy(sender::commit).hasMessageContaining("no claim");
            assertThatThrownBy(() -> sender.claim(-1)).hasMessageContaining("zero or more");
            assertThatThrownBy(() -> sender.claim(LocalBroker.MAX_MESSAGE + 1))
                    .hasFieldOrPropertyWithValue("reason", WeftException.Reason.TOO_LARGE);
            MutableDirectBuffer claim = sender.claim(8);
            assertThatThrownBy(() -> sender.claim(8)).hasMessageContaining("still open");
            sender.commit();
            assertThatThrownBy(() -> claim.putLong(0, 1)).isInstanceOf(IndexOutOfBoundsException.class);
            weft.close();
            assertThatThrownBy(() -> sender.claim(8))
                    .hasFieldOrPropertyWithValue("reason", WeftException.Reason.CLOSED);
        }
    }

    @Test
    void aViewIsGoodOnlyInItsHandlerAndItsCopyForEver() {
        try (Weft weft = local.connect()) {
            var views = new ArrayList<View>();
            var copies = new ArrayList<Message>();
            PolledReceiver receiver =
                    weft.receivePolled("v.*", Subscribe.defaults().limit(1), view -> {
                        views.add(view);
                        copies.add(view.copy());
                        assertThat(view.payload()
                                        .getStringWithoutLengthUtf8(
                                                0, view.payload().capacity()))
                                .isEqualTo("body");
                    });
            receiver.active()
                    .then(weft.publish("v.1", Payload.of("body").withHeader("h", "1")))
                    .block();

            while (!receiver.isDisposed()) {
                receiver.poll();
            }

            assertThat(copies)
                    .singleElement()
                    .returns("v.1", Message::subject)
                    .returns("body", Message::text)
                    .returns(Map.of("h", "1"), Message::headers);
            assertThatThrownBy(views.get(0)::subject).hasMessageContaining("after its handler returned");
            assertThat(views.get(0).payload().capacity()).isZero();
        }
    }

    @Test
    void aReceiverThatIsNotPolledHoldsTheSenderAndLosesNothing() {
        WeftOptions options =
                WeftOptions.defaults().withUrls(local.url("ipc")).withPublishTimeout(Duration.ofMillis(300));
        try (Weft weft = Weft.connect(options)) {
            PolledReceiver receiver = weft.receivePolled("n", Subscribe.defaults(), this::check);
            receiver.active().block();
            Sender sender = weft.sender("n");

            assertThatThrownBy(() -> {
                        for (; sent < 100_000; sent++) {
                            sender.claim(1000).putLong(0, sent);
                            sender.commit();
                        }
                    })
                    .hasFieldOrPropertyWithValue("reason", WeftException.Reason.HELD);

            exchange(sender, receiver, 10);
            assertThat(received).isEqualTo(sent);
        }
    }

    @Test
    void anInlineHandlerCanClaimWhileItsRouteMovesToALane() {
        WeftOptions options = WeftOptions.defaults().withUrls(local.url("ipc"));
        try (Weft ends = Weft.connect(options);
                Weft middle = Weft.connect(options.withInlineHandlers(true))) {
            Sender onward = middle.sender("out");
            Receiver relay = middle.receive("in", view -> {
                onward.claim(Long.BYTES).putLong(0, view.payload().getLong(0));
                onward.commit();
            });
            Receiver receiver = ends.receive("out", this::check);
            relay.active().then(receiver.active()).block();
            Sender sender = ends.sender("in");

            while (local.broker.counters().lanes() < 2 || received < 10_000) {
                for (int i = 0; i < 50; i++) {
                    sender.claim(Long.BYTES).putLong(0, sent++);
                    sender.commitLater();
                }
                while (received < sent) {
                    throwIfFailed(relay);
                    throwIfFailed(receiver);
                    Thread.yield();
                }
            }
        }
    }

    @Test
    void anInlineHandlerThatClaimsForAStuckSubscriberFailsInsteadOfHanging() {
        WeftOptions options = WeftOptions.defaults().withUrls(local.url("ipc"));
        try (Weft ends = Weft.connect(options);
                Weft middle = Weft.connect(options.withInlineHandlers(true))) {
            Sender onward = middle.sender("out");
            Receiver relay = middle.receive("in", view -> {
                for (; sent < 100_000; sent++) {
                    onward.claim(1000).putLong(0, sent);
                    onward.commit();
                }
            });
            PolledReceiver receiver = ends.receivePolled("out", Subscribe.defaults(), this::check);
            relay.active().then(receiver.active()).block();

            assertThatThrownBy(ends.publish("in", new byte[0]).then(relay.ended())::block)
                    .hasFieldOrPropertyWithValue("reason", WeftException.Reason.HELD);

            while (received < sent) {
                receiver.poll();
            }
        }
    }

    @Test
    void aCommitIntoALaneFailsOnceTheClientHasBegunToClose() {
        try (Weft publisher = local.connect();
                Weft subscriber = local.connect()) {
            Receiver receiver = subscriber.receive("n", this::check);
            Receiver stuck = subscriber.receivePolled("stuck", Subscribe.defaults(), view -> {});
            receiver.active().then(stuck.active()).block();
            for (int i = 0; i < 1000; i++) {
                publisher.publish("stuck", new byte[10_000]).subscribe(); // these keep the close waiting
            }
            Sender sender = publisher.sender("n");
            while (sender.claim(Long.BYTES).byteArray() != null) {
                sender.abort();
                exchange(sender, receiver, 100);
            }

            CompletableFuture<Void> closed = CompletableFuture.runAsync(publisher::close);
            publisher.subscribe("idle").onErrorComplete().blockLast();

            try {
                assertThatThrownBy(sender::commitLater)
                        .hasFieldOrPropertyWithValue("reason", WeftException.Reason.CLOSED);
            } finally {
                stuck.dispose();
                closed.join();
            }
        }
    }

    @Test
    void aHandlerThatThrowsEndsItsReceiverWithThatError() {
        try (Weft weft = local.connect()) {
            Receiver receiver = weft.receive("t", view -> {
                throw new IllegalStateException("no");
            });
            CompletableFuture<Void> ended = receiver.ended().toFuture();

            receiver.active().then(weft.publish("t", new byte[1])).block();

            assertThatThrownBy(ended::join).hasRootCauseMessage("no");
        }
    }

    private static void throwIfFailed(Receiver receiver) {
        if (receiver.isDisposed()) {
            receiver.ended().block();
        }
    }

    private static long allocatedBytes() {
        return LongStream.of(THREADS.getThreadAllocatedBytes(THREADS.getAllThreadIds()))
                .sum();
    }

    private void check(View view) {
        long due = received;
        if (view.payload().getLong(0) != due) {
            throw new IllegalStateException(view.payload().getLong(0) + " came where " + due + " was due");
        }
        received = due + 1;
    }

    /** At most 500 messages are under way, since a backlog takes new memory. */
    private void exchange(Sender sender, Receiver receiver, int count) {
        long end = sent + count;
        while (received < end) {
            boolean maySend = sent < end && (sent - received < 500 || count < 500);
            MutableDirectBuffer claim = maySend ? sender.tryClaim(64) : null;
            if (claim != null) {
                claim.putLong(0, sent++);
                sender.commit();
            } else if (!(receiver instanceof PolledReceiver polled) || polled.poll() == 0) {
                throwIfFailed(receiver);
                Thread.yield();
            }
        }
    }
}
