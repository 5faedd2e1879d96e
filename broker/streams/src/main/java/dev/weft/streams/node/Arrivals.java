package dev.weft.streams.node;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.Importer;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Takes the streams that a {@link Mover} copies to this store. */
final class Arrivals {
    static final String AT_LEADER = StreamSubjects.PREFIX + "arrive";
    static final Reply.Image NO_IMAGE = new Reply.Image(0, 0, Bytes.NONE);

    /** In place of the copy's next sequence number: it has opened, and the original may go. */
    static final long OPENED = -1;

    /** A copy that nobody has added to for so long has been given up. If not, its mover begins again. */
    private static final long PATIENCE_NS = TimeUnit.MINUTES.toNanos(10);

    private final Responders responders;
    private final Shared shared;
    private final Map<StreamResponder, Long> heardNs = new LinkedHashMap<>();

    /**
     * Some of a stream, or nothing if it only asks how far the copy has got.
     *
     * @param settings those of the original
     * @param expected the copy's next sequence number as the mover knows it, or zero
     */
    record Transfer(Settings settings, long expected, Bytes blocks, Reply.Image piece) {}

    Arrivals(Responders responders, Shared shared) {
        this.responders = responders;
        this.shared = shared;
    }

    static String subjectOf(String broker) {
        return Mesh.subjectOf("arrive", broker);
    }

    void onTransfer(Journal journal, Call call) {
        Transfer transfer = Mesh.requestOf(call, Transfer.class);
        Settings original = transfer.settings;
        StreamResponder responder = responders.find(journal, original.id());
        StreamConfig config = original.config().withReplicas(original.movingTo());
        if (!journal.leads()
                || (responder == null
                        && (journal.find(original.id()) != null || journal.hasDeferred() || transfer.expected > 0))) {
            throw Refusal.notNow("The stream is not served here.");
        } else if (responder == null) {
            journal.requireRoom(1, shared.mesh.broker());
            journal.submit(
                    new Command.Configure(
                            new Settings(original.id(), original.edition(), config, Settings.Phase.ARRIVING, 0, "")),
                    Journal.answering(call, () -> {
                        responders.reconcile(journal, original.id());
                        Mesh.end(call, new Reply.Done(1));
                    }));
            return;
        }
        heardNs.remove(responder);
        ServedStream served = responder.server().served;
        served.attempt(call, () -> {
            Settings own = served.stream.settings();
            if (own.phase() != Settings.Phase.ARRIVING && own.edition() > original.edition()) {
                served.end(call, new Reply.Done(OPENED));
                return;
            } else if (own.phase() != Settings.Phase.ARRIVING
                    || own.edition() > original.edition()
                    || (transfer.expected > 0 && transfer.expected != served.stream.next())) {
                throw Refusal.notNow("The copy is not where it was thought to be.");
            }
            Importer importer = responder.server().importer();
            importer.load(transfer.blocks);
            boolean hasOpened = transfer.piece.total() > 0
                    && importer.load(
                            transfer.piece,
                            new Settings(own.id(), original.edition() + 1, config, Settings.Phase.OPEN, 0, ""));
            served.end(call, new Reply.Done(hasOpened ? OPENED : served.stream.next()));
        });
    }

    void tick() {
        long nowNs = shared.loop.nowNs();
        List<StreamResponder> arriving = responders.all().stream()
                .filter(each -> each.stream.settings().phase() == Settings.Phase.ARRIVING
                        && !each.server().served.isClosed())
                .toList();
        heardNs.keySet().retainAll(arriving);
        for (StreamResponder each : arriving) {
            if (nowNs - heardNs.computeIfAbsent(each, first -> nowNs) > PATIENCE_NS) {
                each.close();
                each.journal.submit(new Command.Remove(each.stream.id, true), () -> {});
            }
        }
    }
}
