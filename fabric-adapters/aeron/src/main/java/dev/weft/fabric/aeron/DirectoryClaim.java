package dev.weft.fabric.aeron;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.weft.fabric.FabricException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One broker's sole use of a directory. The kernel ends it with the process, so a successor need not wait. */
final class DirectoryClaim implements AutoCloseable {
    /** Closing any descriptor of a file drops the process's lock on it, so a rival in this JVM must not open it. */
    private static final Set<Path> CLAIMED_IN_THIS_JVM = ConcurrentHashMap.newKeySet();

    private final Deque<Path> created = new ArrayDeque<>();
    private final Layout layout;
    private final List<DirectorySnapshot> directories;
    private FileChannel lock;
    private @Nullable Object lockIdentity;

    DirectoryClaim(Path root) throws IOException {
        create(root);
        if (root.equals(created.peek())) {
            Layout.shareWithGroup(root);
        }
        layout = new Layout(root.toRealPath());
        directories = DirectorySnapshot.downTo(layout.root());
        if (!CLAIMED_IN_THIS_JVM.add(layout.root())) {
            throw taken();
        }
        try {
            lock = lock();
        } catch (IOException | RuntimeException e) {
            CLAIMED_IN_THIS_JVM.remove(layout.root());
            throw e;
        }
    }

    Layout layout() {
        return layout;
    }

    /** Makes the directory and the lock again, as far as they have gone. */
    void renew(int ownUser) throws IOException {
        boolean hasRival = !isHeld() && Layout.identity(layout.lock()) != null;
        for (DirectorySnapshot directory : directories) {
            directory.restore(ownUser, hasRival);
        }
        if (!isHeld()) {
            FileChannel lost = lock;
            lock = lock();
            lost.close();
        }
    }

    /** Deletes all but the lock. Whoever still maps a deleted file keeps its pages, and comes to no harm. */
    void clear() throws IOException {
        Files.deleteIfExists(layout.socket());
        if (Files.exists(layout.driver(), NOFOLLOW_LINKS)) {
            try (var files = Files.walk(layout.driver())) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    @Override
    public void close() {
        try {
            // Once the lock has been deleted, the files may be another broker's.
            if (isHeld()) {
                clear();
                Files.deleteIfExists(layout.lock());
                for (Path directory : created) {
                    Files.deleteIfExists(directory);
                }
            }
        } catch (DirectoryNotEmptyException e) {
            // What others have put there is theirs.
        } catch (IOException e) {
            Problems.log("Cannot tidy " + layout, e);
        } finally {
            CloseHelper.quietClose(lock);
            CLAIMED_IN_THIS_JVM.remove(layout.root());
        }
    }

    private boolean isHeld() {
        return Objects.equals(lockIdentity, Layout.identity(layout.lock()));
    }

    private void create(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            create(parent);
            created.push(Files.createDirectories(directory));
        }
    }

    /** A broker that leaves deletes the lock file, so the file that we locked must still be the one with the name. */
    private FileChannel lock() throws IOException {
        while (true) {
            Object identity = Layout.identity(layout.lock());
            var channel = FileChannel.open(
                    layout.lock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE, NOFOLLOW_LINKS);
            boolean held = false;
            try {
                if (identity == null) {
                    Layout.shareWithGroup(layout.lock());
                } else if (channel.tryLock() == null) {
                    throw taken();
                } else if (Objects.equals(identity, Layout.identity(layout.lock()))) {
                    held = true;
                    lockIdentity = identity;
                    return channel;
                }
            } finally {
                if (!held) {
                    channel.close();
                }
            }
        }
    }

    private FabricException taken() {
        return new FabricException(
                "Another broker is already running at " + layout + ". Stop it, or choose another directory (--dir).");
    }
}
