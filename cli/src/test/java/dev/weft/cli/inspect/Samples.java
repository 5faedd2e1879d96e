package dev.weft.cli.inspect;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.Latencies;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Totals;
import dev.weft.broker.report.Unreached;
import java.util.ArrayList;
import java.util.List;

/** Reports of a broker with one of each kind of trouble. */
final class Samples {
    private Samples() {}

    /** Of its idle clients there are 5,000, and as many are listed as a report takes. */
    static Report report(long seconds, long messages, Long... latencies) {
        return report(seconds, messages, List.of(), latencies);
    }

    static Report report(long seconds, long messages, List<ConsumerReport> consumers, Long... latencies) {
        List<ClientReport> clients = new ArrayList<>(List.of(
                new ClientReport("1", "billing", "user:ann", "ipc", "pid 7", 1, 0, 9, 1 << 20, 0, 0),
                new ClientReport("2", "checkout", "cert:shop", "tcp", "h:1", 0, messages, 0, 0, 3, 41_000)));
        while (clients.size() < Report.MAX_ROWS) {
            clients.add(new ClientReport("i" + clients.size(), "idle", "anonymous", "tcp", "h:2", 0, 0, 0, 0, 0, 0));
        }
        return new Report(
                "north",
                "weft",
                seconds * 1_000_000_000,
                false,
                new Totals(5002, 3, 1, 0, messages, 2 * messages, 100 * messages, 0, 0, 0, 0, 3, 1 << 20, 64 << 20),
                new Latencies(List.of(1000L, 2000L, 10_000L), List.of(latencies)),
                clients,
                List.of(
                        new SubscriptionReport("1", "billing", 1, "orders.>", "", "hold", 9, 1 << 20, true, 4200),
                        new SubscriptionReport(
                                "i2", "idle", 1, "\u001b[2J\u202e", "", "drop-oldest", 0, 1 << 16, false, 0),
                        new SubscriptionReport("i3", "idle", 1, "orders.>", "pack", "group", 1200, 300, false, 0)),
                List.of(
                        new HoldReport("orders.>", "subscriber", "billing", 5000, List.of("checkout", "south")),
                        new HoldReport("logs.*", "peer", "south", 100, List.of("checkout"))),
                List.of(
                        new LinkReport(
                                "south", "omx", "02:00", true, "fastest", true, 12_340, 90, 2, 65_536, 0, 1, 0,
                                messages),
                        new LinkReport(
                                "south", "tcp", "s:7400", false, "fastest", true, 0, -1, -1, -1, 0, 1, 0, messages)),
                List.of(new Unreached("tcp://w:7400", "refused")),
                consumers,
                consumers.size());
    }
}
