package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.Token;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.scheduling.annotation.Async;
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

    static Stream<Arguments> mistakes() {
        return Stream.of(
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
