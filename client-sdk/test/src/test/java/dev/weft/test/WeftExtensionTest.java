package dev.weft.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import reactor.core.publisher.Mono;

class WeftExtensionTest {
    private static final int AT_ONCE = 4;
    private static final Set<String> URLS = ConcurrentHashMap.newKeySet();

    @ExtendWith(WeftExtension.class)
    static class Parallel {
        private static final CyclicBarrier ALL = new CyclicBarrier(AT_ONCE);
        private final Weft listener;

        Parallel(Weft listener) {
            this.listener = listener;
        }

        @RepeatedTest(AT_ONCE)
        void hearsOnlyItself(Weft weft, EmbeddedBroker broker) throws Exception {
            URLS.add(broker.url());
            ALL.await(Exchange.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(weft).isNotSameAs(listener);
            Exchange.assertDelivers(weft, listener);
        }
    }

    static class Shared {
        @RegisterExtension
        static final WeftExtension WEFT = new WeftExtension(settings -> settings.withMaxMessage(1024));

        @BeforeAll
        static void serve(Weft weft) {
            weft.serve("echo", request -> Mono.just(Payload.of(request.text())))
                    .active()
                    .block(Exchange.PATIENCE);
        }

        @RepeatedTest(2)
        void reachesTheResponderOfItsClass(Weft weft, EmbeddedBroker broker) {
            URLS.add(broker.url());
            assertThat(Exchange.weftThreads())
                    .as("the last test's client is closed")
                    .filteredOn("weft-poller"::equals)
                    .hasSize(2);
            assertThat(weft.request("echo", "hi".getBytes(UTF_8))
                            .map(Message::text)
                            .block())
                    .isEqualTo("hi");
            assertThatThrownBy(() -> weft.publish("large", new byte[1025]).block())
                    .isInstanceOfSatisfying(
                            WeftException.class, e -> assertThat(e.reason()).isEqualTo(WeftException.Reason.TOO_LARGE));
        }
    }

    @Test
    void testsThatRunAtOnceHaveABrokerEach() {
        run(Parallel.class, true)
                .assertStatistics(tests -> tests.succeeded(AT_ONCE).failed(0));
        assertThat(URLS).hasSize(AT_ONCE).allSatisfy(Exchange::assertGone);
        assertThat(Exchange.weftThreads()).isEmpty();
    }

    @Test
    void aClassSharesTheBrokerOfItsBeforeAll() {
        run(Shared.class, false).assertStatistics(tests -> tests.succeeded(2).failed(0));
        assertThat(URLS).hasSize(1).allSatisfy(Exchange::assertGone);
        assertThat(Exchange.weftThreads()).isEmpty();
    }

    private static Events run(Class<?> tests, boolean parallel) {
        URLS.clear();
        String prefix = "junit.jupiter.execution.parallel.";
        Events events = EngineTestKit.engine("junit-jupiter")
                .configurationParameters(Map.of(
                        prefix + "enabled",
                        String.valueOf(parallel),
                        prefix + "mode.default",
                        "concurrent",
                        prefix + "config.strategy",
                        "fixed",
                        prefix + "config.fixed.parallelism",
                        String.valueOf(AT_ONCE + 1)))
                .selectors(selectClass(tests))
                .execute()
                .testEvents();
        events.failed().debug();
        return events;
    }
}
