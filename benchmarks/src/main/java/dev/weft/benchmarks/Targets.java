package dev.weft.benchmarks;

import static dev.weft.harness.bench.WeftCase.WEFT;
import static dev.weft.harness.bench.WeftCase.WEFT_INLINE;
import static dev.weft.harness.bench.WeftCase.WEFT_NO_LANES;
import static dev.weft.harness.bench.WeftCase.WEFT_OMX;
import static dev.weft.harness.bench.WeftCase.WEFT_TCP;
import static dev.weft.harness.bench.WeftCase.WEFT_ZERO_COPY;
import static dev.weft.harness.bench.WeftCase.WEFT_ZERO_COPY_INLINE;

import dev.weft.benchmarks.Target.Bound;
import dev.weft.benchmarks.peers.NatsPortCase;
import dev.weft.benchmarks.peers.Peer;
import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Results;
import dev.weft.harness.bench.Row;
import dev.weft.harness.bench.Sample;
import dev.weft.harness.bench.WeftCase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Weft's speed targets, each with what a run found. One whose rows are missing or failed is never met. */
final class Targets {
    static final List<Measure> SERVICES = List.of(Measure.EVENTS, Measure.JOBS, Measure.CALLS);
    static final Load LARGE_FAN_OUT = new Load(Measure.FAN_OUT, 1 << 16);

    private static final Load PING_PONG = new Load(Measure.PING_PONG, Load.SMALL);
    private static final Load SPARSE = new Load(Measure.SPARSE, Load.SMALL);
    private static final Load ONE_WAY = new Load(Measure.ONE_WAY, Load.SMALL);
    private static final List<Integer> LARGER = List.of(1 << 10, 1 << 16, 1 << 20);

    private final List<Target> all = new ArrayList<>();
    private final Results results;

    Targets(Results results, StartUp startUp) {
        this.results = results;
        addServices();
        addNatsPort();
        addSameHost();
        addTwoHosts();
        addSparse("One host", WEFT, Peer.NATS);
        addSparse("Two hosts, Open-MX", WEFT_OMX, Peer.NATS_ROUTED);
        addLarger("One host", WEFT, List.of(Peer.NATS, Peer.REDIS));
        addLarger("Two hosts, Open-MX", WEFT_OMX, List.of(Peer.NATS_ROUTED, Peer.REDIS_REMOTE));
        addBulk();

        for (Case which : List.of(WEFT, WEFT_NO_LANES, WEFT_OMX, WEFT_TCP)) {
            for (Load load : List.of(ONE_WAY, PING_PONG)) {
                // The smallest object has 16 bytes, and timers allocate a little whatever the traffic.
                double bytes = figure(which, load, row -> row.median(Sample::brokerBytesPerMessage));
                String figure = "Brokers' allocation " + (load.equals(ONE_WAY) ? "a message" : "a request");
                all.add(new Target(which.fullTitle(), figure, Bound.UNDER, 1, " B", bytes));
            }
        }
        all.add(new Target("Start-up", "Broker ready", Bound.AT_MOST, 3, " s", startUp.brokerReadyS()));
        all.add(new Target("Start-up", "`weft pub` done", Bound.AT_MOST, 0.6, " s", startUp.pubDoneS()));
        all.add(new Target("Start-up", "Idle broker resident", Bound.UNDER, 250, " MB", startUp.idleResidentMb()));
    }

    List<Target> all() {
        return List.copyOf(all);
    }

    private void addServices() {
        for (Measure measure : SERVICES) {
            addRate("One host, " + measure, WEFT, Peer.NATS, Load.ofService(measure, 0), Bound.AT_LEAST, 6);
            Load load = Load.ofService(measure, 0);
            addRate(
                    "Two hosts, Open-MX, " + measure,
                    WEFT_OMX,
                    Peer.NATS_ROUTED,
                    load,
                    Bound.AT_LEAST,
                    measure == Measure.CALLS ? 4 : 3);
            addRate("Two hosts, TCP, " + measure, WEFT_TCP, Peer.NATS_ROUTED, load, Bound.AT_LEAST, 5);
            addBothFabrics(measure.toString(), load);
        }
    }

