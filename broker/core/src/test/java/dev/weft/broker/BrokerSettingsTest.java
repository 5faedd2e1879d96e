package dev.weft.broker;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BrokerSettingsTest {
    private final BrokerSettings defaults = BrokerSettings.named("a");

    @Test
    void valuesThatCannotWorkAreRefusedWithTheRemedy() {
        assertRefused(() -> BrokerSettings.named("a\nb"), "'a\\u000ab'");
        assertRefused(() -> BrokerSettings.named("a".repeat(65)), "1 to 64 bytes");
        assertRefused(() -> defaults.withMemoryBudget(64 << 20), "Raise it to 512 MiB, or lower max-message to 8 MiB");
        assertRefused(() -> defaults.withMaxMessage(0), "from 1 B to 1 GiB");
        assertRefused(() -> defaults.withMaxClients(0), "from 1 to 100000");
        assertRefused(() -> defaults.withStallLimit(Duration.ZERO), "from 1 s");
        assertRefused(() -> defaults.withGroupGrace(Duration.ofDays(2)), "to 1 day");
        assertRefused(() -> defaults.withInsecure().withTlsDir(Path.of("tls")), "Remove one");
    }

    @Test
    void budgetMustFitTheHeap() {
        assertRefused(() -> Broker.start(defaults.withMemoryBudget(1L << 50)), "-Xmx");
    }

    private static void assertRefused(ThrowingCallable action, String words) {
        assertThatIllegalArgumentException().isThrownBy(action).withMessageContaining(words);
    }
}
