package dev.weft.streams.cluster;

import io.aeron.archive.client.ArchiveException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.concurrent.AgentTerminationException;
import org.jspecify.annotations.Nullable;

/** Collects what goes wrong in one run of a member, from all its threads. The first grave fault ends the run. */
final class Faults {
    static final System.Logger LOG = System.getLogger(Faults.class.getPackageName());
    private static final int MAX_TEXT_LENGTH = 400;

    private final AtomicReference<@Nullable Throwable> grave = new AtomicReference<>();
    private volatile String latest = "";

    void fail(Throwable e) {
        LOG.log(System.Logger.Level.DEBUG, "A grave fault", e);
        grave.compareAndSet(null, e);
    }

    /** Takes a fault that Aeron gets over by itself, unless the disk or the JVM is behind it. */
    void note(Throwable e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof Error
                    || cause instanceof AgentTerminationException
                    || (cause instanceof IOException && e instanceof ArchiveException)) {
                fail(e);
                return;
            }
        }
        latest = describe(e);
        LOG.log(System.Logger.Level.DEBUG, latest);
    }

    @Nullable
    Throwable grave() {
        return grave.get();
    }

    /** The last fault that was not grave, or nothing. */
    String latest() {
        return latest;
    }

    static String describe(Throwable e) {
        String message = e.getMessage();
        if (message == null || e instanceof java.nio.file.FileSystemException || e instanceof Error) {
            message = e.getClass().getSimpleName() + (message == null ? "" : " " + message);
        }
        return printable(message);
    }

    static String printable(String text) {
        return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH)).replaceAll("\\p{C}", " ");
    }
}
