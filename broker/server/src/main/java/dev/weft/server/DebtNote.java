package dev.weft.server;

import dev.weft.broker.Broker;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;

/**
 * A file in a broker's directory that outlives it, while a peer that it has lost touch with may lack what it has confirmed. If the broker goes before
 * they meet, and no other saw it go, the next broker in that directory tells the peer, whose subscriptions then get a gap.
 */
final class DebtNote {
    private static final System.Logger LOG = System.getLogger(DebtNote.class.getName());
    private static final String NAME = "weft.debt";
    private static final Duration INTERVAL = Duration.ofMillis(250);

    private final Broker broker;
    private final Path file;
    private final Semaphore debts = new Semaphore(0);
    private volatile long latestDebtor;
    private boolean isWritten;
    private boolean hasFailed;

    private DebtNote(Broker broker, Path directory) {
        this.broker = broker;
        file = directory.resolve(NAME);
    }

    /** Passes on the note of the broker's predecessor, and keeps its own until it stops. */
    static void keep(Broker broker, Path directory) {
        var note = new DebtNote(broker, directory);
        note.attempt(note::read);
        broker.onDebt(note::onDebt);
        Thread thread = Thread.ofPlatform().daemon().name("weft-debt-note").start(note::run);
        var _ = broker.stopped().whenComplete((_, _) -> thread.interrupt());
    }

    private void onDebt(long debtor) {
        latestDebtor = debtor;
        if (debtor != 0) {
            debts.release();
        }
    }

    private void run() {
        try {
            while (true) {
                if (!isWritten) {
                    debts.acquire();
                }
                debts.drainPermits();
                attempt(this::update);
                Thread.sleep(INTERVAL);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The file stays, in case this broker does not meet that peer either. */
    private void read() throws IOException {
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) && Files.size(file) == Long.BYTES) {
            Duration age = Duration.between(Files.getLastModifiedTime(file).toInstant(), Instant.now())
                    .minus(INTERVAL);
            broker.onPredecessor(
                    ByteBuffer.wrap(Files.readAllBytes(file)).getLong(), age.isNegative() ? Duration.ZERO : age);
        }
    }

    private void update() throws IOException {
        long debtor = latestDebtor;
        if (debtor != 0) {
            Path draft = Files.createTempFile(file.getParent(), NAME, null);
            Files.write(draft, ByteBuffer.allocate(Long.BYTES).putLong(debtor).array(), LinkOption.NOFOLLOW_LINKS);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } else if (isWritten) {
            Files.deleteIfExists(file);
        }
        isWritten = debtor != 0;
    }

    @FunctionalInterface
    private interface Step {
        void run() throws IOException;
    }

    private void attempt(Step step) {
        try {
            step.run();
        } catch (IOException e) {
            if (!hasFailed && !Thread.currentThread().isInterrupted()) {
                hasFailed = true;
                LOG.log(
                        Level.WARNING,
                        "Cannot use " + Text.quoted(file.toString())
                                + ", so a peer may not hear what it has missed if this broker goes while they are apart.",
                        e);
            }
        }
    }
}
