package dev.weft.streams.journal;

import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Slice;
import dev.weft.streams.cluster.ClusterSettings;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Fetches the messages that this replica lacks from the others, whether it has never had them or has found them damaged, and answers theirs. */
public final class Healer {
    private static final System.Logger LOG = System.getLogger(Healer.class.getName());
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int TIMEOUT_MS = 10_000;
    private static final int MESSAGES_AT_ONCE = 16_384;
    private static final int BYTES_AT_ONCE = 480 * 1024;

    private final ReplicatedJournal journal;
    private final Mesh mesh;
    private final Loop loop;
    private final String self;
    private final Map<Long, Repair> repairs = new LinkedHashMap<>();
    private @Nullable Repair active;

    /** A large message takes several, each for the bytes from an offset on. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Fetch(long stream, byte[] sequences, int offset) {}

    /** It has looked at the messages before {@code until}, and has those that are in the blocks. They take {@code total} bytes. */
    private record Fetched(long until, int total, Bytes blocks) {}

    private final class Repair {
        final StoredStream stream;
        final ByteWriter received = new ByteWriter(0);
        SequenceSet asked = new SequenceSet();
        List<String> donors = List.of();
        int donor;

        /** How many donors in a row have answered that they lack the first message, and the least that those have looked at. */
        int denials;

        long deniedUntil;
        String failure = "";

        Repair(StoredStream stream) {
            this.stream = stream;
            nextDonor();
        }

        void nextDonor() {
            received.truncate(0);
            List<String> others = journal.log().members().stream()
                    .filter(name -> !name.equals(self))
                    .toList();
            denials = others.equals(donors) ? denials : 0;
            donors = others;
            donor = (donor + 1) % donors.size();
        }
    }

    public Healer(ReplicatedJournal journal, Mesh mesh, ClusterSettings cluster) {
        this.journal = journal;
        this.mesh = mesh;
        loop = mesh.loop();
        self = cluster.name();
        mesh.serve(subjectOf(self), this::onFetch);
    }

    public long missingMessages() {
        return journal.streams().stream()
                .mapToLong(stream -> stream.holdings.wanted.size())
                .sum();
    }

    /** Empty unless a repair has met a failure. */
    public String trouble() {
        return repairs.values().stream()
                .filter(repair -> !repair.failure.isEmpty())
                .findFirst()
                .map(repair -> troubleOf(repair.stream))
                .orElse("");
    }

    public String troubleOf(StoredStream stream) {
        SequenceSet wanted = stream.holdings.wanted;
        Repair repair = repairs.get(stream.id);
        return wanted.isEmpty()
                ? ""
                : "The broker %s has yet to copy %d messages of the stream %s, from %d on.%s"
                        .formatted(
                                Text.quoted(mesh.broker()),
                                wanted.size(),
                                stream.name(),
                                wanted.first(),
                                repair == null ? "" : repair.failure);
    }

    public void tick() {
        journal.streams().forEach(this::notice);
    }

    /** The stream may lack messages. */
    public void notice(StoredStream stream) {
        Repair known = repairs.get(stream.id);
        if (!stream.holdings.wanted.isEmpty() && (known == null || !known.stream.equals(stream))) {
            LOG.log(
                    Level.INFO,
                    "This replica of the stream %s lacks messages from %d on, and copies them."
                            .formatted(stream.name(), stream.holdings.wanted.first()));
            repairs.put(stream.id, new Repair(stream));
            loop.soon(this::askNext);
        }
    }

    /** One request is open at a time, and the streams take turns. */
    private void askNext() {
        while (active == null && !repairs.isEmpty()) {
            Repair repair = Objects.requireNonNull(
                    repairs.remove(repairs.keySet().iterator().next()));
            if (isPresent(repair) && repair.stream.holdings.wanted.isEmpty()) {
                LOG.log(Level.INFO, "This replica of the stream " + repair.stream.name() + " has caught up.");
            } else if (isPresent(repair)) {
                repairs.put(repair.stream.id, repair);
                ask(repair);
            }
        }
    }

    private void ask(Repair repair) {
        active = repair;
        SequenceSet wanted = repair.stream.holdings.wanted;
        if (repair.received.length() == 0) {
            repair.denials = repair.asked.first() == wanted.first() ? repair.denials : 0;
            repair.asked = wanted.between(
                    0,
                    wanted.select(
                            repair.denials > 0 ? Math.min(MESSAGES_AT_ONCE, repair.asked.size()) : MESSAGES_AT_ONCE));
        }
        mesh.ask(
                subjectOf(repair.donors.get(repair.donor)),
                Records.encode(
                        Fetch.class, new Fetch(repair.stream.id, repair.asked.encode(), repair.received.length())),
                TIMEOUT_MS,
                answer -> onAnswer(repair, answer));
    }

