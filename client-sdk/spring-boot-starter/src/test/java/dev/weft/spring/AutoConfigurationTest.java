package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.weft.client.Profile;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.codec.Codecs;
import dev.weft.client.proxy.WeftClients;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AutoConfigurationTest extends WithBroker {
    @Test
    void everyOptionHasAProperty() {
        plainApplication()
                .withPropertyValues(
                        "weft.url=" + broker.url() + ", " + broker.url(),
                        "weft.name=till",
                        "weft.tls-dir=/etc/weft/tls",
                        "weft.wait-for-broker=false",
                        "weft.connect-timeout=11s",
                        "weft.publish-timeout=12s",
                        "weft.request-timeout=13s",
                        "weft.reconnect-limit=14s",
                        "weft.close-timeout=15s",
                        "weft.memory-budget=16MB",
                        "weft.profile=latency",
                        "weft.core=0",
                        "weft.inline-handlers=true",
                        "weft.flush-at-exit=true",
                        "weft.lanes=false")
                .withBean(Weft.class, broker::connect)
                .run(context -> assertThat(context.getBean(WeftOptions.class))
                        .usingRecursiveComparison()
                        .isEqualTo(WeftOptions.defaults()
                                .withUrls(broker.url() + "," + broker.url())
                                .withName("till")
                                .withTlsDir(Path.of("/etc/weft/tls"))
                                .withConnectTimeout(Duration.ofSeconds(11))
                                .withPublishTimeout(Duration.ofSeconds(12))
                                .withRequestTimeout(Duration.ofSeconds(13))
                                .withReconnectLimit(Duration.ofSeconds(14))
                                .withCloseTimeout(Duration.ofSeconds(15))
                                .withMemoryBudget(16 << 20)
                                .withProfile(Profile.LATENCY)
                                .withCore(0)
                                .withInlineHandlers(true)
                                .withLanes(false)));
    }

    @Test
    void defaultsAreTheClientsButForWaitingAndTheExit() {
        plainApplication()
                .withPropertyValues("spring.application.name=shop")
                .run(context -> assertThat(context.getBean(WeftOptions.class))
                        .usingRecursiveComparison()
                        .isEqualTo(WeftOptions.defaults()
                                .withUrls(broker.url())
                                .withName("shop-" + ProcessHandle.current().pid())
                                .withWaitForBroker(true)
                                .withFlushAtExit(false)));
    }

    @Test
    void clientFlushesAtExitIfSpringWillNotCloseIt() {
        plainApplication()
                .withPropertyValues("spring.main.register-shutdown-hook=false")
                .run(context -> assertThat(context.getBean(WeftOptions.class).flushesAtExit())
                        .isTrue());
    }

    @Test
    @Tag(SPRING_BOOT_4)
    void metadataDescribesEveryOption() throws IOException {
        var described = new ArrayList<String>();
        JsonNode metadata = JsonMapper.shared()
                .readTree(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
        for (JsonNode property : metadata.get("properties")) {
            assertThat(property.path("description").asString()).isNotBlank();
            described.add(property.get("name").asString().replace("-", ""));
        }

        assertThat(described)
                .containsAll(Stream.of(WeftOptions.class.getMethods())
                        .map(method -> method.getName().toLowerCase(Locale.ROOT))
                        .filter(name -> name.matches("with(?!metrics|observations).*"))
                        .map(name -> name.replace("withurls", "withurl").replaceFirst("with", "weft."))
                        .toList());
    }

    @Test
    void badValueIsRefusedByTheNameOfItsProperty() {
        plainApplication()
                .withPropertyValues("weft.memory-budget=1KB")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("weft.memory-budget", "1 MiB or more"));
    }

    static class Echo {
        @WeftListener(value = "echo", group = "g")
        Order echo(Order order) {
            return order;
        }
    }

    @Test
    void meterRegistryOfTheApplicationIsUsed() {
        application(Echo.class).withBean(SimpleMeterRegistry.class).run(context -> {
            assertThat(context.getBean(SimpleMeterRegistry.class).getMeters())
                    .anyMatch(meter -> meter.getId().getName().startsWith("weft.client."));
        });
    }

    @Test
    void beansGiveWayToTheApplications() {
        Weft own = broker.connect();
        application(Echo.class)
                .withBean("own", Weft.class, () -> own)
                .withBean("ownOptions", WeftOptions.class, WeftOptions::defaults)
                .withBean("ownCodecs", Codecs.class, Codecs::defaults)
                .withBean("ownClients", WeftClients.class, () -> WeftClients.of(own))
                .withBean("ownAvailability", ApplicationAvailabilityBean.class)
                .withBean("weftHealthIndicator", String.class, () -> "own")
                .run(context -> {
                    Stream.of(
                                    Weft.class,
                                    WeftOptions.class,
                                    Codecs.class,
                                    WeftClients.class,
                                    WeftErrorHandler.class,
                                    ApplicationAvailability.class)
                            .forEach(type -> assertThat(context).hasSingleBean(type));
                    assertThat(context.getBean("weftHealthIndicator")).isEqualTo("own");
                    assertThat(ask("echo", "{\"unitCount\":2}")).contains("2");
                });
    }

    @Test
    void healthAndProbesCanBeTurnedOff() {
        plainApplication()
                .withPropertyValues("management.health.weft.enabled=false", "weft.probes=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean("weftHealthIndicator")
                        .doesNotHaveBean(ApplicationAvailability.class));
    }

    @Test
    void clientThatHasEndedBreaksLiveness() {
        application(Echo.class).run(context -> {
            AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
            ApplicationAvailability availability = context.getBean(ApplicationAvailability.class);
            assertThat(availability.getLivenessState()).isEqualTo(LivenessState.CORRECT);

            context.getBean(Weft.class).close();

            until(() -> availability.getLivenessState() == LivenessState.BROKEN);
        });
    }

    @Test
    void startFailsWithoutABrokerIfToldNotToWait(@TempDir Path directory) {
        plainApplication()
                .withPropertyValues("weft.url=ipc://" + directory, "weft.wait-for-broker=false")
                .run(context -> assertThat(context).getFailure().hasMessageContaining(directory.toString()));
    }

    static class Keyed {
        @WeftListener(value = "keyed", group = "g", byKey = true, concurrency = "3")
        void on() {}
    }

    @Test
    void healthNamesAnInactiveListenerOnce(@TempDir Path directory) {
        application(Keyed.class)
                .withPropertyValues("weft.url=ipc://" + directory)
                .run(context -> assertThat(ShownHealth.of(context).details())
                        .containsEntry("inactiveListeners", List.of(Keyed.class.getName() + ".on")));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void logSaysWhatEachListenerGets(CapturedOutput output) {
        var logger = (Logger) LoggerFactory.getLogger(WeftListener.class);
        logger.setLevel(Level.INFO);
        try {
            application(Echo.class, Keyed.class)
                    .run(context -> assertThat(output.getAll())
                            .containsOnlyOnce("Echo.echo answers requests to 'echo', and gets no publications")
                            .containsOnlyOnce("Keyed.on gets publications to 'keyed', in the group 'g'"));
        } finally {
            logger.setLevel(null);
        }
    }

    @Test
    void serviceThatNeverHadABrokerStopsWithoutWaiting(@TempDir Path directory) {
        application(Echo.class, ListenerTest.Fragile.class)
                .withPropertyValues("weft.url=ipc://" + directory, "weft.close-timeout=1h")
                .run(context -> assertThat(ShownHealth.of(context).status()).isEqualTo("DOWN"));

        assertThat(failures).isEmpty();
    }
}
