package dev.weft.streams.cluster;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Records;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a member's {@link Lineup}, learns of later ones from the other storage brokers, and works out the steps to the list that their
 * settings wish for. Only the member's thread uses it, but for {@link #current}.
 */
final class Lineups implements AutoCloseable {
    private static final String SUBJECT = Transport.SUBJECT + "all";
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_UNREAD = 64;

    private final StorePort port;
    private final LogDirectory directory;
    private final String self;
    private final List<String> wish;
    private final StorePort.Registration listening;
    private final Queue<Notice> unread = new ArrayBlockingQueue<>(MAX_UNREAD);
    private final Map<String, Heard> heard = new HashMap<>();
    private volatile Lineup current;
    private Lineup saved;
    private long dueNs = System.nanoTime();
    private boolean hasWarned;

    /** What each storage broker tells all. It is whole if it has every message. */
    private record Notice(String name, Lineup lineup, List<String> wish, boolean isWhole) {}

    private record Heard(Notice notice, long atNs) {}

    Lineups(ClusterSettings settings, StorePort port, LogDirectory directory) throws IOException {
        this.port = port;
        this.directory = directory;
        self = settings.name();
        wish = settings.members();
        saved = load(directory, wish);
        current = saved;
        listening = port.listen(SUBJECT, message -> {
            try {
                unread.offer(Records.read(new ByteReader(message.payload()), Notice.class));
            } catch (ProtocolException e) {
                Faults.LOG.log(Level.DEBUG, "A storage broker's notice cannot be read.", e);
            }
        });
    }

    Lineup current() {
        return current;
    }

    /** Takes one that a log has decided, unless it is old or another cluster's. */
    void adopt(Lineup decided) {
        boolean fits = decided.origin() == current.origin()
                || (current.number() == 0
                        && (!directory.hasLog() || decided.names().contains(self)));
        if (decided.number() > current.number() && fits) {
            if (!decided.names().equals(current.names())) {
                Faults.LOG.log(Level.INFO, "The storage brokers are now " + join(decided.names()) + ".");
            }
            current = decided;
            dueNs = System.nanoTime();
        }
    }

    /** It must come before the member takes part in a lineup. */
    void save() throws IOException {
        if (!current.equals(saved)) {
            current.write(directory.lineup());
            saved = current;
        }
    }

    void poll(boolean isWhole, long nowNs) {
        for (Notice notice = unread.poll(); notice != null; notice = unread.poll()) {
            heard.put(notice.name, new Heard(notice, nowNs));
            adopt(notice.lineup);
        }
        if (nowNs - dueNs >= 0) {
            dueNs = nowNs + INTERVAL_NS;
            var own = new Notice(self, current, wish, isWhole);
            port.broadcast(SUBJECT, Records.encode(Notice.class, own));
            heard.put(self, new Heard(own, nowNs));
            heard.values().removeIf(each -> !MemberLiveness.isFresh(each.atNs, nowNs));
            if (!hasWarned && current.names().contains(self) && !current.hasMajorityIn(wish)) {
                hasWarned = true;
                Faults.LOG.log(Level.WARNING, trouble().strip());
            }
        }
    }

    /**
     * For a leader: the next lineup on the way to a list that all who are on it wish for, or null. Members leave first, so that no step needs
     * the vote of a broker that is about to be stopped. One that still answers stays until the rest have every message.
     */
    @Nullable
    Lineup next(Predicate<String> follows) {
        List<String> goal = heard.values().stream()
                .map(each -> each.notice.wish)
                .filter(list -> current.hasMajorityIn(list) && notWishing(list).isEmpty())
                .findAny()
                .orElse(current.names());
        List<String> staying = current.names().stream().filter(goal::contains).toList();
        if (!staying.stream().allMatch(follows)) {
            return null;
        }
        List<String> leaving = lacking(current.names(), goal);
        if (leaving.isEmpty()) {
            return lacking(goal, staying).stream()
                    .findFirst()
                    .map(current::with)
                    .orElse(null);
        }
        boolean areWhole = staying.stream().allMatch(name -> says(name, Notice::isWhole));
        return Stream.concat(leaving.stream().filter(follows.negate()), leaving.stream())
                .findFirst()
                .filter(name -> areWhole || !heard.containsKey(name))
                .map(current::without)
                .orElse(null);
    }

    /** Why the lineup is not the list in this broker's settings, and what to do. Else it is empty. */
    String trouble() {
        String present = " The storage brokers are " + join(current.names());
        if (isSame(wish, current.names())) {
            return heard.values().stream().allMatch(each -> each.notice.lineup.origin() == current.origin())
                    ? ""
                    : " A broker with another list of storage brokers calls. Give all the same list.";
        }
        if (!current.hasMajorityIn(wish)) {
            return present + ". The list " + join(wish)
                    + " is refused, since it leaves out a majority of them. Replace fewer at a time.";
        }
        List<String> awaited = notWishing(wish);
        return present + ", and become " + join(wish)
                + (awaited.isEmpty()
                        ? " once those that stay have caught up."
                        : " once that list is also given to " + join(awaited) + ".");
    }

    @Override
    public void close() {
        listening.cancel();
    }

    /** A member that does not know its lineup might go back to an earlier one, so it gives up its log. */
    private static Lineup load(LogDirectory directory, List<String> wish) throws IOException {
        try {
            return Files.notExists(directory.lineup()) ? Lineup.listed(wish) : Lineup.read(directory.lineup());
        } catch (DamageException e) {
            Faults.LOG.log(Level.WARNING, e.getMessage() + ". The log refills from the other storage brokers.");
            directory.discard();
            Files.delete(directory.lineup());
            return Lineup.listed(wish);
        }
    }

    private List<String> notWishing(List<String> list) {
        return list.stream()
                .filter(name -> !says(name, notice -> notice.lineup.equals(current) && isSame(notice.wish, list)))
                .toList();
    }

    private boolean says(String name, Predicate<Notice> test) {
        Heard latest = heard.get(name);
        return latest != null && test.test(latest.notice);
    }

    private static List<String> lacking(List<String> names, List<String> in) {
        return names.stream().filter(name -> !in.contains(name)).toList();
    }

    private static boolean isSame(List<String> one, List<String> other) {
        return Set.copyOf(one).equals(Set.copyOf(other));
    }

    private static String join(List<String> names) {
        return Faults.printable(String.join(", ", names));
    }
}
