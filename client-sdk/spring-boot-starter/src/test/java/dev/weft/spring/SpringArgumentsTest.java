package dev.weft.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.BadRequestException;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamSpec;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.convert.converter.Converter;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.DestinationVariable;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.support.MethodArgumentNotValidException;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.messaging.support.MessageHeaderAccessor;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Methods as they were written for Kafka or RabbitMQ, and the types that they may take. */
class SpringArgumentsTest extends WithBroker {
    private static final String TEA = "{\"item\":\"tea\",\"unitCount\":2}";
    private static final Order ORDER = new Order("tea", 2);

    private final BlockingQueue<Object> seen = Seen.ALL;

    record Tenant(String name, boolean isKnown) {}

    record Checked(
            @NotBlank String item,
            @Max(value = 1, groups = Strict.class) int unitCount) {}

    interface Strict {}

    static class Seen {
        static final BlockingQueue<Object> ALL = new LinkedBlockingQueue<>();

        static void see(Object... values) {
            ALL.add(Arrays.asList(values));
        }
    }

    static class Tenants implements Converter<String, Tenant> {
        @Override
        public Tenant convert(String name) {
            return new Tenant(name, true);
        }
    }

    static class Annotated extends Seen {
        @WeftListener(value = "alone", broadcast = true)
        void alone(@Header("tenant") String tenant) {
            see(tenant);
        }

        @WeftListener(value = "mixed.{region}", group = "g")
        void mixed(
                @Header Tenant tenant,
                @org.springframework.messaging.handler.annotation.Payload Order order,
                @Header(name = "tenant") byte[] bytes,
                @Header(name = "${rank.header}", defaultValue = "7") int rank,
                @Header Optional<Long> due,
                @Header("id") String id,
                @Header("weft_subject") String subject,
                @DestinationVariable String region) {
            see(tenant, order, new String(bytes, UTF_8), rank, due, id, subject, region);
        }

        @WeftListener(value = "whole", group = "g")
        void whole(
                Message<Order> message,
                @Headers Map<String, Object> map,
                MessageHeaders headers,
                MessageHeaderAccessor accessor) {
            see(
                    message.getPayload(),
                    message.getHeaders().get("count"),
                    map.get("count"),
                    headers.get("contentType"),
                    accessor.getHeader("count"));
        }

        @WeftListener(value = "beside", group = "g")
        void beside(Message<?> message, String text) {
            see(message.getPayload(), text);
        }

        @WeftListener(value = "optional", group = "g")
        void optional(Optional<Order> order) {
            see(order);
        }

        @WeftListener(value = "nullable", group = "g")
        void nullable(@org.springframework.messaging.handler.annotation.Payload(required = false) Order order) {
            see(order);
        }

        @WeftListener(value = "flux", group = "g")
        Mono<Void> flux(Flux<Message<Order>> messages) {
            return messages.doOnNext(message ->
                            see(message.getPayload(), message.getHeaders().get("weft_subject")))
                    .then();
        }

        @WeftListener(value = "echo", group = "g")
        Message<Order> echo(Message<String> request) {
            return MessageBuilder.withPayload(ORDER)
                    .copyHeaders(request.getHeaders())
                    .setHeader("asked", request.getPayload())
                    .build();
        }
    }

    @Test
    void headersAreFoundConvertedAndDefaultedAndAMissingOneIsReported() {
        annotated().run(context -> {
            Payload payload = Payload.of(TEA).withHeader("tenant", "acmé").withHeader("id", "o-1");
            outside.publish("alone", payload).block();
            assertThat(next(seen)).isEqualTo(List.of("acmé"));

            outside.publish("mixed.eu", payload).block();
            assertThat(next(seen))
                    .isEqualTo(List.of(
                            new Tenant("acmé", true), ORDER, "acmé", 7, Optional.empty(), "o-1", "mixed.eu", "eu"));
            outside.publish("mixed.eu", payload.withHeader("level", "3").withHeader("due", "9"))
                    .block();
            assertThat(((List<?>) next(seen)).subList(3, 5)).isEqualTo(List.of(3, Optional.of(9L)));

            publish("alone", "the body");
            assertThat(next(failures).error())
                    .hasFieldOrPropertyWithValue("reason", Reason.BAD_PAYLOAD)
                    .hasMessageContaining("Missing header 'tenant'");
            assertThat(seen).isEmpty();
        });
    }

