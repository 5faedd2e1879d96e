package dev.weft.cli.files;

import dev.weft.cli.ClientOptions;
import dev.weft.cli.CommandException;
import dev.weft.cli.Notices;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.protocol.Subjects;
import java.time.Duration;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which a sender and its receivers find each other, and give each other up. */
final class Meeting {
    private static final int MAX_SUBJECT_BYTES = 200;
    private static final Duration SHORTEST_SILENCE = Duration.ofSeconds(1);
    private static final Duration LAST_WORD_LIMIT = Duration.ofSeconds(5);
    private static final long MEMORY_BUDGET_BYTES = 16 * 1024 * 1024;

    @Option(
            names = "--subject",
            paramLabel = "SUBJECT",
            description = "Senders and receivers meet on subjects that begin with this. Default: files.")
    private String subject = "files";

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "Give up the other end when it has been silent this long. Default: 10s.")
    private Duration timeout = Duration.ofSeconds(10);

    @Mixin
    private ClientOptions client = new ClientOptions();

    /** Connects for the time of the work. */
    void attend(Consumer<Weft> work) {
        if (Usage.checked(() -> Subjects.requireSubject(subject)).length > MAX_SUBJECT_BYTES) {
            throw CommandException.usage("--subject is too long. Shorten it to " + MAX_SUBJECT_BYTES + " bytes.");
        }
        if (timeout.compareTo(SHORTEST_SILENCE) < 0) {
            throw CommandException.usage("--timeout is too short to tell silence from a pause. Give 1s or more.");
        }
        Weft weft = Weft.connect(client.options()
                .withMemoryBudget(MEMORY_BUDGET_BYTES)
                .withCloseTimeout(LAST_WORD_LIMIT)
                .withFlushAtExit(false));
        try {
            work.accept(weft);
        } finally {
            try {
                weft.close();
            } catch (WeftException e) {
                // Checksums decide the outcome, whatever became of a note.
                Notices.print("The other end may not have heard how this ended. " + e.getMessage());
            }
        }
    }

    String offers() {
        return subject + ".offers";
    }

    String pieces(String transfer) {
        return subject + "." + transfer + ".pieces";
    }

    String answers(String transfer) {
        return subject + "." + transfer + ".answers";
    }

    Duration timeout() {
        return timeout;
    }

    /** Waits a little for a last note to leave. Without it, the other end goes by the silence that follows. */
    static void part(Weft weft, String subject, Note note) {
        weft.publish(subject, note.payload())
                .timeout(LAST_WORD_LIMIT)
                .onErrorComplete()
                .block();
    }
}
