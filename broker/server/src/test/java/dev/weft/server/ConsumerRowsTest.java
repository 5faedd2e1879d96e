package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.StoreStatus;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsumerRowsTest {
    private List<ConsumerReport> worst = List.of();
    private int count;

    @Test
    void tenThousandAbandonedOnesDoNotHideOneThatIsBehind() {
        var rows = new ConsumerRows((some, all) -> {
            worst = some;
            count = all;
        });
        ConsumerFacts[] all = new ConsumerFacts[10_000];
        Arrays.setAll(all, id -> consumer(id, 90_000, ConsumerFacts.UNATTENDED));
        all[7777] = consumer(7777, 2000, ConsumerFacts.BEHIND, 0xab);
        var stream = new StreamFacts(
                1, 0, StreamSpec.of("orders", "orders.>").config(), "a", 1, 0, 0, 0, 0, 0, List.of(all), "", false);

        rows.accept(new StoreStatus(List.of(stream), 0, 0, 0, null));

        assertThat(worst)
                .hasSize(Report.MAX_ROWS)
                .startsWith(
                        new ConsumerReport("orders", "c7777", "behind", 2000, 0, 50, 1, List.of("00000000000000ab")));
        assertThat(count).isEqualTo(10_000);

        rows.accept(new StoreStatus(List.of(), 0, 0, 0, null));
        assertThat(worst).isEmpty();
    }

    private static ConsumerFacts consumer(long id, long lag, String state, long... clients) {
        return new ConsumerFacts(id, "c" + id, ">", 1, lag, 0, 0, false, state, 50, clients);
    }
}
