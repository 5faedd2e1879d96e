package dev.weft.broker.internal.client;

import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.protocol.stream.Records;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.agrona.concurrent.NanoClock;

/** What the report says of consumers. A stream may be on another broker than its consumers' members, so brokers tell each other of those that lag. */
public final class ConsumerLags {
    /** What a store or a peer has not repeated for this long is no longer believed. */
    private static final long STALE_NS = TimeUnit.SECONDS.toNanos(15);

    private static final int MAX_ROWS_OF_PEER = 256;

    /** This keeps a row within one record. */
    private static final int MAX_IDS_IN_ROW = 256;

    private static final byte[] TAKE_BACK = {};

    private final Directory directory;
    private final NanoClock clock;
    private final Map<Peer, Rows> heard = new LinkedHashMap<>();
    private Set<Peer> told = Set.of();
    private Rows own = new Rows(List.of(), 0);
    private int unlisted;

    private record Rows(List<ConsumerReport> all, long atNs) {}

    public ConsumerLags(Directory directory, NanoClock clock) {
        this.directory = directory;
        this.clock = clock;
    }

    /** Takes the worst of so many consumers of this broker's store. */
    public void onOwn(List<ConsumerReport> worst, int count) {
        own = new Rows(worst, clock.nanoTime());
        unlisted = count - worst.size();
        Map<Peer, List<ConsumerReport>> news = new LinkedHashMap<>();
        told.forEach(peer -> news.put(peer, new ArrayList<>()));
        for (ConsumerReport row : worst) {
            if (!row.keepsUp()) {
                membersByPeer(row)
                        .forEach((peer, ids) -> news.computeIfAbsent(peer, key -> new ArrayList<>())
                                .add(withMembers(row, ids)));
            }
        }
        news.forEach(ConsumerLags::tell);
        news.values().removeIf(List::isEmpty);
        told = news.keySet();
    }

    public void onRecord(Peer peer, byte[] row) {
        Rows rows = heard.get(peer);
        if (row.length == 0) {
            heard.values().removeIf(this::isStale);
            heard.put(peer, new Rows(new ArrayList<>(), clock.nanoTime()));
        } else if (rows != null && rows.all.size() < MAX_ROWS_OF_PEER) {
            rows.all.add(Records.decode(ConsumerReport.class, row));
        }
    }

    public List<ConsumerReport> worstFirst() {
        return rows().sorted(ConsumerReport.WORST_FIRST).limit(Report.MAX_ROWS).toList();
    }

    public int count() {
        return (int) rows().count() + (isStale(own) ? 0 : unlisted);
    }

    private Stream<ConsumerReport> rows() {
        return Stream.concat(Stream.of(own), heard.values().stream())
                .filter(rows -> !isStale(rows))
                .flatMap(rows -> rows.all.stream());
    }

    private boolean isStale(Rows rows) {
        return clock.nanoTime() - rows.atNs > STALE_NS;
    }

    private Map<Peer, List<String>> membersByPeer(ConsumerReport row) {
        Map<Peer, List<String>> members = new LinkedHashMap<>();
        for (String id : row.clientIds()) {
            if (directory.find(HexFormat.fromHexDigitsToLong(id)) instanceof Peer peer) {
                members.computeIfAbsent(peer, key -> new ArrayList<>()).add(id);
            }
        }
        return members;
    }

    private static ConsumerReport withMembers(ConsumerReport row, List<String> ids) {
        return new ConsumerReport(
                row.stream(),
                row.name(),
                row.state(),
                row.lag(),
                row.unacknowledged(),
                row.waitedMs(),
                row.members(),
                ids.subList(0, Math.min(ids.size(), MAX_IDS_IN_ROW)));
    }

    /** A full link is spared this, which comes again soon. */
    private static void tell(Peer peer, List<ConsumerReport> rows) {
        if (peer.isLive() && peer.channel.outbound().hasRoom()) {
            peer.control().lag(TAKE_BACK);
            rows.stream()
                    .limit(MAX_ROWS_OF_PEER)
                    .takeWhile(row -> peer.channel.outbound().hasRoom())
                    .forEach(row -> peer.control().lag(Records.encode(ConsumerReport.class, row)));
        }
    }
}
