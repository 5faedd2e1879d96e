package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.OpenFiles;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientLimitsTest {
    @ParameterizedTest
    @CsvSource({"524288, 10000, 32", "17264, 10000, 32", "17263, 9999, 32", "1024, 181, 32", "128, 13, 13", "4, 1, 1"})
    void theHighestLimitComesDownUntilPeersHaveRoom(int openFiles, int main, int partition) {
        var wanted = List.of(broker(NamedBroker.MAIN, 10_000), broker("shop", 32));

        assertThat(ClientLimits.fit(wanted, new OpenFiles(openFiles)))
                .extracting(each -> each.broker().maxClients())
                .containsExactly(main, partition);
    }

    private static PartitionSettings broker(String name, int maxClients) {
        return new PartitionSettings(
                name,
                Optional.empty(),
                BrokerSettings.named(name).withMaxClients(maxClients),
                Optional.empty(),
                Optional.empty());
    }
}
