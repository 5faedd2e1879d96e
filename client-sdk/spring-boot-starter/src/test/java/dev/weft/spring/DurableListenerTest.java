package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.proxy.Token;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.test.EmbeddedBroker;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class DurableListenerTest extends WithBroker {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    private final Streams streams = outside.streams();

    @AfterEach
    void removeStreams() {
        streams.list().concatMap(info -> streams.remove(info.spec().name())).blockLast();
    }

    static class Billing {
        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

        @WeftListener(value = "orders.{region}", stream = "orders", consumer = "${name:billing}")
        void on(@Token String region, Order order) {
            seen.add(region + " " + order.item());
        }
    }

    @Test
    void aDeclaredStreamKeepsWhatComesWhileTheServiceIsDown() {
        withOrders(Billing.class).run(context -> {
            context.getBean(Streams.class).publish("orders.eu", order("wool")).block();
            assertThat(next(context.getBean(Billing.class).seen)).isEqualTo("eu wool");
        });
        streams.publish("orders.eu.returned", order("not for it")).block();
        streams.publish("orders.us", order("silk")).block();

        withOrders(Billing.class).run(context -> {
            BlockingQueue<String> seen = context.getBean(Billing.class).seen;
            assertThat(next(seen)).isEqualTo("us silk");
            until(() -> consumer().lag() == 0);

            broker.restart();
            streams.publish("orders.us", order("flax")).block();
            assertThat(next(seen)).isEqualTo("us flax");
        });
        assertThat(failures).isEmpty();
    }

    static class Fussy {
        final Map<String, List<Long>> tries = new ConcurrentHashMap<>();

        @WeftListener(
                value = "orders.*",
                stream = "orders",
                consumer = "c",
                backoff = "50ms",
                attempts = "3",
                deadLetter = "orders.dead.c")
        Mono<Void> on(Order order) {
            List<Long> times = tries.computeIfAbsent(order.item(), item -> new CopyOnWriteArrayList<>());
            times.add(System.nanoTime());
            boolean passes = order.item().equals("flaky") && times.size() == 2;
            return Mono.delay(Duration.ofMillis(1))
                    .then(passes ? Mono.empty() : Mono.error(new IllegalStateException("no")));
        }
    }

    @Test
    void aFailureComesAgainAfterTheBackoffAndAtLastIsADeadLetter() {
        withOrders(Fussy.class).run(context -> {
            streams.publishAll("orders.eu", Flux.just(order("flaky"), order("bad"), Payload.of("no JSON")))
                    .blockLast();
            until(() -> consumer().lag() == 0);

            Map<String, List<Long>> tries = context.getBean(Fussy.class).tries;
            assertThat(tries.get("flaky")).hasSize(2);
            assertThat(tries.get("bad")).hasSize(3);
            assertThat(Duration.ofNanos(
                            tries.get("bad").get(2) - tries.get("bad").get(0)))
                    .isGreaterThanOrEqualTo(Duration.ofMillis(150));
            assertThat(streams.read(
                                    "orders",
                                    Read.fromStart().filter("orders.dead.c").untilEnd())
                            .toIterable())
                    .map(letter -> letter.message().text())
                    .containsExactlyInAnyOrder("{\"item\":\"bad\",\"unitCount\":1}", "no JSON");
            assertThat(streams.read(
                                    "orders",
                                    Read.fromStart().filter("orders.dead.c").untilEnd())
                            .toIterable())
                    .map(letter -> letter.message().headers().get("weft-cause"))
                    .contains("java.lang.IllegalStateException: no");
            assertThat(failures).hasSize(7).allMatch(failure -> failure.message() != null);
        });
    }

    static class Slow {
        final BlockingQueue<String> begun = new LinkedBlockingQueue<>();
        final CountDownLatch mayEnd = new CountDownLatch(1);

        @WeftListener(value = "orders.*", stream = "orders", consumer = "c", concurrency = "3", ackWait = "1s")
        void on(String text) throws InterruptedException {
            begun.add(text);
            mayEnd.await();
        }
    }

    @Test
    void callsThatOutlastTheAckWaitKeepTheirMessagesAndAreWaitedForAtShutdown() {
        withOrders(Slow.class).run(context -> {
            Slow slow = context.getBean(Slow.class);
            streams.publishAll("orders.eu", Flux.just("a", "b").map(Payload::of))
                    .blockLast();
            assertThat(List.of(next(slow.begun), next(slow.begun))).containsExactlyInAnyOrder("a", "b");
            assertThat(slow.begun.poll(1500, TimeUnit.MILLISECONDS))
                    .as("a repeat")
                    .isNull();
            streams.publishAll("orders.eu", Flux.just("c", "d").map(Payload::of))
                    .blockLast();
            assertThat(next(slow.begun)).isEqualTo("c");

            var closed = CompletableFuture.runAsync(context::close);
            until(() -> ShownHealth.of(context).status().equals("DOWN"));
            assertThatThrownBy(() -> closed.get(200, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            slow.mayEnd.countDown();
            closed.get(20, TimeUnit.SECONDS);

            assertThat(consumer()).isEqualTo(new ConsumerInfo("c", "orders.*", 4, 1, 0, 0));
            assertThat(failures).isEmpty();
        });
    }

    @Test
    void aListenerIsNotReadyUntilItsStreamExists() {
        application(Billing.class).run(context -> {
            assertThat(next(failures).error()).hasMessageContaining("There is no stream");
            assertThat(ShownHealth.of(context).details()).containsKey("inactiveListeners");

            streams.add(ORDERS).block();
            until(() -> ShownHealth.of(context).status().equals("UP"));
        });
    }

    @Test
    void aListenerWhoseConsumerIsRemovedEndsAndDoesNotMakeItAgain() {
        withOrders(Billing.class).run(context -> {
            BlockingQueue<String> seen = context.getBean(Billing.class).seen;
            streams.publish("orders.eu", order("wool")).block();
            assertThat(next(seen)).isEqualTo("eu wool");
            until(() -> consumer().lag() == 0);

            streams.removeConsumer("orders", "billing").block();

            assertThat(next(failures).error()).hasFieldOrPropertyWithValue("reason", WeftException.Reason.CONFLICT);
            assertThat(seen.poll(1500, TimeUnit.MILLISECONDS)).as("a repeat").isNull();
            assertThat(streams.info("orders").block().consumers()).isEmpty();
            assertThat(ShownHealth.of(context).details()).containsKey("inactiveListeners");
        });
    }

    static class Ouroboros {
        @WeftListener(value = "orders.>", stream = "orders", consumer = "c", deadLetter = "orders.dead")
        void on() {}
    }

    @Test
    void aListenerThatWouldGetItsOwnDeadLettersTakesNothing() {
        withOrders(Ouroboros.class).run(context -> {
            assertThat(next(failures).error()).hasMessageContaining("its own dead letters");
            assertThat(ShownHealth.of(context).status()).isEqualTo("DOWN");
        });
    }

    @Test
    void aChangedBeanIsAppliedUnlessItsStreamWouldDropMessages() {
        streams.add(ORDERS.withMaxBytes(1 << 30)).block();
        streams.publishAll("orders.eu", Flux.just("a", "b").map(Payload::of)).blockLast();
        StreamSpec changed = ORDERS.withMaxMessages(2).withIdWindow(Duration.ofHours(1));

        application()
                .withBean(StreamSpec.class, () -> changed)
                .run(context -> assertThat(context).hasNotFailed());
        application()
                .withBean(StreamSpec.class, () -> changed.withMaxMessages(1))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("The stream orders would drop messages")
                        .hasStackTraceContaining("weft stream edit"));

        assertThat(streams.info("orders").block().spec()).isEqualTo(changed);
        assertThat(streams.info("orders").block().messages()).isEqualTo(2);
    }

    @Test
    void aBucketThatIsABeanIsAddedAndCanBeInjected() {
        application().withBean(BucketSpec.class, () -> BucketSpec.of("carts")).run(context -> {
            context.getBean(KeyValue.class).put("ann", new byte[] {7}).block();

            assertThat(streams.keyValue("carts").get("ann").block().value()).containsExactly(7);
        });
    }

    static class Keyed {
        final Map<String, List<Integer>> billed = new ConcurrentHashMap<>();
        final CountDownLatch mayEnd = new CountDownLatch(1);
        final Set<String> failed = ConcurrentHashMap.newKeySet();

        @WeftListener(
                value = "orders.{customer}",
                stream = "orders",
                consumer = "c",
                byKey = true,
                concurrency = "${threads}",
                backoff = "10ms")
        void on(@Token String customer, int number) throws InterruptedException {
            if (customer.equals("slow")) {
                mayEnd.await();
            }
            if (number % 7 == 0 && failed.add(customer + number)) {
                throw new IllegalStateException("once");
            }
            billed.computeIfAbsent(customer, key -> new CopyOnWriteArrayList<>())
                    .add(number);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 40})
    void twoInstancesKeepEachKeyInOrderThroughFailuresAndASlowKeyDelaysNoOther(int threads) {
        var keyed = new Keyed();
        ApplicationContextRunner instance =
                withOrders().withBean(Keyed.class, () -> keyed).withPropertyValues("threads=" + threads);
        List<Integer> numbers = IntStream.range(0, 20).boxed().toList();
        List<String> customers = List.of("slow", "a", "b", "c", "d", "e", "f", "g", "h");
        instance.run(first -> instance.run(second -> {
            for (String customer : customers) {
                streams.publishAll(
                                "orders." + customer,
                                Flux.fromIterable(numbers).map(number -> Payload.of(number.toString())))
                        .blockLast();
            }
            until(() -> consumer().lag() == numbers.size());
            assertThat(keyed.billed).doesNotContainKey("slow");

            keyed.mayEnd.countDown();
            until(() -> consumer().lag() == 0);
            assertThat(keyed.billed)
                    .containsOnlyKeys(customers)
                    .allSatisfy((customer, billed) -> assertThat(billed).isEqualTo(numbers));
        }));
    }

    static class Bulk {
        final List<List<Integer>> lists = new CopyOnWriteArrayList<>();

        @WeftListener(
                value = "orders.*",
                stream = "orders",
                consumer = "c",
                batch = "10",
                attempts = "1",
                deadLetter = "orders.dead.c")
        void on(List<Integer> numbers) {
            if (numbers.contains(13)) {
                throw new IllegalStateException("unlucky");
            }
            lists.add(numbers);
        }
    }

    @Test
    void aListenerTakesListsAndABadMessageTakesNoOthersWithIt() {
        streams.add(ORDERS).block();
        streams.publishAll(
                        "orders.eu",
                        Flux.range(0, 50).map(number -> Payload.of(number == 25 ? "no JSON" : number.toString())))
                .blockLast();

        withOrders(Bulk.class).run(context -> {
            until(() -> consumer().lag() == 0);

            List<List<Integer>> lists = context.getBean(Bulk.class).lists;
            assertThat(lists).allMatch(list -> list.size() <= 10).anyMatch(list -> list.size() == 10);
            assertThat(lists.stream().flatMap(List::stream))
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 50)
                            .filter(number -> number != 13 && number != 25)
                            .boxed()
                            .toList());
            assertThat(streams.read(
                                    "orders",
                                    Read.fromStart().filter("orders.dead.c").untilEnd())
                            .toIterable())
                    .map(letter -> letter.message().text())
                    .containsExactlyInAnyOrder("13", "no JSON");
        });
    }

    static class Halting {
        final List<Integer> seen = Collections.synchronizedList(new ArrayList<>());

        @WeftListener(value = "orders.*", stream = "orders", consumer = "c")
        void on(int number) throws InterruptedException {
            seen.add(number);
            Thread.sleep(number % 200 == 0 ? 130 : 0); // long enough for the client to give back what it has fetched
        }
    }

    @Test
    void oneListenerGetsItsMessagesInOrderThoughSomeCallsAreSlow() {
        withOrders(Halting.class).run(context -> {
            Flux<Payload> steadily = Flux.range(0, 3000)
                    .doOnNext(number -> LockSupport.parkNanos(700_000))
                    .map(number -> Payload.of(number.toString()));
            streams.publishAll("orders.eu", steadily.subscribeOn(Schedulers.boundedElastic()))
                    .blockLast();
            until(() -> consumer().lag() == 0);

            assertThat(context.getBean(Halting.class).seen).hasSize(3000).isSorted();
        });
    }

    static class Counting {
        final AtomicInteger calls = new AtomicInteger();

        @WeftListener(value = "orders.*", stream = "orders", consumer = "c")
        void on() {
            calls.incrementAndGet();
            LockSupport.parkNanos(1);
        }
    }

    @Test
    void aStopInTheMidstOfABacklogSettlesAllThatWasHandled() {
        int count = 100_000;
        streams.add(ORDERS).block();
        streams.publishAll("orders.eu", Flux.range(0, count).map(number -> Payload.of("")))
                .blockLast();
        var counting = new Counting();

        withOrders().withBean(Counting.class, () -> counting).run(context -> until(() -> counting.calls.get() > 1000));

        assertThat(consumer().lag()).isEqualTo(count - counting.calls.get());
        assertThat(failures).isEmpty();
    }

    @Test
    void streamsAreAddedWhenTheBrokerComes(@TempDir Path directory) {
        String url = "ipc://" + directory;
        withOrders(Billing.class).withPropertyValues("weft.url=" + url).run(context -> {
            assertThat(ShownHealth.of(context).details()).containsEntry("missingStreams", List.of("orders"));
            try (var late = EmbeddedBroker.startAt(url)) {
                until(() -> ShownHealth.of(context).status().equals("UP"));
                assertThat(late.connect().streams().info("orders").block().spec())
                        .isEqualTo(ORDERS);
                context.close();
            }
            assertThat(failures).isEmpty();
        });
    }

    @Test
    void aTraceCrossesTheStream() {
        var traces = new LinkedBlockingQueue<String>();
        var registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            @SuppressWarnings("unchecked")
            public void onStart(Observation.Context context) {
                if (context instanceof SenderContext<?> sender) {
                    sender.getSetter().set(null, "trace", "t1");
                } else if (context instanceof ReceiverContext<?>) {
                    var receiver = (ReceiverContext<Object>) context;
                    traces.add(receiver.getGetter().get(receiver.getCarrier(), "trace") + " "
                            + context.getLowCardinalityKeyValue("messaging.consumer.group.name")
                                    .getValue());
                }
            }

            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }
        });

        withOrders(Billing.class)
                .withBean(ObservationRegistry.class, () -> registry)
                .run(context -> {
                    Streams traced = context.getBean(Streams.class);
                    assertThat(traced.publish("orders.eu", order("wool")).block())
                            .isEqualTo(1);
                    assertThat(traced.publishAll("orders.eu", Flux.just(order("silk")))
                                    .blockLast())
                            .isEqualTo(2);

                    assertThat(List.of(next(traces), next(traces))).containsOnly("t1 billing");
                });
    }

    private ApplicationContextRunner withOrders(Class<?>... beans) {
        return application(beans).withBean(StreamSpec.class, () -> ORDERS);
    }

    private ConsumerInfo consumer() {
        return streams.info("orders").block().consumers().stream()
                .findFirst()
                .orElse(new ConsumerInfo("", "", 0, 1, 0, 0));
    }

    private static Payload order(String item) {
        return Payload.of("{\"item\":\"" + item + "\",\"unitCount\":1}");
    }
}
