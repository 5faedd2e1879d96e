package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.cli.Figures;
import dev.weft.cli.Notices;
import dev.weft.cli.files.Note.Kind;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.fabric.Text;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;

/** One transfer at its sender: gathers receivers, publishes the pieces, and waits for each receiver's verdict. */
final class Sending implements AutoCloseable {
    /** Large enough for the brokers to relay. */
    private static final int PIECE_BYTES = 1024 * 1024;

    /** Receivers that are running answer at about the same time, so the first of them must not start the transfer. */
    private static final Duration LULL = Duration.ofSeconds(1);

    private final String id = Note.newId();
    private final Inbox inbox = new Inbox();
    private final Disposable.Composite background = Disposables.composite();
    private final Weft weft;
    private final Meeting meeting;
    private final Original original;
    private final String name;
    private final Roster roster;
    private volatile Kind stage = Kind.OFFER;
    private volatile @Nullable String checksum;

    Sending(Weft weft, Meeting meeting, Original original, String name) {
        this.weft = weft;
        this.meeting = meeting;
        this.original = original;
        this.name = name;
        roster = new Roster(meeting.timeout());
    }

    /** Offers the file until enough receivers have answered and no more come, or the time is up. */
    void gather(int wanted, Duration limit) {
        Messages answers = weft.subscribe(
                meeting.answers(id), Subscribe.defaults().onGap(gap -> Notices.gap(String.valueOf(gap.getMessage()))));
        background.add(inbox.add(answers));
        background.add(inbox.watch(answers.active().then(Note.repeat(weft, meeting.offers(), () -> note(stage)))));
        long startNs = System.nanoTime();
        long joinedNs = startNs;
        while (System.nanoTime() - startNs < limit.toNanos()
                && (roster.size() < wanted || System.nanoTime() - joinedNs < LULL.toNanos())) {
            if (listen()) {
                joinedNs = System.nanoTime();
            }
        }
        if (roster.size() < wanted) {
            throw CommandException.failure(
                    "%s within %s, so nothing was sent. Start 'weft receive' with the same --subject, or raise --wait."
                            .formatted(
                                    roster.size() == 0
                                            ? "No receiver joined"
                                            : "Only " + roster.size() + " of " + wanted + " receivers joined",
                                    Figures.age(limit.toMillis())));
        }
    }

    /** Returns the checksum, once every receiver has confirmed it. */
    String send() {
        stage = Kind.SENDING;
        long startNs = System.nanoTime();
        OptionalLong slowest = roster.slowest(startNs);
        if (slowest.isPresent()) {
            Notices.print("Sending " + Text.quoted(name) + ", " + Figures.bytes((double) original.size()) + ".");
            String subject = meeting.pieces(id);
            background.add(inbox.watch(
                    weft.publishAll(subject, pieces()).then(Note.repeat(weft, subject, () -> note(Kind.END)))));
        }
        try (var bar = new ProgressBar(original.size())) {
            for (; slowest.isPresent(); slowest = roster.slowest(System.nanoTime())) {
                bar.show(slowest.getAsLong());
                listen();
            }
        }
        String sent = checksum;
        List<String> failures = roster.failures(sent);
        if (sent == null || !failures.isEmpty()) {
            throw CommandException.failure("%d of %d receivers did not confirm the file. %s"
                    .formatted(failures.size(), roster.size(), String.join(" ", failures)));
        }
        Notices.print(String.format(
                Locale.ROOT, "Confirmed by %d of %1$d in %.2f s.", roster.size(), (System.nanoTime() - startNs) / 1e9));
        return sent;
    }

    @Override
    public void close() {
        background.dispose();
        Meeting.part(weft, meeting.offers(), note(Kind.CLOSED));
    }

    private Flux<Payload> pieces() {
        int pieceBytes = Math.min(PIECE_BYTES, weft.maxMessageBytes());
        return Flux.generate(sink -> {
            long position = original.checksum().bytes();
            byte[] piece = original.read(pieceBytes);
            if (piece.length > 0) {
                sink.next(new Note(Kind.PIECE, id, "", position, "").payload(ByteBuffer.wrap(piece)));
            } else {
                checksum = original.checksum().finish();
                sink.complete();
            }
        });
    }

    /** Waits up to a beat for an answer, and returns whether a receiver has joined. */
    private boolean listen() {
        Message message = inbox.poll();
        Note answer = message == null ? null : Note.of(message);
        if (answer == null || !roster.hear(answer, System.nanoTime())) {
            return false;
        }
        Notices.print("Receiver " + Text.quoted(answer.name()) + " joined.");
        return true;
    }

    private Note note(Kind kind) {
        return new Note(kind, id, name, original.size(), Objects.requireNonNullElse(checksum, ""));
    }
}