    private void addBulk() {
        for (int size : LARGER) {
            var load = new Load(Measure.ONE_WAY, size);
            addBothFabrics("one way, " + load.sizeText(), load);
        }
        for (Load load :
                List.of(new Load(Measure.ONE_WAY, 1 << 16), new Load(Measure.ONE_WAY, 1 << 20), LARGE_FAN_OUT)) {
            addRate(
                    "Two hosts, both fabrics, " + load.measure() + ", " + load.sizeText(),
                    WeftCase.WEFT_BOTH,
                    Peer.REDIS_REMOTE,
                    load,
                    Bound.AT_LEAST,
                    1.5);
        }
    }

    private void addBothFabrics(String what, Load load) {
        double overBetter = Math.min(
                ratio(WeftCase.WEFT_BOTH, WEFT_OMX, load, Row::perSecond),
                ratio(WeftCase.WEFT_BOTH, WEFT_TCP, load, Row::perSecond));
        addRatio(
                "Two hosts, both fabrics, " + what,
                "Rate over that of the better alone",
                Bound.AT_LEAST,
                0.9,
                overBetter);
    }

    private void addNatsPort() {
        for (NatsPortCase port : NatsPortCase.values()) {
            for (Measure measure : SERVICES) {
                Load load = Load.ofService(measure, 0);
                String what = port.title() + ", " + measure;
                addRatio(
                        what,
                        "Rate over that of nats-server",
                        Bound.AT_LEAST,
                        1,
                        ratio(port, port.peer, load, Row::perSecond));
                addRatio(
                        what,
                        "Server's CPU time a message, over nats-server's",
                        Bound.AT_MOST,
                        0.5,
                        ratio(
                                port,
                                port.peer,
                                load,
                                row -> row.median(sample ->
                                        sample.cpuShares().getOrDefault("server1", Double.NaN) / sample.perSecond())));
            }
        }
    }

    private void addSameHost() {
        addOverBare("One host, round trip, zero-copy API, `latency`, inline", WEFT_ZERO_COPY_INLINE);
        addOverBare("One host, round trip, zero-copy API, polled", WEFT_ZERO_COPY);
        addFaster("One host, `request()`, `latency`, inline handlers", WEFT_INLINE, Peer.NATS, PING_PONG, 30, 20);
        addFaster("One host, `request()`, defaults", WEFT, Peer.NATS, PING_PONG, 5, 3);
        String flux = "One host, one way, Flux, defaults";
        addRate(flux, WEFT, Peer.NATS, ONE_WAY, Bound.AT_LEAST, 7);
        addRatio(
                flux,
                "Rate over that of NATS, Java client",
                Bound.AT_LEAST,
                10,
                ratio(WEFT, Peer.NATS, ONE_WAY, Row::perSecond));
        addRate(
                "One host, one way, zero-copy API, `commit`",
                WeftCase.WEFT_ZERO_COPY_EACH,
                Peer.AERON_IPC,
                ONE_WAY,
                Bound.AT_LEAST,
                0.5);
        addRate(
                "One host, one way, zero-copy API, `commitLater`",
                WEFT_ZERO_COPY,
                Peer.AERON_IPC,
                ONE_WAY,
                Bound.AT_LEAST,
                0.5);
    }

