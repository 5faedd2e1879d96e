package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.Token;
import dev.weft.client.proxy.WeftRequest;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What listeners take and return. */
class ListenerTest extends WithBroker {
    private static final String ONLY_AN_ID = "Its log has the cause, under the error id [0-9a-f]{12}\\.";

    static class Seen {
        final BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
    }

    static class Events extends Seen {
        @WeftListener(value = "${prefix}.{region}.{id}", group = "${group:billing}", concurrency = "${threads:1}")
        void typed(
                @Token String region,
                List<Order> orders,
                @Token("id") long number,
                @Header("due") LocalDate due,
                @Header(required = false) Integer rank,
                Message message) {
            seen.add(Arrays.asList(region, orders, number, due, rank, message.subject()));
        }

        @WeftListener(value = "reactive", broadcast = true)
        Mono<Void> reactive(String text) {
            return Mono.delay(Duration.ofMillis(text.length()))
                    .doOnNext(tick -> seen.add(text))
                    .then();
        }
    }

    @Test
    void parametersComeFromPayloadSubjectAndHeaders() {
        application(Events.class).withPropertyValues("prefix=orders").run(context -> {
            Payload orders = Payload.of("[{\"item\":\"tea\",\"unitCount\":2}]");
            Payload dated = orders.withHeader("due", "2030-01-02");
            outside.publish("orders.eu.seven", dated).block();
            outside.publish("orders.eu.7", orders).block();
            publish("orders.eu.7", "not JSON");
            outside.publish("orders.eu.7", dated).block();

            assertThat(next(context.getBean(Events.class).seen))
                    .isEqualTo(Arrays.asList(
                            "eu", List.of(new Order("tea", 2)), 7L, LocalDate.of(2030, 1, 2), null, "orders.eu.7"));
            for (String cause : List.of("token {id} is 'seven'", "header due has no value", "cannot be read")) {
                Failure failure = next(failures);
                assertThat(failure.error())
                        .hasFieldOrPropertyWithValue("reason", WeftException.Reason.BAD_PAYLOAD)
                        .hasMessageContaining(cause);
                assertThat(failure.listener()).isEqualTo(Events.class.getName() + ".typed");
                assertThat(failure.message().subject()).startsWith("orders.eu.");
            }
        });
    }

    @Test
    void monoOfVoidReceivesPublicationsInOrder() {
        application(Events.class).withPropertyValues("prefix=orders").run(context -> {
            publish("reactive", "this one takes longer than the next", "b");

            BlockingQueue<Object> seen = context.getBean(Events.class).seen;
            assertThat(List.of(next(seen), next(seen))).containsExactly("this one takes longer than the next", "b");
        });
    }

    interface Pricing {
        @WeftRequest("${prefix}.value.{item}")
        Order value(@Token String item);

        @WeftRequest("price.mono")
        Mono<Order> mono(Order order);

        @WeftRequest("price.flux")
        Flux<Integer> flux(int count);

        @WeftRequest("price.optional")
        Optional<String> optional(String text);

        @WeftRequest("price.future")
        String future();
    }

    @ImportWeftClients(Pricing.class)
    static class Replies {
        @WeftListener(value = "price.value.{item}", group = "pricing")
        Order value(@Token String item) throws IOException {
            if (item.equals("gold")) {
                throw new ReplyException("Sold out.");
            }
            if (item.equals("lead")) {
                throw new IOException("jdbc:secret");
            }
            return new Order(item, 1);
        }

        @WeftListener(value = "price.mono", group = "pricing")
        Mono<Order> mono(Order order) {
            return Mono.just(new Order(order.item(), 10 / order.unitCount()));
        }

        @WeftListener(value = "price.flux", group = "pricing")
        Flux<Integer> flux(int count) {
            return Flux.range(1, count);
        }

        @WeftListener(value = "price.optional", group = "pricing", concurrency = "1")
        Optional<Payload> optional(String text) {
            return Optional.of(text).filter(any -> !any.isEmpty()).map(Payload::of);
        }

        @WeftListener(value = "price.future", group = "pricing")
        CompletableFuture<String> future() {
            return CompletableFuture.supplyAsync(() -> "later");
        }
    }

