package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.stream.StreamSpec;
import dev.weft.test.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.stream.binding.BindingsLifecycleController;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.ConfigurableApplicationContext;

/** Bindings that are paused, lose their stream, or meet a fatal error. */
class InterruptionTest extends WithBroker {
    private static final String LATEST = ".bindings.watch-in-0.group=g\n.weft.default.consumer.start-offset=latest\n";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPausedBindingGetsNothingAndThenMissesNothing(boolean hasGroup) throws Exception {
        String subject = "paused-" + hasGroup;
        try (var application = watch(subject, hasGroup)) {
            BlockingQueue<String> seen = application.getBean(Shop.class).seen;
            var bindings = application.getBean(BindingsLifecycleController.class);
            publish(subject, "a");
            assertThat(next(1, seen)).containsExactly("a");

            bindings.pause("watch-in-0");
            publish(subject, "b", "c");
            assertThat(seen.poll(300, TimeUnit.MILLISECONDS)).isNull();
            assertThat(bindings.queryStates())
                    .anySatisfy(binding ->
                            assertThat(binding).containsEntry("state", "paused").containsEntry("pausable", true));
            assertThat(ShownHealth.of(application).status()).isEqualTo("UP");
            bindings.resume("watch-in-0");
            assertThat(next(2, seen)).containsExactly("b", "c");

            String[] numbers =
                    IntStream.range(0, 2000).mapToObj(Integer::toString).toArray(String[]::new);
            publish(subject, numbers);
            for (int i = 0; i < 20; i++) {
                bindings.pause("watch-in-0");
                bindings.resume("watch-in-0");
                Thread.sleep(i);
            }
            assertThat(next(numbers.length, seen)).containsExactly(numbers);

            bindings.pause("watch-in-0");
            publish(subject, "is not waited for");
        }
    }

    /** Another service adds it, so that it has messages before the binding is back. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBindingThatTakesOnlyNewMessagesGetsAllOfAStreamThatIsAddedLateOrAgain(boolean hasGroup) throws Exception {
        String subject = "again-" + hasGroup;
        try (var application = watch(subject, hasGroup, ".weft.binder.add-streams=false")) {
            BlockingQueue<String> seen = application.getBean(Shop.class).seen;
            for (String round : List.of("late", "again")) {
                streams.add(StreamSpec.of(subject, subject)).block();
                publish(subject, round + 1, round + 2);
                assertThat(next(2, seen)).containsExactly(round + 1, round + 2);
                assertThat(ShownHealth.of(application).status()).isEqualTo("UP");

                streams.remove(subject).block();
                until(() -> ShownHealth.of(application).status().equals("DOWN"));
            }
        }
    }

    @Test
    void aBindingWithNoGroupThatStartsBeforeItsBrokerGetsWhatIsSentAtOnce(@TempDir Path directory) throws Exception {
        String url = "ipc://" + directory;
        try (var application = Shop.start(url, "watch", ".bindings.watch-in-0.destination=events.new");
                var late = EmbeddedBroker.startAt(url)) {
            application.getBean(StreamBridge.class).send("events.new", "hello");
            assertThat(next(1, application.getBean(Shop.class).seen)).containsExactly("hello");
            application.close();
        }
    }

    @Test
    @Tag("spring-boot-4")
    void aPausedContextTakesNothingUntilItIsRestarted() throws Exception {
        try (var application = watch("cached", true)) {
            BlockingQueue<String> seen = application.getBean(Shop.class).seen;
            consumerOf("cached");
            application.pause();
            publish("cached", "a");
            assertThat(seen.poll(300, TimeUnit.MILLISECONDS)).isNull();

            application.restart();
            assertThat(next(1, seen)).containsExactly("a");
            application.getBean(StreamBridge.class).send("cached", "b");
            assertThat(next(1, seen)).containsExactly("b");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"as it enters", "in a task of its own"})
    void aFluxThatAFatalErrorHasStoppedIsUnhealthyAtOnceAndTakesNoMore(String where) {
        String stream = where.replace(' ', '-');
        try (var application = Shop.start(broker.url(), "doomed", """
                .bindings.doomed-in-0.destination=%s
                .bindings.doomed-in-0.group=g
                .weft.default.consumer.early-ack=true
                .weft.default.consumer.ack-wait=1h
                """.formatted(stream))) {
            assertThat(ShownHealth.of(application).status()).isEqualTo("UP");
            publish(stream, where);
            until(() -> ShownHealth.of(application).status().equals("DOWN"));
            publish(stream, "kept");
        }
        assertThat(consumerOf(stream).lag()).isPositive();
    }

    @Test
    void aFluxThatAnUntracedFatalErrorHasStoppedIsUnhealthyOnceItKeepsAMessageWaiting() {
        try (var application = Shop.start(broker.url(), "doomed", """
                .bindings.doomed-in-0.destination=doomed
                .weft.default.consumer.ack-wait=1s
                weft.close-timeout=100ms
                """)) {
            assertThat(ShownHealth.of(application).status()).isEqualTo("UP");
            publish("doomed", Collections.nCopies(20, "in a task of others").toArray(String[]::new));
            until(() -> ShownHealth.of(application).status().equals("DOWN"));
        }
    }

    private ConfigurableApplicationContext watch(String subject, boolean hasGroup, String... more) {
        return Shop.start(
                broker.url(),
                "watch",
                ".bindings.watch-in-0.destination=" + subject + "\n" + (hasGroup ? LATEST : "")
                        + String.join("\n", more));
    }
}
