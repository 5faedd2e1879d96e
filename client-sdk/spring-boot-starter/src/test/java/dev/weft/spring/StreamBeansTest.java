package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StreamBeansTest {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    @Test
    void aBeanNeverTakesAStreamsReplicasAway() {
        StreamSpec bean = ORDERS.withMaxAge(Duration.ofDays(7));

        assertThat(StreamBeans.settingsFor(bean, ORDERS.withReplicas(3))).isEqualTo(bean.withReplicas(3));
        assertThat(StreamBeans.settingsFor(bean.withSync(false), ORDERS.withReplicas(5)))
                .isEqualTo(bean.withReplicas(5));
        assertThat(StreamBeans.settingsFor(bean.withReplicas(3), ORDERS)).isEqualTo(bean.withReplicas(3));
    }
}
