package dev.weft.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class EmbeddedStreamsTest {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.*");

    @Test
    void theStoreStartsOnDemandOutlivesARestartAndLeavesNothing() {
        List<String> before = directories();
        List<String> made;
        try (EmbeddedBroker broker = EmbeddedBroker.start()) {
            Weft weft = broker.connect();
            Exchange.assertDelivers(weft, weft);
            assertThatThrownBy(weft.request("nobody", new byte[0])::block).hasMessageContaining("no responders");
            assertThat(Exchange.weftThreads()).as("before a stream is used").doesNotContain("weft-streams");

            weft.streams().add(ORDERS).block();
            weft.streams().publish("orders.eu", Payload.of("before")).block();
            assertThat(Exchange.weftThreads()).contains("weft-streams");
            made = directories().stream().filter(name -> !before.contains(name)).toList();
            broker.restart();
            weft.streams().publish("orders.eu", Payload.of("after")).block();

            assertThat(stored(weft)).containsExactly("before", "after");
            assertThatThrownBy(weft.streams().info("other")::block).hasMessageContaining("There is no stream");
        }
        List<String> left = directories();
        assertThat(made).as("made meanwhile, by other JVMs too").anyMatch(name -> !left.contains(name));
        assertThat(Exchange.weftThreads()).isEmpty();
    }

    @Test
    void aDirectoryOfTheCallersStaysAndItsStreamsCaptureFromTheStart(@TempDir Path data) {
        try (EmbeddedBroker first = EmbeddedBroker.startAt("tcp://127.0.0.1:0", data)) {
            first.connect().streams().add(ORDERS).block();
        }
        try (EmbeddedBroker second = EmbeddedBroker.startAt("tcp://127.0.0.1:0", data)) {
            Weft weft = second.connect();
            weft.publish("orders.eu", Payload.of("plain")).then(weft.flush()).block();

            assertThat(weft.streams().read("orders").blockFirst().message().text())
                    .isEqualTo("plain");
        }
    }

    @Test
    void aStoreThatCannotStartFailsTheCall() {
        try (EmbeddedBroker broker = EmbeddedBroker.start(settings -> settings.withMaxMessage(1024))) {
            assertThatThrownBy(broker.connect().streams().add(ORDERS)::block)
                    .hasMessageContaining("No broker keeps streams");
        }
    }

    private static List<String> stored(Weft weft) {
        return weft.streams()
                .read("orders", Read.fromStart().untilEnd())
                .map(each -> each.message().text())
                .collectList()
                .block();
    }

    private static List<String> directories() {
        return List.of(new File(System.getProperty("java.io.tmpdir"))
                .list((parent, name) -> name.startsWith("weft-streams-")));
    }
}