    private void addTwoHosts() {
        addFaster("Two hosts, Open-MX, `request()`", WEFT_OMX, Peer.NATS_ROUTED, PING_PONG, 4, 3);
        addFaster("Two hosts, TCP, `request()`", WEFT_TCP, Peer.NATS_ROUTED, PING_PONG, 4, 3);
        addRate("Two hosts, Open-MX, one way", WEFT_OMX, Peer.NATS_ROUTED, ONE_WAY, Bound.AT_LEAST, 5);
        addRate("Two hosts, TCP, one way", WEFT_TCP, Peer.NATS_ROUTED, ONE_WAY, Bound.AT_LEAST, 5);
        addWithTls("Two hosts, Open-MX, TLS", WeftCase.WEFT_OMX_TLS);
        addWithTls("Two hosts, TCP, TLS", WeftCase.WEFT_TCP_TLS);
        double overOpenMx = ratio(WEFT_TCP, WEFT_OMX, PING_PONG, Row::p50Ns);
        addRatio("Two hosts, Open-MX, round trip", "p50, times as fast as Weft's TCP", Bound.ABOVE, 1, overOpenMx);
    }

    private void addWithTls(String where, Case weft) {
        Peer nats = Peer.NATS_ROUTED_TLS;
        addFaster(where + ", `request()`", "p50", Row::p50Ns, weft, nats, PING_PONG, 3);
        addRate(where + ", one way", weft, nats, ONE_WAY, Bound.AT_LEAST, 3);
    }

    private void addSparse(String where, Case weft, Peer nats) {
        String what = where + ", 100 requests a second";
        addFaster(what, weft, nats, SPARSE, 1, 2);
        addFaster(where + ", 10,000 requests a second", weft, nats, new Load(Measure.PACED, Load.SMALL), 1, 2);
        double busiest = figure(
                weft,
                SPARSE,
                row -> row.cpuShares().values().stream().max(Double::compare).orElse(Double.NaN));
        all.add(new Target(what, "Busiest process's share of a core", Bound.UNDER, 3, "%", 100 * busiest));
    }

    private void addLarger(String where, Case weft, List<Peer> peers) {
        for (int size : LARGER) {
            var load = new Load(Measure.ONE_WAY, size);
            peers.forEach(peer -> addRate(where + ", one way, " + load.sizeText(), weft, peer, load, Bound.ABOVE, 1));
        }
    }

    private void addOverBare(String what, Case weft) {
        addRatio(
                what,
                "p50 over bare Aeron IPC's",
                Bound.AT_MOST,
                2,
                ratio(weft, Peer.AERON_IPC, PING_PONG, Row::p50Ns));
    }

    private void addFaster(String what, Case weft, Peer nats, Load load, double atP50, double atP99) {
        addFaster(what, "p50", Row::p50Ns, weft, nats, load, atP50);
        addFaster(what, "p99", Row::p99Ns, weft, nats, load, atP99);
    }

    private void addFaster(
            String what, String name, ToDoubleFunction<Row> time, Case weft, Peer nats, Load load, double limit) {
        Peer best = bestClient(nats, load, time);
        String figure = name + ", times as fast as NATS" + (best.usesGo() ? ", Go client" : "");
        addRatio(what, figure, Bound.AT_LEAST, limit, ratio(best, weft, load, time));
    }

    private void addRate(String what, Case weft, Peer peer, Load load, Bound bound, double limit) {
        Peer best = bestClient(peer, load, row -> 1 / row.perSecond());
        addRatio(what, "Rate over that of " + best.title(), bound, limit, ratio(weft, best, load, Row::perSecond));
    }

    /** A client with no figure comes last, since NaN does. */
    private Peer bestClient(Peer peer, Load load, ToDoubleFunction<Row> time) {
        return Collections.min(peer.withEachClient(), Comparator.comparingDouble(client -> figure(client, load, time)));
    }

    private void addRatio(String what, String figure, Bound bound, double limit, double measured) {
        all.add(new Target(what, figure, bound, limit, "×", measured));
    }

    private double ratio(Case over, Case under, Load load, ToDoubleFunction<Row> figure) {
        return figure(over, load, figure) / figure(under, load, figure);
    }

    private double figure(Case which, Load load, ToDoubleFunction<Row> figure) {
        return results.find(which, load).map(figure::applyAsDouble).orElse(Double.NaN);
    }
}
