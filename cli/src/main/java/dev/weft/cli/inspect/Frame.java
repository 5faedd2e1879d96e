package dev.weft.cli.inspect;

import static java.util.stream.Collectors.toMap;

import com.grack.nanojson.JsonObject;
import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What {@code weft top} shows at one time. */
sealed interface Frame {
    Map<String, Object> json();

    /** There is no report, for this reason. */
    record Missing(Instant time, String error) implements Frame {
        @Override
        public Map<String, Object> json() {
            return JsonObject.builder()
                    .value("time", time.toString())
                    .value("error", error)
                    .done();
        }
    }

    /** A client or link, with its messages a second if those are known. */
    record Busy<T extends Record>(
            T row, @Nullable Double in, @Nullable Double out) {
        private double both() {
            return in == null || out == null ? 0 : in + out;
        }

        private Map<String, Object> json() {
            return Reports.object(row)
                    .value("messagesInPerSecond", in)
                    .value("messagesOutPerSecond", out)
                    .done();
        }
    }

    /** A report, and the same broker's one before it, without which there are no rates. */
    record Seen(Instant time, Report report, @Nullable Report before) implements Frame {
        @Nullable
        Rates rates() {
            return before == null ? null : Rates.between(before, report);
        }

        /** The busiest first. One that was not listed before has no rates yet, since it need not be new. */
        List<Busy<ClientReport>> clients() {
            Map<String, ClientReport> earlier = before == null
                    ? Map.of()
                    : before.clients().stream().collect(toMap(ClientReport::id, client -> client, (one, _) -> one));
            return report.clients().stream()
                    .map(client ->
                            busy(client, earlier.get(client.id()), ClientReport::messagesIn, ClientReport::messagesOut))
                    .sorted(Comparator.comparingDouble((Busy<ClientReport> client) -> -client.both())
                            .thenComparing(client -> client.row().name()))
                    .toList();
        }

        /** A peer's messages are put down to the link that is in use. */
        List<Busy<LinkReport>> links() {
            return LinksCommand.sorted(report).stream()
                    .map(link -> busy(
                            link, link.inUse() ? earlier(link) : null, LinkReport::messagesIn, LinkReport::messagesOut))
                    .toList();
        }

        List<SubscriptionReport> slow() {
            return report.subscriptions().stream()
                    .filter(SubscriptionReport::slow)
                    .toList();
        }

        @Override
        public Map<String, Object> json() {
            return JsonObject.builder()
                    .value("time", time.toString())
                    .value("name", report.name())
                    .value("mesh", report.mesh())
                    .value("uptimeNs", report.uptimeNs())
                    .value("stopping", report.stopping())
                    .value("rates", rates())
                    .value("totals", report.totals())
                    .value("clients", clients().stream().map(Busy::json).toList())
                    .value("links", links().stream().map(Busy::json).toList())
                    .value("unreached", report.unreached())
                    .value("slow", slow())
                    .value("holds", report.holds())
                    .value("consumers", report.consumers())
                    .value("consumerCount", report.consumerCount())
                    .done();
        }

        private @Nullable LinkReport earlier(LinkReport link) {
            return before == null
                    ? null
                    : before.links().stream()
                            .filter(old -> old.peer().equals(link.peer())
                                    && old.address().equals(link.address()))
                            .findAny()
                            .orElse(null);
        }

        private <T extends Record> Busy<T> busy(T row, @Nullable T old, ToLongFunction<T> in, ToLongFunction<T> out) {
            return before == null || old == null
                    ? new Busy<>(row, null, null)
                    : new Busy<>(
                            row,
                            Rates.perSecond(before, report, in.applyAsLong(row) - in.applyAsLong(old)),
                            Rates.perSecond(before, report, out.applyAsLong(row) - out.applyAsLong(old)));
        }
    }
}