    @Test
    void messagesHaveTheirPayloadsTypeAndTheHeadersThatABindingWouldGet() {
        annotated().run(context -> {
            Map<String, String> written =
                    SpringHeaders.write(new MessageHeaders(Map.of("count", 3, "contentType", "application/json")));
            outside.publish("whole", Payload.of(TEA).withHeaders(written)).block();
            assertThat(next(seen)).isEqualTo(List.of(ORDER, 3, 3, "application/json", 3));
            publish("beside", "");
            assertThat(next(seen)).isEqualTo(List.of("", ""));
            publish("flux", TEA);
            assertThat(next(seen)).isEqualTo(List.of(ORDER, "flux"));

            var reply = outside.request("echo", Payload.of("tea?").withHeader("content-type", "text/plain"))
                    .block();
            assertThat(reply.text()).isEqualTo(TEA);
            assertThat(reply.headers()).isEqualTo(Map.of("asked", "tea?", "content-type", "application/json"));
        });
    }

    @Test
    void anOptionalPayloadMayBeEmpty() {
        annotated().run(context -> {
            publish("optional", "", TEA);
            assertThat(List.of(next(seen), next(seen)))
                    .containsExactly(List.of(Optional.empty()), List.of(Optional.of(ORDER)));
            publish("nullable", "", TEA);
            assertThat(List.of(next(seen), next(seen))).containsExactly(Arrays.asList((Object) null), List.of(ORDER));
        });
    }

    static class Durable extends Seen {
        @WeftListener(value = "stored.one", stream = "stored", consumer = "one", backoff = "1ms")
        void one(@Header("weft_sequence") long sequence, @Header int deliveryAttempt, @Header("key") String key) {
            if (deliveryAttempt == 1) {
                throw new IllegalStateException("once");
            }
            see(sequence, deliveryAttempt, key);
        }

        @WeftListener(value = "stored.many", stream = "stored", consumer = "many", batch = "5")
        void many(List<Message<Order>> messages) {
            messages.forEach(
                    message -> see(message.getPayload(), message.getHeaders().get("weft_sequence")));
        }
    }

    @Test
    void aStreamsMessageTellsItsPlaceAndAttempt() {
        application(Durable.class)
                .withBean(StreamSpec.class, () -> StreamSpec.of("stored", "stored.*"))
                .run(context -> {
                    outside.streams()
                            .publish("stored.one", Payload.of("").withKey("ann"))
                            .block();
                    assertThat(next(seen)).isEqualTo(List.of(1L, 2, "ann"));
                    outside.streams().publish("stored.many", Payload.of(TEA)).block();
                    assertThat(next(seen)).isEqualTo(List.of(ORDER, 2L));
                });
    }

    static class Validating extends Seen {
        @WeftListener(value = "valid.plain", group = "g")
        void plain(@Valid Checked order) {
            see(order.item());
        }

        @WeftListener(value = "valid.message", group = "g")
        void message(@Valid Message<Checked> order) {
            see(order.getPayload().item());
        }

        @WeftListener(value = "valid.optional", group = "g")
        void optional(@Valid Optional<Checked> order) {
            see(order.orElseThrow().item());
        }

        @WeftListener(value = "valid.list", group = "g")
        void list(@Valid List<Checked> orders) {
            see(orders.get(0).item());
        }

        @WeftListener(value = "valid.elements", group = "g")
        void elements(@org.springframework.messaging.handler.annotation.Payload List<@Valid Checked> orders) {
            see(orders.get(0).item());
        }

        @WeftListener(value = "valid.flux", group = "g")
        Mono<Void> flux(@Validated Flux<Checked> orders) {
            return orders.doOnNext(order -> see(order.item())).then();
        }

        @WeftListener(value = "valid.batch", stream = "valid", consumer = "c", batch = "5", backoff = "1h")
        void batch(@Valid List<Checked> orders) {
            orders.forEach(order -> see(order.item()));
        }

        @WeftListener(value = "strict", group = "g")
        String strict(@Validated(Strict.class) Checked order) {
            return "taken";
        }

        @WeftListener(value = "relay", group = "g")
        String relay(String text) {
            throw new WeftException(Reason.BAD_PAYLOAD, "Another service's reply is unreadable.");
        }
    }

