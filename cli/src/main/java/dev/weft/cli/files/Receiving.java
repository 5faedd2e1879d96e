package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.cli.Figures;
import dev.weft.cli.Notices;
import dev.weft.cli.files.Note.Kind;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** A receiver: takes up one offer at a time, and tells the sender how it goes. */
final class Receiving {
    /** So many timeouts: the last sync of a large file can take minutes. */
    private static final int DISK_PATIENCE = 60;

    private final String id = Note.newId();
    private final Inbox inbox = new Inbox();
    private final Weft weft;
    private final Meeting meeting;
    private final String name;
    private final Path temporary;
    private final boolean overwrite;
    private String lastTransfer = "";
    private volatile long busySinceNs;

    /** A file that is on disk. */
    record Stored(Path path, String checksum) {}

    /** Returns once offers reach it. */
    Receiving(Weft weft, Meeting meeting, String name, Path directory, boolean overwrite) {
        this.weft = weft;
        this.meeting = meeting;
        this.name = name;
        this.overwrite = overwrite;
        temporary = directory.resolve(".weft-" + id + ".part");
        temporary.toFile().deleteOnExit();
        // Offers are repeated, so one that is lost does no harm.
        Messages offers = weft.subscribe(meeting.offers(), Subscribe.defaults().onGap(_ -> {}));
        inbox.add(offers);
        offers.active().block();
    }

    /** Waits for the next file, and receives it. */
    Stored next() {
        while (true) {
            Message message = inbox.poll();
            Note offer = message == null ? null : Note.of(message);
            if (offer != null && offer.kind() == Kind.OFFER && !offer.id().equals(lastTransfer)) {
                lastTransfer = offer.id();
                Stored stored = answer(offer);
                if (stored != null) {
                    return stored;
                }
            }
        }
    }

    /** Null if the sender went away before it had sent anything. */
    private @Nullable Stored answer(Note offer) {
        Note verdict = new Note(Kind.FAILED, id, name, 0, "It heard no more of the sender.");
        Disposable.Composite background = Disposables.composite();
        try (var copy = new Copy(temporary, offer.name(), offer.bytes(), overwrite)) {
            join(offer, copy, background);
            String checksum = fill(offer, copy);
            if (checksum == null) {
                Notices.print("The sender of " + Text.quoted(offer.name()) + " went away. Waiting for another.");
                return null;
            }
            verdict = new Note(Kind.STORED, id, name, copy.bytes(), checksum);
            return new Stored(copy.target(), checksum);
        } catch (IOException | CommandException | WeftException e) {
            String reason = e instanceof IOException
                    ? "Cannot write " + Text.quoted(offer.name()) + ": " + FileErrors.cause(e)
                            + ". Check the disk and the directory."
                    : String.valueOf(e.getMessage());
            verdict = new Note(Kind.FAILED, id, name, 0, reason);
            throw CommandException.failure(reason, e);
        } finally {
            background.dispose();
            Meeting.part(weft, meeting.answers(offer.id()), verdict);
        }
    }

    /** Whether this file has lost anything at a gap shows in the positions of the pieces. */
    private void join(Note offer, Copy copy, Disposable.Composite background) {
        Notices.print("Receiving " + Text.quoted(offer.name()) + ", " + Figures.bytes((double) offer.bytes()) + ".");
        busySinceNs = System.nanoTime();
        Messages pieces = weft.subscribe(
                meeting.pieces(offer.id()),
                Subscribe.defaults().onGap(gap -> Notices.gap(String.valueOf(gap.getMessage()))));
        background.add(inbox.add(pieces));
        background.add(inbox.watch(
                pieces.active().then(Note.repeat(weft, meeting.answers(offer.id()), () -> progress(copy)))));
    }

    /** A timer sends this, so it has to tell if the thread that writes is stuck. */
    private Note progress(Copy copy) {
        Duration limit = meeting.timeout().multipliedBy(DISK_PATIENCE);
        return System.nanoTime() - busySinceNs < limit.toNanos()
                ? new Note(Kind.RECEIVING, id, name, copy.bytes(), "")
                : new Note(
                        Kind.FAILED,
                        id,
                        name,
                        0,
                        "Its disk has not answered for " + Figures.age(limit.toMillis())
                                + ". Check that, or raise its --timeout.");
    }

    /** Returns the checksum of the committed file, or null if the sender went away before it had sent anything. */
    private @Nullable String fill(Note offer, Copy copy) throws IOException {
        try (var bar = new ProgressBar(offer.bytes())) {
            long heardNs = System.nanoTime();
            while (System.nanoTime() - heardNs < meeting.timeout().toNanos()) {
                Message message = inbox.poll();
                busySinceNs = System.nanoTime();
                Note note = message == null ? null : Note.of(message);
                if (message == null || note == null || !note.id().equals(offer.id())) {
                    continue;
                } else if (note.kind() == Kind.CLOSED) {
                    break;
                } else if (note.kind() == Kind.END) {
                    copy.commit(note.detail());
                    return note.detail();
                } else if (note.kind() == Kind.PIECE) {
                    copy.append(note.bytes(), message.payload());
                    bar.show(copy.bytes());
                }
                heardNs = System.nanoTime();
            }
        }
        if (copy.bytes() == 0) {
            return null;
        }
        throw CommandException.failure("The sender of %s stopped or fell silent after %d of %d bytes. Send it again."
                .formatted(Text.quoted(offer.name()), copy.bytes(), offer.bytes()));
    }
}
