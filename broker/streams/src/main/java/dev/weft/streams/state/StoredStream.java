package dev.weft.streams.state;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.disk.SafeFile;
import dev.weft.streams.index.StreamIndex;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.WallClock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One stream on this disk. Commands change it, and a checkpoint saves it as of some command. */
public final class StoredStream implements StreamIndex.Owner {
    public final long id;
    public final Holdings holdings;
    public final StreamContent content;
    public final Producers producers = new Producers();
    public final NavigableMap<String, ConsumerState> consumers = new TreeMap<>();

    final SafeFile stateFile;

    /** Its file of state has all entries from before this epoch of the journal. */
    long savedBefore;

    private final WallClock clock;
    private Settings settings;
    private List<byte[]> patterns;
    private Timeline timeline = Timeline.STRAIGHT;
    private long next = 1;
    private long droppedBefore = 1;
    private long idsFrom;
    private long gaps;
    private long lastTimeMs;
    private boolean hasForeign;
    private final long idsSinceMs;

    /** The first message that there was no room for, or zero. */
    private long unwrittenFrom;

    /**
     * Its file of state.
     *
     * @param hasForeign whether it may have messages that its patterns do not match
     * @param idsSinceMs the ids of earlier messages count from this time, since they came from a format that kept them by number
     * @param unwrittenFrom the first message that there was no room for, or zero
     */
    public record Saved(
            Settings settings,
            Image image,
            StreamContent.Saved content,
            boolean hasForeign,
            long idsSinceMs,
            long unwrittenFrom,
            long savedBefore) {
        public static Saved empty(Settings settings, long idsSinceMs) {
            return new Saved(settings, Image.EMPTY, StreamContent.Saved.EMPTY, false, idsSinceMs, 0, 0);
        }
    }

    @SuppressWarnings("this-escape") // its content only keeps it for later
    StoredStream(Path directory, Storage storage, SafeFile stateFile, Saved saved, boolean isReplicated) {
        this.stateFile = stateFile;
        clock = storage.clock();
        id = saved.settings.id();
        settings = saved.settings;
        patterns = settings.config().patterns();
        hasForeign = saved.hasForeign;
        idsSinceMs = saved.idsSinceMs;
        unwrittenFrom = saved.unwrittenFrom;
        savedBefore = saved.savedBefore;
        holdings = new Holdings(saved.image);
        takeFields(saved.image);
        content = new StreamContent(this, directory, storage, saved.content, isReplicated);
    }

    public Settings settings() {
        return settings;
    }

    public StreamConfig config() {
        return settings.config();
    }

    public String name() {
        return config().name();
    }

    public long next() {
        return next;
    }

    /** The oldest message that readers see, or else the next to come. */
    public long first() {
        return Math.min(next, holdings.live.first());
    }

    /** Retention or a purge has dropped all before this one. */
    public long droppedBefore() {
        return droppedBefore;
    }

    /** How often plain messages may have passed without being captured. */
    public long gaps() {
        return gaps;
    }

    public long lastTimeMs() {
        return lastTimeMs;
    }

    public Timeline timeline() {
        return timeline;
    }

