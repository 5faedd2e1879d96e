package dev.weft.system;

import static dev.weft.system.Typist.fail;
import static dev.weft.system.Typist.succeed;
import static dev.weft.system.Typist.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.system.lab.Browser;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

/** An operator finds a member that has stopped working, on a broker other than its stream's, and disconnects it. */
@Extended
class LaggingConsumerTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void itsLagShowsEverywhereAndOnlyAnOperatorCanHandItsWorkToAnother() {
        Host store = lab.localHost();
        Host edge = store.twin("edge");
        String storeUrl = "tcp://127.0.0.1:" + freePort();
        String edgeUrl = "tcp://127.0.0.1:" + freePort();
        String http = "127.0.0.1:" + freePort();
        store.broker("--data", "data", "--listen", storeUrl, "--insecure", "--http", http)
                .awaitLog("ready");
        Child broker = edge.broker("--listen", edgeUrl, "--peer", storeUrl, "--insecure")
                .awaitLog("ready");
        succeed(edge, "stream add orders --subjects orders.>");

        try (Weft weft =
                Weft.connect(WeftOptions.defaults().withUrls(edge.url()).withName("stuck"))) {
            weft.streams()
                    .publishAll("orders.eu", Flux.range(1, 2478).map(n -> Payload.of("order " + n)))
                    .blockLast(Wait.PATIENCE);
            var told = weft.events()
                    .filter(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                    .next()
                    .toFuture();
            var held = new CopyOnWriteArrayList<Delivery>();
            weft.streams()
                    .consume("orders", Consume.named("billing").ackWait(Duration.ofDays(1)))
                    .subscribe(new BaseSubscriber<Delivery>() {
                        @Override
                        protected void hookOnSubscribe(Subscription subscription) {
                            request(5);
                        }

                        @Override
                        protected void hookOnNext(Delivery delivery) {
                            held.add(delivery);
                        }
                    });
            Wait.patiently("the lag")
                    .untilAsserted(() -> assertThat(succeed(edge, "clients").output())
                            .containsPattern("stuck .* 2,478 behind on orders/billing"));
            assertThat(succeed(store, "top --count 1 --interval 100ms").output())
                    .containsPattern("orders/billing +2,478 .* behind");
            Child doctor = type(edge, "doctor");
            doctor.awaitExit();
            assertThat(doctor.output()).containsPattern("warning +consumers +.*'billing'.* 2,478 behind");
            assertPageShowsLag(store, http);

            Child healthy =
                    type(store, "stream consume orders billing --count 2478").awaitOutput("order 2478\n");
            assertThat(fail(edge.with("WEFT_URL", edgeUrl), "disconnect stuck", 1))
                    .contains("'anonymous' may not disconnect");
            assertThat(fail(store, "disconnect stuck", 1)).contains("no client 'stuck'");
            assertThat(healthy.output()).doesNotContain("order 1\n");
            assertThat(told).isNotDone();

            succeed(edge, "disconnect stuck --reason hangs");
            assertThat(told)
                    .succeedsWithin(Wait.PATIENCE)
                    .extracting(ConnectionEvent::detail)
                    .asString()
                    .contains("An operator has disconnected this client", "hangs");
            assertThat(healthy.awaitSuccess().output()).hasLineCount(2478).contains("order 1\n");
            assertThat(held).hasSize(5);
            broker.awaitLog("hangs");
            Wait.patiently("no lag")
                    .untilAsserted(() -> assertThat(succeed(edge, "clients").output())
                            .contains("stuck")
                            .doesNotContain("behind"));
        }
    }

    private void assertPageShowsLag(Host host, String http) {
        var browser = new Browser(host, lab.file("chromium"));
        try {
            browser.open("http://" + http);
            browser.awaitText("#consumers", "billing", "2.5k", "behind");
            assertThat(browser.complaints()).isEmpty();
        } finally {
            browser.quit();
        }
    }

    private static int freePort() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
