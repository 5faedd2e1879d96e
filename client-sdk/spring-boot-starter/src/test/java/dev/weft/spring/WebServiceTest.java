package dev.weft.spring;

import static dev.weft.spring.WithBroker.next;
import static dev.weft.spring.WithBroker.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.test.EmbeddedBroker;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A whole application with WebFlux and Actuator, from before its broker to its shutdown. */
@Timeout(90)
class WebServiceTest {
    private final HttpClient http = HttpClient.newHttpClient();
    private String base;

    @EnableAutoConfiguration
    @RestController
    static class Gateway implements WeftErrorHandler {
        final BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        final CompletableFuture<Void> gate = new CompletableFuture<>();

        @Autowired
        private Weft weft;

        @WeftListener(value = "news", broadcast = true)
        void onNews(String text) {
            seen.add(text);
        }

        @WeftListener(value = "price", group = "pricing")
        String price() {
            return "42";
        }

        @GetMapping("/price")
        Mono<String> getPrice() {
            seen.add("asked");
            return Mono.fromFuture(gate)
                    .then(weft.request("price", new byte[0]))
                    .map(Message::text);
        }

        @EventListener(ContextClosedEvent.class)
        void onClosing() {
            gate.completeOnTimeout(null, 300, TimeUnit.MILLISECONDS);
        }

        @Override
        public void onError(String listener, Throwable error, Message message) {
            seen.add(((WeftException) error).reason());
        }
    }

    @Test
    void waitsForItsBrokerOutlivesItAndStopsAfterTheWebServer(@TempDir Path directory) throws Exception {
        String url = "ipc://" + directory;
        try (ConfigurableApplicationContext context = SpringApplication.run(
                Gateway.class,
                "--weft.url=" + url,
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--spring.main.banner-mode=off",
                "--management.endpoints.web.exposure.include=health,weftlisteners",
                "--management.endpoint.health.probes.enabled=true",
                "--management.endpoint.health.show-details=always")) {
            base = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
            Gateway gateway = context.getBean(Gateway.class);
            assertThat(status("readiness")).isEqualTo(503);
            assertThat(status("liveness")).isEqualTo(200);
            assertThat(get("/actuator/health/weft").get().body()).contains("DOWN", "no broker", "Gateway.onNews");

            try (var broker = EmbeddedBroker.startAt(url)) {
                until(() -> status("readiness") == 200);
                assertThat(status("weft")).isEqualTo(200);
                broker.connect().publish("news", Payload.of("one")).block();
                assertThat(next(gateway.seen)).isEqualTo("one");

                String id = Gateway.class.getName() + ".price";
                assertThat(change(id, "PAUSED").body()).contains(id + "\":\"PAUSED");
                assertThat(get("/actuator/weftlisteners").get().body())
                        .contains("onNews\":\"ACTIVE", "price\":\"PAUSED");
                assertThat(status("readiness")).isEqualTo(200);
                assertThat(change("nobody", "PAUSED").statusCode()).isEqualTo(400);
                assertThat(change(id, "STOPPED").statusCode()).isEqualTo(400);
                assertThat(change(id, "RESUMED").statusCode()).isEqualTo(200);
            }
            assertThat(next(gateway.seen)).isEqualTo(WeftException.Reason.GAP);
            assertThat(status("readiness")).isEqualTo(503);

            try (var broker = EmbeddedBroker.startAt(url)) {
                until(() -> status("readiness") == 200);
                assertThat(context.getBean(Weft.class)
                                .publish("news", Payload.of("two"))
                                .toFuture())
                        .succeedsWithin(Duration.ofSeconds(20));
                assertThat(next(gateway.seen)).isEqualTo("two");

                CompletableFuture<HttpResponse<String>> price = get("/price");
                assertThat(next(gateway.seen)).isEqualTo("asked");
                context.close();
                assertThat(price.get().body()).isEqualTo("42");
            }
        }
    }

    private HttpResponse<String> change(String listener, String state) throws Exception {
        return http.send(
                HttpRequest.newBuilder(URI.create(base + "/actuator/weftlisteners/" + listener))
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString("{\"state\":\"" + state + "\"}"))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private int status(String health) throws Exception {
        return get("/actuator/health/" + health).get().statusCode();
    }

    private CompletableFuture<HttpResponse<String>> get(String path) {
        return http.sendAsync(
                HttpRequest.newBuilder(URI.create(base + path)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
