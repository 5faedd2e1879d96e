package dev.weft.binder.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class SettingsTest {
    @Test
    void aBindingsOwnValueWinsOverTheDefault() {
        Settings settings = of(Map.of(
                "spring.cloud.stream.weft.default.consumer.ack-wait", "5s",
                "spring.cloud.stream.weft.default.consumer.dlq-name", "all",
                "spring.cloud.stream.weft.bindings.onOrder-in-0.consumer.dlq-name", "own"));

        assertThat(settings.binding("onOrder-in-0").getConsumer())
                .extracting("ackWait", "dlqName")
                .containsExactly(Duration.ofSeconds(5), "own");
    }

    @Test
    void aPropertyOfAnotherBinderIsRefused() {
        Settings settings = of(Map.of("spring.cloud.stream.weft.bindings.in.consumer.auto-bind-dlq", "true"));

        assertThatThrownBy(() -> settings.binding("in")).hasStackTraceContaining("auto-bind-dlq");
    }

    @Test
    void streamsGetTheirReplicasAndRetention() {
        Settings settings = of(Map.of(
                "spring.cloud.stream.weft.binder.replicas", "3", "spring.cloud.stream.weft.binder.max-size", "1MB"));

        assertThat(settings.streams().spec("s", "a"))
                .isEqualTo(StreamSpec.of("s", "a").withReplicas(3).withMaxBytes(1 << 20));
        assertThatThrownBy(of(Map.of("spring.cloud.stream.weft.binder.replicas", "2"))::streams)
                .hasStackTraceContaining("Choose 1, 3 or 5");
    }

    private static Settings of(Map<String, Object> properties) {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", properties));
        return new Settings(environment);
    }
}
