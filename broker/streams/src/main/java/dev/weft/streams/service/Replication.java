package dev.weft.streams.service;

import dev.weft.client.WeftException;
import dev.weft.streams.StoreStatus;
import dev.weft.streams.cluster.ClusterSettings;
import dev.weft.streams.cluster.ReplicatedLog;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A storage broker's part in the replicated streams. The leader works commands out, and every member applies those that the log
 * commits. A member that lacks earlier messages passes over the new ones, copies all from the others, and trims no log meanwhile.
 */
final class Replication implements Journal {
    private static final System.Logger LOG = System.getLogger(Replication.class.getName());

    final Backfill backfill;

    private final Context context;
    private final ClusterSettings cluster;
    private final Runnable onChange;
    private final Snapshots snapshots;
    private final ApplyQueue applyQueue;
    private final ReplicatedLog log;
    private final ArrayDeque<Consumer<@Nullable WeftException>> offered = new ArrayDeque<>();
    private boolean isRestored;
    private boolean isLeading;
    private long leadingSince;

    /** Call it on the store's thread, which then hears from the log only once this is whole. */
    Replication(Context context, ClusterSettings cluster, Runnable onChange) {
        this.context = context;
        this.cluster = cluster;
        this.onChange = onChange;
        snapshots = new Snapshots(context.store());
        backfill = new Backfill(context, cluster, onChange);
        applyQueue = new ApplyQueue(context.loop(), this);
        log = ReplicatedLog.start(cluster, context.host(), applyQueue);
    }

    int members() {
        return cluster.members().size();
    }

    boolean isLeading() {
        return isLeading;
    }

    /** Whether it knows which streams there are. */
    boolean hasCaughtUp() {
        return isLeading || (isRestored && log.status().role().equals("follower"));
    }

    boolean knows(StoredStream stream) {
        return !isLeading || snapshots.knows(stream.id);
    }

    @Override
    public void submit(Command command, Consumer<@Nullable WeftException> outcome) {
        WeftException full = command.isAppend() ? lackOfRoom("nothing was stored") : null;
        if (full != null) {
            context.loop().run(() -> outcome.accept(full));
        } else if (isLeading) {
            offered.add(outcome);
            applyQueue.ifStill(leadingSince, () -> log.offer(command.bytes()));
        } else {
            context.loop().run(() -> outcome.accept(Loop.notNow("The leader has changed.")));
        }
    }

    /** Null unless full disks stand in the way of a majority. */
    @Nullable
    WeftException lackOfRoom(String consequence) {
        List<String> full = log.fullDisks();
        return full.isEmpty()
                ? null
                : new WeftException(
                        WeftException.Reason.STORAGE,
                        "Too many storage brokers' disks are full (" + String.join(", ", full) + "), so " + consequence
                                + ". Free some space there, or purge or limit a stream.");
    }

    StoreStatus.Replica status() {
        ReplicatedLog.Status status = log.status();
        String trouble = Stream.of(applyQueue.trouble(), status.detail(), backfill.trouble())
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
        return new StoreStatus.Replica(
                status.role(),
                backfill.missingMessages(),
                (int) status.lagBytes().stream().filter(lag -> lag < 0).count(),
                status.lagBytes().stream().reduce(0L, Math::max),
                trouble);
    }

    /** Not on the store's thread. */
    void stopLog() {
        log.close();
    }

    void restore(byte[] snapshot) throws IOException {
        backfill.forgetAll();
        snapshots
                .restore(snapshot)
                .forEach((id, next) ->
                        backfill.want(Objects.requireNonNull(context.store().find(id)), next));
        isRestored = true;
        onChange.run();
    }

    void apply(Command command) throws IOException {
        StoredStream stream = context.store().find(command.stream());
        boolean isApplied = true;
        if (stream != null && command.isAppend()) {
            isApplied = append(stream, command);
        } else if (stream != null && command.finishesRestoring() && backfill.isBehind(stream)) {
            stream.finishRestoring(0);
            backfill.want(stream, command.number());
        } else {
            context.store().apply(command);
            snapshots.onApplied(command);
        }
        if (command.isRemove()) {
            backfill.forget(command.stream());
        }
        if (!isApplied || command.isCreate() || command.isRemove()) {
            onChange.run();
        }
        if (!offered.isEmpty()) {
            Consumer<@Nullable WeftException> outcome = offered.remove();
            WeftException failure = isApplied ? null : Loop.notNow("The leader's disk has failed.");
            context.loop().runNow(() -> outcome.accept(failure));
        }
    }

    byte[] snapshot() throws IOException {
        if (!backfill.isWhole()) {
            throw new IOException("This replica lacks messages.");
        }
        return snapshots.take();
    }

    void onLeading(boolean leading, long change) {
        isLeading = leading;
        leadingSince = change;
        LOG.log(
                Level.INFO,
                leading
                        ? "This broker now leads the replicated streams."
                        : "This broker no longer leads the replicated streams.");
        onChange.run();
        while (!offered.isEmpty()) {
            offered.remove().accept(Loop.notNow("The leader has changed."));
        }
        for (StoredStream stream : context.store().streams()) {
            if (stream.spec().replicas() > 1 && !knows(stream)) {
                LOG.log(
                        Level.ERROR,
                        "The replicated log does not know the stream "
                                + stream.spec().name()
                                + ", so its files are kept and it is not served. Bring back the logs, or restore it from a backup.");
            }
        }
    }

    /** Returns whether the stream has the messages now. A leader has looked for room before. */
    private boolean append(StoredStream stream, Command command) {
        try {
            if (command.number() <= stream.next()
                    && (isLeading || context.store().hasRoomForCopy(command.length()))) {
                context.store().apply(command);
                return true;
            }
        } catch (IOException e) {
            LOG.log(Level.ERROR, Loop.diskFailure(e).getMessage());
        }
        backfill.want(stream, command.end());
        return command.end() <= stream.next();
    }
}