    private void onAnswer(Repair repair, Mesh.Answer answer) {
        Fetched fetched = answer.as(Fetched.class);
        if (fetched == null || !isPresent(repair)) {
            pause(repair, " The replica that was asked does not give them. " + answer.whyNot());
        } else if (!journal.hasRoomFor(fetched.total)) {
            pause(repair, " Its disk is full.");
        } else {
            active = null;
            loop.soon(this::askNext);
            journal.guard(() -> take(repair, fetched));
        }
    }

    private void take(Repair repair, Fetched fetched) throws IOException {
        if (repair.received.put(fetched.blocks).length() < fetched.total && fetched.blocks.length() > 0) {
            return;
        }
        Bytes blocks = Bytes.of(repair.received.toArray());
        repair.received.truncate(0);
        try {
            BlockReader.forEach(blocks, block -> {});
        } catch (ProtocolException changedBetweenPieces) {
            return;
        }
        StoredStream stream = repair.stream;
        stream.content.mend(blocks);
        repair.failure = "";
        if (stream.holdings.wanted.contains(repair.asked.first())) {
            repair.deniedUntil = repair.denials == 0 ? fetched.until : Math.min(repair.deniedUntil, fetched.until);
            repair.denials++;
            repair.nextDonor();
            if (repair.denials >= repair.donors.size() && !stream.needsLog()) {
                stream.content.giveUp(repair.asked.between(0, repair.deniedUntil));
            } else if (repair.denials >= repair.donors.size()) {
                active = repair;
                pause(repair, " Its own log has them.");
            }
        }
        Objects.requireNonNull(journal.table()).touch(stream);
        journal.hurry(stream);
        journal.listener.onStreamChanged(journal, stream.id);
    }

    private void pause(Repair repair, String why) {
        repair.failure = why;
        repair.denials = 0;
        repair.nextDonor();
        loop.after(PAUSE_NS, () -> {
            active = null;
            askNext();
        });
    }

    /** A leader's answer waits for its entries, which may never be committed. */
    private void onFetch(Call call) {
        Fetch fetch = Mesh.requestOf(call, Fetch.class);
        StoredStream stream = journal.find(fetch.stream);
        SequenceSet asked = SequenceSet.decode(fetch.sequences);
        if (stream == null
                || asked.first() >= stream.next()
                || (stream.needsLog() && stream.holdings.wanted.contains(asked.first()))) {
            throw Refusal.notNow("It has not got as far.");
        }
        journal.attempt(call, () -> {
            Slice reply = Slice.of(Records.encode(Fetched.class, collect(stream, asked, fetch.offset)));
            journal.whenCommitted(
                    stream.id,
                    Journal.answering(call, () -> call.prepare(reply, true).send()));
        });
    }

    private Fetched collect(StoredStream stream, SequenceSet asked, int offset) throws IOException {
        var out = new BlockWriter(Block.MAX_LENGTH);
        Cursor cursor = stream.content.log.cursor();
        long next = asked.first();
        for (; next < stream.next() && out.length() < BYTES_AT_ONCE; next = asked.ceiling(next + 1)) {
            if (stream.needsLog() && stream.holdings.wanted.contains(next)) {
                break;
            } else if (stream.isKept(next) && stream.content.find(cursor, next)) {
                if (out.length() > 0 && cursor.size() > BYTES_AT_ONCE) {
                    break;
                } else if (!cursor.copyWholeTo(out, cursor.timeMs())) {
                    stream.content.onDamaged(SequenceSet.of(next));
                }
            }
        }
        Bytes all = out.finish();
        int from = Math.min(offset, all.length());
        return new Fetched(
                Math.min(next, stream.next()),
                all.length(),
                new Bytes(
                        all.array(),
                        from,
                        Math.min(all.length() - from, mesh.port().maxMessageBytes() - Block.MAX_LENGTH)));
    }

    private boolean isPresent(Repair repair) {
        return repair.stream.equals(journal.find(repair.stream.id));
    }

    private static String subjectOf(String member) {
        return Mesh.subjectOf("fill", member);
    }
}
