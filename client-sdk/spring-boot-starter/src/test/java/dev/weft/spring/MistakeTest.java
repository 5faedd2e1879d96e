package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.Token;
import dev.weft.client.proxy.WeftClients;
import dev.weft.client.proxy.WeftPublish;
import jakarta.validation.Valid;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.bind.annotation.RequestHeader;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A listener that cannot work stops the start. */
class MistakeTest extends WithBroker {
    static class Neither {
        @WeftListener("a")
        void on() {}
    }

    static class Both {
        @WeftListener(value = "a", group = "g", broadcast = true)
        void on() {}
    }

    static class BadPattern {
        @WeftListener(value = "a.>.b", group = "g")
        void on() {}
    }

    static class Unset {
        @WeftListener(value = "a", group = "${missing}")
        void on() {}
    }

    static class NoThreads {
        @WeftListener(value = "a", group = "g", concurrency = "0")
        void on() {}
    }

    static class BroadcastReply {
        @WeftListener(value = "a", broadcast = true)
        String on() {
            return "";
        }
    }

    static class TwoPayloads {
        @WeftListener(value = "a.{region}", group = "g")
        void on(String region, Order order) {}
    }

    static class StrayToken {
        @WeftListener(value = "a.*", group = "g")
        void on(@Token String region) {}
    }

    static class OddHeader {
        @WeftListener(value = "a", group = "g")
        void on(@Header Order order) {}
    }

    static class MonoPayload {
        @WeftListener(value = "a", group = "g")
        void on(Mono<Order> order) {}
    }

    static class UnconsumedFlux {
        @WeftListener(value = "a", group = "g")
        void on(Flux<Order> orders) {}
    }

    static class Vague {
        @WeftListener(value = "a", group = "g")
        Mono<?> on() {
            return Mono.empty();
        }
    }

    static class NestedMono {
        @WeftListener(value = "a", group = "g")
        Mono<Mono<Void>> on() {
            return Mono.just(Mono.empty());
        }
    }

    static class PlainFuture {
        @WeftListener(value = "a", group = "g")
        Future<String> on() {
            return CompletableFuture.completedFuture("");
        }
    }

    static class Detached {
        @Async
        @WeftListener(value = "a", group = "g")
        void on() {}
    }

    @Async
    static class AllDetached {
        @WeftListener(value = "a", group = "g")
        void on() {}
    }

    static class Attached {
        @WeftListener(value = "a", stream = "s", consumer = "c")
        void on() {}
    }

    @Async
    static class DetachedHeir extends Attached {}

    static class Expression {
        @WeftListener(value = "a", group = "#{@names.group}")
        void on() {}
    }

    static class NoConsumer {
        @WeftListener(value = "a", stream = "s")
        void on() {}
    }

    static class DurableGroup {
        @WeftListener(value = "a", stream = "s", consumer = "c", group = "g")
        void on() {}
    }

    static class DurableFlux {
        @WeftListener(value = "a", stream = "s", consumer = "c")
        Mono<Void> on(Flux<String> all) {
            return all.then();
        }
    }

    static class NowhereToGo {
        @WeftListener(value = "a", stream = "s", consumer = "c", attempts = "3")
        void on() {}
    }

    static class OddBackoff {
        @WeftListener(value = "a", stream = "s", consumer = "c", backoff = "soon")
        void on() {}
    }

    static class BatchOfOne {
        @WeftListener(value = "a", stream = "s", consumer = "c", batch = "10")
        void on(String text) {}
    }

    static class HugeBatch {
        @WeftListener(value = "a", stream = "s", consumer = "c", batch = "8193")
        void on(List<String> texts) {}
    }

    static class Forwarding {
        @SendTo("b")
        @WeftListener(value = "a", group = "g")
        String on() {
            return "";
        }
    }

    static class RabbitChannel {
        @WeftListener(value = "a", group = "g")
        void on(Order order, Channel channel) {}
    }

    static class KafkaKey {
        @WeftListener(value = "a", group = "g")
        void on(
                @org.springframework.messaging.handler.annotation.Header(
                                name = "kafka_receivedMessageKey",
                                required = false)
                        String key) {}
    }

    static class WebHeader {
        @WeftListener(value = "a", group = "g")
        void on(@RequestHeader String tenant) {}
    }

    static class HeadersInAHashMap {
        @WeftListener(value = "a", group = "g")
        void on(@Headers HashMap<String, Object> headers) {}
    }

    static class TwoSources {
        @WeftListener(value = "a", group = "g")
        void on(@Header @Payload String text) {}
    }

    static class PayloadExpression {
        @WeftListener(value = "a", group = "g")
        void on(@Payload("item") String item) {}
    }

    static class NoValidator {
        @WeftListener(value = "a", group = "g")
        void on(@Valid Order order) {}
    }