    public boolean captures(byte[] subject) {
        for (int i = 0; i < patterns.size(); i++) {
            if (Subjects.matches(patterns.get(i), subject)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every message that it has or will get matches. */
    public boolean isCoveredBy(byte[] filter) {
        return filter[0] == Subjects.ANY_REST
                || (!hasForeign && patterns.stream().allMatch(pattern -> Subjects.covers(filter, pattern)));
    }

    /** Whether it lacks messages that there was no room for. They were acknowledged on the strength of this replica's log, which still has them. */
    public boolean needsLog() {
        if (unwrittenFrom > 0 && holdings.wanted.ceiling(unwrittenFrom) == SequenceSet.NONE) {
            unwrittenFrom = 0;
        }
        return unwrittenFrom > 0;
    }

    public Image image() {
        return new Image(
                next,
                droppedBefore,
                idsFrom,
                lastTimeMs,
                timeline,
                holdings.live.encode(),
                holdings.hidden.encode(),
                consumers.values().stream().map(ConsumerState::save).toList(),
                producers.save(),
                gaps);
    }

    @Override
    public long nextKept(long sequence) {
        return holdings.nextKept(sequence);
    }

    @Override
    public SequenceSet keptBetween(long from, long until) {
        return holdings.keptBetween(from, until);
    }

    @Override
    public boolean isKept(long sequence) {
        return holdings.isKept(sequence);
    }

    @Override
    public long timeOfId(long sequence, long timeMs) {
        return sequence < idsFrom ? Long.MIN_VALUE : Math.max(idsSinceMs, timeline.timeOf(sequence, timeMs));
    }

    @Override
    public long oldestIdMs() {
        return clock.agingMs(lastTimeMs, lastTimeMs + config().idWindowMs()) - config().idWindowMs();
    }

    Saved save() throws IOException {
        return new Saved(
                settings, image(), content.save(), hasForeign, idsSinceMs, needsLog() ? unwrittenFrom : 0, savedBefore);
    }

    /** Is told of each message that is written. */
    void onWritten(byte[] subject) {
        hasForeign = hasForeign || !captures(subject);
    }

    /** Returns whether the settings are news. */
    boolean configure(Settings changed) {
        if (changed.edition() <= settings.edition()) {
            return false;
        }
        List<byte[]> now = changed.config().patterns();
        hasForeign |= next > 1
                && !patterns.stream().allMatch(old -> now.stream().anyMatch(each -> Subjects.covers(each, old)));
        settings = changed;
        patterns = now;
        return true;
    }

    /** Without room, it notes that it lacks the messages. */
    void append(Command.Append append, boolean hasRoom) throws IOException {
        producers.learn(append.batch());
        if (append.from() > next) {
            holdings.live.add(next, append.from());
            long from = next;
            next = append.from();
            content.onAbsent(holdings.live.between(from, next));
        }
        if (append.from() == next && append.until() > next) {
            unwrittenFrom = hasRoom || needsLog() ? unwrittenFrom : next;
            lastTimeMs = Math.max(lastTimeMs, content.append(append.blocks(), next, append.until(), hasRoom));
            next = append.until();
        } else if (hasRoom && holdings.wanted.ceiling(append.from()) < append.until()) {
            content.mend(append.blocks());
        }
    }

    /** The log begins at this message. */
    void onLogFrom(long sequence) {
        unwrittenFrom = unwrittenFrom == 0 ? 0 : Math.max(unwrittenFrom, sequence);
    }

    void delete(Command.Delete delete) {
        content.log.onDeleted(holdings.delete(SequenceSet.decode(delete.sequences())), delete.isOrdered());
        droppedBefore = Math.max(droppedBefore, delete.droppedBefore());
        idsFrom = delete.isOrdered() ? Math.max(idsFrom, delete.droppedBefore()) : idsFrom;
    }

    void countGaps(long total) {
        gaps = Math.max(gaps, total);
    }

    void setClock(Command.SetClock command) {
        if (command.next() == next) {
            lastTimeMs = command.lastTimeMs();
        }
        if (command.next() >= next && !timeline.equals(command.timeline())) {
            timeline = command.timeline();
            content.onTimesChanged();
        }
    }

    /**
     * Takes the state that the stream has elsewhere.
     *
     * @param from the messages before this one that it does not have now are deleted for good, since it may be ahead of the image
     */
    void adopt(Image image, long from) {
        var theirs = new Holdings(image);
        SequenceSet all = theirs.keptBetween(0, image.next());
        SequenceSet lacking = all.between(from, image.next()).removeAll(holdings.keptBetween(from, image.next()));
        content.log.onDeleted(
                holdings.delete(holdings.keptBetween(0, image.next()).removeAll(all)), false);
        holdings.live.addAll(lacking.common(theirs.live));
        holdings.hidden.addAll(lacking.common(theirs.hidden));
        holdings.unindexed.addAll(lacking.common(theirs.live).between(0, content.index.next()));
        takeFields(image);
        content.onAbsent(lacking);
    }

    private void takeFields(Image image) {
        if (image.next() >= next) {
            boolean isCorrected = next > 1 && !timeline.equals(image.timeline());
            next = image.next();
            lastTimeMs = image.lastTimeMs() == 0 ? lastTimeMs : image.lastTimeMs();
            timeline = image.timeline();
            if (isCorrected) {
                content.onTimesChanged();
            }
        }
        droppedBefore = Math.max(droppedBefore, image.droppedBefore());
        idsFrom = Math.max(idsFrom, image.idsFrom());
        countGaps(image.gaps());
        consumers.clear();
        image.consumers().forEach(this::putConsumer);
        producers.load(image.batches());
    }

    void putConsumer(ConsumerState.Saved saved) {
        consumers.put(saved.name(), new ConsumerState(saved));
    }
}
