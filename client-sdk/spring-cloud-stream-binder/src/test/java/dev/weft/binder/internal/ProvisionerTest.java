package dev.weft.binder.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.Permission;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.StreamSpec;
import dev.weft.test.EmbeddedBroker;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.util.unit.DataSize;

@Timeout(60)
class ProvisionerTest {
    @Test
    void aClientThatMayNotListFindsItsOwnStreamsAndAddsOnlyIfItIsToldTo() {
        var permission = new Permission(
                List.of("*"),
                Permission.Patterns.ALL,
                Permission.Patterns.ALL,
                true,
                false,
                new Permission.Streams(List.of(), List.of("orders", "jobs")));
        try (var broker = EmbeddedBroker.start(settings -> settings.withPermissions(List.of(permission)))) {
            Weft weft = broker.connect();
            StreamSpec orders = StreamSpec.of("orders", "orders").withMaxBytes(1 << 30);
            weft.streams().add(orders).block();

            assertThat(provisioner(weft, false).streamOf("orders").block()).isEqualTo(orders);
            assertThatThrownBy(provisioner(weft, false).streamOf("jobs")::block).hasMessageContaining("add-streams");
            assertThat(provisioner(weft, true).streamOf("jobs").block()).isEqualTo(StreamSpec.of("jobs", "jobs"));
        }
    }

    private static Provisioner provisioner(Weft weft, boolean adds) {
        return new Provisioner(
                weft,
                WeftOptions.defaults(),
                new Settings.ForStreams(adds, 1, Duration.ZERO, DataSize.ofBytes(0)),
                List.of());
    }
}