    static class UntypedMessage {
        @WeftListener(value = "a", group = "g")
        void on(Message<?> message) {}
    }

    static class MessagesWithoutBatch {
        @WeftListener(value = "a", group = "g")
        void on(List<Message<Order>> messages) {}
    }

    static class UnknownVariable<T> {
        @WeftListener(value = "a", group = "g")
        void on(List<T> values) {}
    }

    static class BatchOfHeaders {
        @WeftListener(value = "a", stream = "s", consumer = "c", batch = "10")
        void on(@org.springframework.messaging.handler.annotation.Header List<String> key) {}
    }

    static class OddStartup {
        @WeftListener(value = "a", group = "g", autoStartup = "no")
        void on() {}
    }

    static class OddId {
        @WeftListener(value = "a", group = "g", id = "a/b")
        void on() {}
    }

    static class KafkaResult {
        @WeftListener(value = "a", group = "g")
        Order on(@Payload Order order) {
            return order;
        }
    }

    interface SpringsHeader {
        @WeftPublish("a")
        void send(@org.springframework.messaging.handler.annotation.Header("tenant") String tenant);
    }

    interface SpringsHeaders {
        @WeftPublish("a")
        void send(@Headers HashMap<String, Object> headers);
    }

    interface SpringsPayload {
        @WeftPublish("a")
        void send(@Payload("item") Order order);
    }

    @ParameterizedTest
    @ValueSource(classes = {SpringsHeader.class, SpringsHeaders.class, SpringsPayload.class})
    void aClientWithSpringsAnnotationsIsToldTheRightImport(Class<?> client) {
        assertThatThrownBy(() -> WeftClients.of(outside).create(client))
                .hasMessageContaining("Import dev.weft.client.proxy.Header");
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(KafkaResult.class, "For events, return void"),
                Arguments.of(Forwarding.class, "return void and publish it"),
                Arguments.of(RabbitChannel.class, "com.rabbitmq.client.Channel, which Weft does not have"),
                Arguments.of(KafkaKey.class, "Take key, weft_subject"),
                Arguments.of(WebHeader.class, "which is not for listeners"),
                Arguments.of(HeadersInAHashMap.class, "Make it a Map<String, Object>"),
                Arguments.of(TwoSources.class, "has both @Header and @Payload"),
                Arguments.of(PayloadExpression.class, "Take the whole payload"),
                Arguments.of(NoValidator.class, "spring-boot-starter-validation"),
                Arguments.of(UntypedMessage.class, "as in Message<String>"),
                Arguments.of(MessagesWithoutBatch.class, "needs a batch"),
                Arguments.of(UnknownVariable.class, "What T stands for is not known"),
                Arguments.of(BatchOfHeaders.class, "its only parameter must be a List"),
                Arguments.of(OddStartup.class, "Make it true or false"),
                Arguments.of(OddId.class, "letters, digits"),
                Arguments.of(NoConsumer.class, "both a stream and a consumer"),
                Arguments.of(DurableGroup.class, "Remove group"),
                Arguments.of(DurableFlux.class, "Take one message at a time"),
                Arguments.of(BatchOfOne.class, "its only parameter must be a List"),
                Arguments.of(HugeBatch.class, "from 1 to 8192"),
                Arguments.of(NowhereToGo.class, "Give a deadLetter subject"),
                Arguments.of(OddBackoff.class, "Write a time like"),
                Arguments.of(Neither.class, "neither a group nor broadcast. Say group ="),
                Arguments.of(Both.class, "both a group and broadcast. Say group ="),
                Arguments.of(BadPattern.class, "> only as the whole last token"),
                Arguments.of(Unset.class, "Set that property"),
                Arguments.of(NoThreads.class, "from 1 to 1024"),
                Arguments.of(BroadcastReply.class, "Give it only a group"),
                Arguments.of(TwoPayloads.class, "Mark all but one with @Token or @Header"),
                Arguments.of(StrayToken.class, "has no {region}"),
                Arguments.of(OddHeader.class, "cannot be made from text"),
                Arguments.of(MonoPayload.class, "Take the payload's own type"),
                Arguments.of(UnconsumedFlux.class, "must return the Mono<Void>"),
                Arguments.of(NestedMono.class, "flatMap"),
                Arguments.of(PlainFuture.class, "CompletableFuture"),
                Arguments.of(Detached.class, "Remove @Async"),
                Arguments.of(AllDetached.class, "Remove @Async"),
                Arguments.of(DetachedHeir.class, "Remove @Async"),
                Arguments.of(Expression.class, "Use a ${...} placeholder"),
                Arguments.of(Vague.class, "Name the type of the reply"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void errorNamesTheMethodAndTheRemedy(Class<?> bean, String remedy) {
        application(bean)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll(bean.getName() + ".on ", remedy));
    }
}