    @Test
    void whatIsReturnedIsTheReplyAndOnlyAReplyExceptionReachesTheRequester() {
        application(Replies.class).withPropertyValues("prefix=price").run(context -> {
            Pricing pricing = context.getBean(Pricing.class);

            assertThatThrownBy(() -> pricing.value("gold")).hasMessageEndingWith("failed: Sold out.");
            assertThatThrownBy(() -> pricing.value("lead")).message().matches(".* failed: " + ONLY_AN_ID);
            assertThat(next(failures).error()).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> pricing.mono(new Order("tea", 0)).block())
                    .message()
                    .matches(".* failed: " + ONLY_AN_ID);
            assertThat(next(failures).error()).isInstanceOf(ArithmeticException.class);

            assertThat(pricing.value("tea")).isEqualTo(new Order("tea", 1));
            assertThat(pricing.mono(new Order("tea", 2)).block()).isEqualTo(new Order("tea", 5));
            assertThat(pricing.flux(Integer.MAX_VALUE).take(3).toIterable()).containsExactly(1, 2, 3);
            assertThat(pricing.optional("some")).contains("some");
            assertThat(pricing.optional("")).isEmpty();
            assertThat(pricing.future()).isEqualTo("later");
            assertThat(failures).isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @ExtendWith(OutputCaptureExtension.class)
    void failureIsLoggedOnceUnderTheIdThatItsRequesterGets(boolean ownHandler, CapturedOutput log) {
        (ownHandler ? application() : plainApplication())
                .withUserConfiguration(Replies.class)
                .withPropertyValues("prefix=price")
                .run(context -> {
                    String failed =
                            catchThrowable(() -> ask("price.value.lead", "")).getMessage();
                    String unread =
                            catchThrowable(() -> ask("price.mono", "[]")).getMessage();

                    assertThat(log.getAll())
                            .containsSubsequence(idIn(failed), "jdbc:secret", "at " + Replies.class.getName())
                            .containsOnlyOnce("jdbc:secret")
                            .containsSubsequence(idIn(unread), "BAD_PAYLOAD", "Order");
                    assertThat(unread).matches(".* failed: It cannot read the request's [a-z, ]+\\. " + ONLY_AN_ID);
                });
    }

    static class Saving {
        @WeftListener(value = "saving.*", group = "g")
        String save(String order) {
            return order;
        }
    }

    @Test
    void aMethodThatReturnsAValueReportsAnEventThatComesBeforeAnyRequest() {
        application(Saving.class).run(context -> {
            publish("saving.order", "unheard", "also unheard");

            Failure failure = next(failures);
            assertThat(failure.listener()).endsWith("Saving.save");
            assertThat(failure.error()).hasMessageContainingAll("returns a value", "return void");
            assertThat(failure.message().text()).isEqualTo("unheard");
            assertThat(ask("saving.order", "asked")).isEqualTo("asked");
        });
        assertThat(failures).isEmpty();

        application(Saving.class).run(context -> {
            assertThat(ask("saving.order", "asked")).isEqualTo("asked");
            publish("saving.order", "for others");
            assertThat(ask("saving.order", "again")).isEqualTo("again");
        });
        assertThat(failures).isEmpty();
    }

    private static String idIn(String error) {
        return error.substring(error.indexOf("error id"), error.length() - 1);
    }

    static class Fragile extends Seen {
        @WeftListener(value = "blocking", group = "g")
        void blocking(int number) {
            seen.add(check(number));
        }

        @WeftListener(value = "mono", group = "g")
        Mono<Void> mono(int number) {
            return Mono.fromRunnable(() -> seen.add(check(number)));
        }

        @WeftListener(value = "flux", broadcast = true)
        Mono<Void> flux(Flux<Integer> numbers) {
            return numbers.map(Fragile::check).doOnNext(seen::add).then();
        }

        private static int check(int number) {
            if (number == 2) {
                throw new IllegalStateException("two");
            }
            if (number == 4) {
                throw new StackOverflowError("four");
            }
            return number;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "mono", "flux"})
    void failureCostsOnlyItsOwnMessageEvenIfTheErrorHandlerThrows(String subject) {
        var errors = new LinkedBlockingQueue<Throwable>();
        WeftErrorHandler handler = (listener, error, message) -> {
            errors.add(error);
            if (error instanceof WeftException) {
                throw new IllegalStateException("The handler is broken too.");
            }
        };
        plainApplication()
                .withUserConfiguration(Fragile.class)
                .withBean(WeftErrorHandler.class, () -> handler)
                .run(context -> {
                    publish(subject, "1", "2", "3", "4", "5", "six", "7");

                    for (int expected : List.of(1, 3, 5, 7)) {
                        assertThat(next(context.getBean(Fragile.class).seen)).isEqualTo(expected);
                    }
                    assertThat(errors.stream().map(error -> error.getClass().getSimpleName()))
                            .containsExactly("IllegalStateException", "StackOverflowError", "WeftException");
                });
    }

    static class Brief extends Seen {
        @WeftListener(value = "brief", group = "g")
        Mono<Void> twoAtATime(Flux<String> texts) {
            return texts.take(2).collectList().doOnNext(seen::add).then();
        }

        @WeftListener(value = "ignored", group = "g")
        Mono<Void> ignoring(Flux<String> texts) {
            return Mono.empty();
        }
    }

    @Test
    void pipelineThatCompletesIsMadeAgainAndOneThatTakesNothingIsReported() {
        application(Brief.class).run(context -> {
            publish("brief", "a", "b", "c", "d");

            BlockingQueue<Object> seen = context.getBean(Brief.class).seen;
            assertThat(List.of(next(seen), next(seen))).containsExactly(List.of("a", "b"), List.of("c", "d"));
            assertThat(next(failures).error()).hasMessageContaining("without taking a message");
        });
    }

    interface Greeter<T> {
        @WeftListener(value = "greet.{name}", group = "g")
        T greet(@Token("name") String name, T order);
    }

    static class PoliteGreeter implements Greeter<Order> {
        @Override
        public Order greet(String name, Order order) {
            return new Order(name, order.unitCount());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callGoesThroughTheProxyOfTheBean(boolean subclass) {
        var advised = new AtomicInteger();
        var proxies = new ProxyFactory(new PoliteGreeter());
        proxies.setProxyTargetClass(subclass);
        proxies.addAdvice((MethodBeforeAdvice) (method, arguments, target) -> advised.incrementAndGet());

        application().withBean("greeter", Object.class, proxies::getProxy).run(context -> {
            advised.set(0);

            assertThat(ask("greet.ann", "{\"unitCount\":3}")).isEqualTo("{\"item\":\"ann\",\"unitCount\":3}");
            assertThat(advised).hasValue(1);
        });
    }

    @Test
    void lazyBeanListensToo() {
        application()
                .withBean(PoliteGreeter.class, PoliteGreeter::new, definition -> definition.setLazyInit(true))
                .run(context ->
                        assertThat(ask("greet.ann", "{\"unitCount\":3}")).contains("ann"));
    }

    static class Traced {
        private final ObservationRegistry registry;
        private final Weft weft;

        Traced(ObservationRegistry registry, Weft weft) {
            this.registry = registry;
            this.weft = weft;
        }

        @WeftListener(value = "traced.here", group = "g")
        void here() {
            weft.publish("onward", Payload.of("")).block();
        }

        @WeftListener(value = "traced.pool", group = "g", concurrency = "2")
        void pool() {
            here();
        }

        @WeftListener(value = "traced.mono", group = "g")
        Mono<Void> mono() {
            return Mono.delay(Duration.ofMillis(1)).then(weft.publish("onward", Payload.of("")));
        }

        @WeftListener(value = "traced.flux", group = "g")
        Mono<Void> flux(Flux<Message> messages) {
            return messages.doOnNext(message -> here()).then();
        }

        @WeftListener(value = "traced.request", group = "g")
        String request() {
            return registry.getCurrentObservation().getContext().get("trace");
        }
    }

    /** Does with one header what a tracer does. */
    static class Propagation implements ObservationHandler<Observation.Context> {
        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }

        @Override
        @SuppressWarnings("unchecked")
        public void onStart(Observation.Context context) {
            if (context instanceof ReceiverContext<?>) {
                var received = (ReceiverContext<Object>) context;
                context.put("trace", received.getGetter().get(received.getCarrier(), "trace"));
            } else if (context instanceof SenderContext<?> && context.getParentObservation() != null) {
                var sent = (SenderContext<Object>) context;
                String trace = context.getParentObservation().getContextView().get("trace");
                sent.getSetter().set(sent.getCarrier(), "trace", trace);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "mono", "flux"})
    void messageThatABrokenTracerKeepsFromItsListenerIsReported(String subject) {
        var broken = new IllegalStateException("The tracer is broken.");
        var registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new Propagation() {
            @Override
            public void onStart(Observation.Context context) {
                if (context instanceof ReceiverContext<?> received
                        && ((Message) received.getCarrier()).text().equals("1")) {
                    throw broken;
                }
            }
        });

        application(Fragile.class)
                .withBean(ObservationRegistry.class, () -> registry)
                .run(context -> {
                    publish(subject, "1", "3");

                    assertThat(next(context.getBean(Fragile.class).seen)).isEqualTo(3);
                    assertThat(failures).singleElement().satisfies(failure -> {
                        assertThat(failure.error()).isSameAs(broken);
                        assertThat(failure.message().text()).isEqualTo("1");
                    });
                });
    }

    @Test
    void traceContinuesIntoEveryKindOfMethod() {
        var registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new Propagation());
        Messages onward = outside.subscribe("onward", Subscribe.defaults().limit(4));
        onward.active().block();

        application(Traced.class)
                .withBean(ObservationRegistry.class, () -> registry)
                .run(context -> {
                    for (String kind : List.of("here", "pool", "mono", "flux")) {
                        outside.publish("traced." + kind, Payload.of("").withHeader("trace", kind))
                                .block();
                    }

                    assertThat(onward.map(message -> message.headers().getOrDefault("trace", "none"))
                                    .toIterable())
                            .containsExactlyInAnyOrder("here", "pool", "mono", "flux");
                    assertThat(outside.request("traced.request", Payload.of("").withHeader("trace", "t"))
                                    .block()
                                    .text())
                            .isEqualTo("t");
                });
    }
}
