package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

@Timeout(60)
class WaitForBrokerTest {
    @TempDir
    Path directory;

    @Test
    void whatIsAskedBeforeTheBrokerStartsHappensAfterIt() {
        try (Weft weft = Weft.connect(waiting("ipc://" + directory))) {
            var received = weft.subscribe("early").next().toFuture();
            weft.serve("echo", request -> Mono.just(Payload.of(request.payload())));
            var published = weft.publish("early", Payload.of("bird")).toFuture();
            ConnectionEvent waiting = weft.events().blockFirst();
            assertThat(waiting.type()).isEqualTo(ConnectionEvent.Type.DISCONNECTED);
            assertThat(waiting.detail()).contains("no broker yet", directory.toString());
            assertThat(weft.isConnected()).isFalse();
            assertThat(published).isNotDone();

            try (Broker broker = Broker.start(
                    BrokerSettings.named("late").withListen(List.of(new FabricUrl("ipc", directory.toString()))))) {
                assertThat(received.join().text()).isEqualTo("bird");
                assertThat(weft.request("echo", Payload.of("x")).block().text()).isEqualTo("x");
                assertThat(weft.isConnected()).isTrue();
                weft.close();
            }
        }
    }

    @Test
    void aRequestThatTimesOutWithoutABrokerSaysSo() {
        try (Weft weft = Weft.connect(waiting("ipc://" + directory).withRequestTimeout(Duration.ofMillis(20)))) {
            assertThatThrownBy(weft.request("echo", Payload.of("x"))::block)
                    .hasFieldOrPropertyWithValue("reason", WeftException.Reason.TIMEOUT)
                    .hasMessageContaining("has no broker");
        }
    }

    @Test
    void aUrlThatCanNeverWorkFailsAtOnce() {
        assertThatThrownBy(() -> Weft.connect(waiting("nats://localhost:1"))).hasMessageContaining("No fabric serves");
    }

    @Test
    void aClientThatNeverHadABrokerDrainsAndGivesUpAtItsLimit() {
        Weft idle = Weft.connect(waiting("ipc://" + directory));
        idle.subscribe("s").subscribe();
        idle.drain().block(Duration.ofSeconds(20));

        try (Weft weft = Weft.connect(waiting("ipc://" + directory).withReconnectLimit(Duration.ofMillis(200)))) {
            assertThatThrownBy(weft.subscribe("s")::blockFirst).hasMessageContaining("no broker yet");
        }
    }

    private static WeftOptions waiting(String url) {
        return WeftOptions.defaults().withUrls(url).withWaitForBroker(true);
    }
}