    @Test
    void anInvalidPayloadReachesNoKindOfParameter() {
        application(Validating.class)
                .withBean(LocalValidatorFactoryBean.class)
                .withBean(StreamSpec.class, () -> StreamSpec.of("valid", "valid.batch"))
                .run(context -> {
                    for (String kind : List.of("plain", "message", "optional", "list", "elements", "flux", "batch")) {
                        String form = kind.matches("list|elements") ? "[%s]" : "%s";
                        publish("valid." + kind, form.formatted(TEA.replace("tea", " ")), form.formatted(TEA));

                        assertThat(next(seen)).as(kind).isEqualTo(List.of("tea"));
                        assertThat(next(failures).error())
                                .hasFieldOrPropertyWithValue("reason", Reason.BAD_PAYLOAD)
                                .hasMessageContaining("'valid." + kind + "' does not fit parameter 1 (item ")
                                .hasCauseInstanceOf(MethodArgumentNotValidException.class);
                    }
                    assertThat(ask("strict", "{\"unitCount\":1}")).isEqualTo("taken");
                    assertThatThrownBy(() -> ask("strict", TEA)).hasMessageContaining("It cannot read the request");
                    assertThat(seen).isEmpty();
                });
    }

    @Test
    void anUnreadableOrInvalidRequestIsAnsweredAsTheRequestersFault() {
        var answers = new LinkedBlockingQueue<Throwable>();
        application(Validating.class)
                .withBean(LocalValidatorFactoryBean.class)
                .withBean(StreamSpec.class, () -> StreamSpec.of("valid", "valid.batch"))
                .withBean(Weft.class, () -> showingErrors(broker.connect(), answers))
                .run(context -> {
                    for (String bad : List.of("no JSON", TEA)) {
                        assertThatThrownBy(() -> ask("strict", bad)).hasMessageContaining("It cannot read the request");
                        assertThat(next(answers)).isInstanceOf(BadRequestException.class);
                    }
                    assertThatThrownBy(() -> ask("relay", "x")).hasMessageNotContaining("It cannot read");
                    assertThat(next(answers)).isExactlyInstanceOf(ReplyException.class);
                });
    }

    /** Only a NATS requester could tell these errors apart. */
    @SuppressWarnings("unchecked")
    private static Weft showingErrors(Weft weft, Queue<Throwable> answers) {
        var proxy = new ProxyFactory(Weft.class, (MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("serve")) {
                var handler = (Function<Object, Flux<?>>) call.getArguments()[2];
                call.getArguments()[2] = handler.andThen(replies -> replies.doOnError(answers::add));
            }
            return call.proceed();
        });
        proxy.setTarget(weft);
        return (Weft) proxy.getProxy();
    }

    static class Generic<T> extends Seen {
        @WeftListener(value = "generic.nested", group = "g")
        void nested(Map<String, List<? extends T>> orders) {
            see(orders.get("a").get(0));
        }

        @WeftListener(value = "generic.array", group = "g")
        void array(List<T>[] orders) {
            see(orders[0].get(0));
        }

        @WeftListener(value = "generic.message", group = "g")
        void message(Message<T[]> orders) {
            see(orders.getPayload()[0]);
        }

        @WeftListener(value = "generic.text", group = "g")
        Mono<Void> text(Flux<? extends String> texts) {
            return texts.doOnNext(Seen::see).then();
        }

        @WeftListener(value = "generic.any", group = "g")
        void any(List<?> values) {
            see(values.get(0));
        }
    }

    static class Heir extends Generic<Order> {}

    static class Factory {
        @Bean
        Generic<Order> generic() {
            return new Generic<>();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Heir.class, Factory.class})
    void typeVariablesAndWildcardsAreResolvedAtAnyDepth(Class<?> bean) {
        application(bean).run(context -> {
            publish("generic.nested", "{\"a\":[" + TEA + "]}");
            publish("generic.array", "[[" + TEA + "]]");
            publish("generic.message", "[" + TEA + "]");
            assertThat(List.of(next(seen), next(seen), next(seen))).containsOnly(List.of(ORDER));
            publish("generic.text", "no JSON");
            publish("generic.any", "[\"no JSON\"]");
            assertThat(List.of(next(seen), next(seen))).containsOnly(List.of("no JSON"));
        });
    }

    private ApplicationContextRunner annotated() {
        return application(Annotated.class, Tenants.class).withPropertyValues("rank.header=level");
    }
}
