package dev.weft.streams.cluster;

import io.aeron.cluster.NodeStateFile;
import io.aeron.cluster.RecordingLog;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A member's files. The log is in {@code current}. A new one is built in {@code incoming}, and one that is given up
 * waits in {@code discarded} until it has been replaced.
 */
final class LogDirectory implements AutoCloseable {
    /** The files of one log. */
    record Log(Path root) {
        Path archive() {
            return root.resolve("archive");
        }

        Path consensus() {
            return root.resolve("consensus");
        }

        Path snapshot() {
            return root.resolve("snapshot");
        }
    }

    private final Path root;
    private final Path discarded;
    private final Log current;
    private final FileChannel lock;

    LogDirectory(Path directory) throws IOException {
        root = Files.createDirectories(directory.toAbsolutePath());
        SyncedFiles.sync(root.resolve(".."));
        current = new Log(root.resolve("current"));
        discarded = root.resolve("discarded");
        lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!tryLock()) {
            lock.close();
            throw new IOException("another broker uses it. Give each broker its own directory.");
        }
    }

    Log current() {
        return current;
    }

    boolean hasLog() {
        return !Files.notExists(current.root());
    }

    /** Whether it shows that the cluster has existed before. */
    boolean hadLog() {
        return !Files.notExists(discarded);
    }

    /** The file by which an operator lets this member start from a minority's log. */
    Path acceptLoss() {
        return root.resolve("accept-loss");
    }

    /** It outlasts the log. */
    Path lineup() {
        return root.resolve("members");
    }

    void discard() throws IOException {
        if (hasLog()) {
            SyncedFiles.deleteTree(discarded);
            SyncedFiles.rename(current.root(), discarded);
        }
    }

    /** Replaces the log by an empty one that starts at the seed. Its member will vote only in later terms. */
    void plant(Seed seed, long votedTerm, ArchivingDriver.Launcher launcher) throws IOException {
        var incoming = new Log(root.resolve("incoming"));
        SyncedFiles.deleteTree(incoming.root());
        File consensus = Files.createDirectories(incoming.consensus()).toFile();
        seed.snapshot().write(incoming.snapshot());
        try (ArchivingDriver engine = launcher.launch(incoming, new Faults())) {
            engine.recordNothingAt(seed.snapshot().position());
        }
        try (var terms = new RecordingLog(consensus, true);
                var votes = new NodeStateFile(consensus, true, 0)) {
            seed.terms().forEach(term -> terms.appendTerm(LogReader.RECORDING, term.id(), term.base(), 0));
            votes.updateCandidateTermId(votedTerm, seed.snapshot().position(), 0);
        }
        SyncedFiles.syncTree(incoming.root());
        discard();
        Files.deleteIfExists(acceptLoss());
        SyncedFiles.rename(incoming.root(), current.root());
        SyncedFiles.deleteTree(discarded);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private boolean tryLock() throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }
}
