package dev.weft.streams.simulation;

import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A disk in memory that keeps no more promises than POSIX makes. At a power cut each unsynced sector, file length and change of a directory is
 * kept or lost by itself. A sync that fails leaves its sectors readable and never writes them, as Linux does.
 */
final class FaultyDisk implements Disk {
    private static final int SECTOR = 128;

    /** So many more changes it makes before its process dies, if that is not negative. */
    int changesToCrash = -1;

    int changesToFailure = -1;
    long capacity = Long.MAX_VALUE / 4;

    private final Agenda agenda;
    private final Consumer<Runnable> process;
    private final Node root = new Node(true);
    private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();
    private long used;

    /** The end of the process, in the middle of whatever it does. */
    static final class Crash extends Error {
        private static final long serialVersionUID = 1L;

        Crash() {
            super(null, null, false, false);
        }
    }

    private final class Node implements File {
        TreeMap<String, Node> entries;
        TreeMap<String, Node> syncedEntries;
        final List<Consumer<Map<String, Node>>> changes = new ArrayList<>();
        byte[] bytes = {};
        byte[] synced = {};
        int length;
        final BitSet dirty = new BitSet();

        Node(boolean isDirectory) {
            entries = isDirectory ? new TreeMap<>() : null;
            syncedEntries = isDirectory ? new TreeMap<>() : null;
        }

        @Override
        public int read(long position, byte[] into, int offset, int wanted) {
            int count = (int) Math.max(0, Math.min(wanted, length - position));
            System.arraycopy(bytes, (int) Math.min(position, length), into, offset, count);
            return count;
        }

        @Override
        public void write(long position, Bytes data) throws IOException {
            int count = (int) Math.min(data.length(), Math.max(0, length - position + Math.max(0, capacity - used)));
            count = changesToCrash == 0 || changesToFailure == 0 ? agenda.random.nextInt(count + 1) : count;
            int end = (int) position + count;
            if (count > 0) {
                bytes = end > bytes.length ? Arrays.copyOf(bytes, end + length) : bytes;
                System.arraycopy(data.array(), data.offset(), bytes, (int) position, count);
                dirty.set((int) position / SECTOR, (end + SECTOR - 1) / SECTOR);
                used += Math.max(0, end - length);
                length = Math.max(length, end);
            }
            onChange();
            if (count < data.length()) {
                throw new IOException("No space left on device");
            }
        }

        @Override
        public long size() {
            return length;
        }

        @Override
        public void close() {}

        void change(Consumer<Map<String, Node>> change) throws IOException {
            onChange();
            change.accept(entries);
            changes.add(change);
        }

        void persist(BooleanSupplier keeps) {
            changes.stream().filter(change -> keeps.getAsBoolean()).forEach(change -> change.accept(syncedEntries));
            changes.clear();
            synced = length > synced.length && keeps.getAsBoolean() ? Arrays.copyOf(synced, length) : synced;
            for (int at = dirty.nextSetBit(0); at >= 0 && at * SECTOR < synced.length; at = dirty.nextSetBit(at + 1)) {
                if (keeps.getAsBoolean()) {
                    System.arraycopy(
                            bytes, at * SECTOR, synced, at * SECTOR, Math.min(SECTOR, synced.length - at * SECTOR));
                }
            }
            dirty.clear();
        }

        void forget(BooleanSupplier keeps) {
            persist(keeps);
            bytes = synced.clone();
            length = bytes.length;
            if (entries != null) {
                entries = new TreeMap<>(syncedEntries);
                entries.values().forEach(each -> each.forget(keeps));
            }
        }

        long total() {
            return entries == null
                    ? length
                    : entries.values().stream().mapToLong(Node::total).sum();
        }
    }

    /** Jobs in the background run through the process. */
    FaultyDisk(Agenda agenda, Consumer<Runnable> process) {
        this.agenda = agenda;
        this.process = process;
    }

    void onCrash(boolean losesPower) {
        jobs.clear();
        changesToCrash = -1;
        if (losesPower) {
            int kept = agenda.random.nextInt(10);
            root.forget(() -> agenda.random.nextInt(10) < kept);
            used = root.total();
        }
    }

    void leaveFree(long bytes) {
        capacity = used + bytes;
    }

    /** In one of the files whose names end so, if there is any. */
    void flipBit(String ending) {
        var files = new ArrayList<Node>();
        collect(root, ending, files);
        if (!files.isEmpty()) {
            Node file = agenda.anyOf(files);
            int at = agenda.random.nextInt(file.length);
            file.bytes[at] ^= (byte) (1 << agenda.random.nextInt(Byte.SIZE));
            if (at < file.synced.length && !file.dirty.get(at / SECTOR)) {
                file.synced[at] = file.bytes[at];
            }
        }
    }

    @Override
    public File open(Path path, boolean creates) throws IOException {
        if (creates && !exists(path)) {
            add(path, new Node(false));
        }
        return require(path);
    }

    @Override
    public void sync(Path path) throws IOException {
        Node node = require(path);
        if (changesToFailure == 0) {
            node.dirty.clear();
        }
        onChange();
        node.persist(() -> true);
    }

    @Override
    public boolean exists(Path path) {
        return find(path) != null;
    }

    @Override
    public List<Path> list(Path directory) throws IOException {
        return require(directory).entries.keySet().stream()
                .map(directory::resolve)
                .toList();
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        add(directory, new Node(true));
    }

    @Override
    public void move(Path from, Path to) throws IOException {
        Node node = require(from);
        if (exists(to)) {
            throw new FileAlreadyExistsException(to.toString());
        }
        Node source = require(from.getParent());
        Node target = require(to.getParent());
        Consumer<Map<String, Node>> leave =
                entries -> entries.remove(from.getFileName().toString());
        Consumer<Map<String, Node>> enter =
                entries -> entries.put(to.getFileName().toString(), node);
        target.change(source.equals(target) ? leave.andThen(enter) : enter);
        if (!source.equals(target)) {
            source.change(leave);
        }
    }

    @Override
    public void delete(Path path) throws IOException {
        Node node = find(path);
        if (node != null) {
            require(path.getParent())
                    .change(entries -> entries.remove(path.getFileName().toString()));
            used -= node.total();
        }
    }

    @Override
    public long freeBytes(Path directory) {
        return Math.max(0, capacity - used);
    }

    @Override
    public void inBackground(Runnable job) {
        jobs.add(job);
        agenda.within(
                100,
                () -> process.accept(() -> Objects.requireNonNullElse(jobs.poll(), (Runnable) () -> {})
                        .run()));
    }

    @Override
    public void awaitBackground() {
        while (!jobs.isEmpty()) {
            jobs.remove().run();
        }
    }

    private void onChange() throws IOException {
        if (changesToCrash >= 0 && changesToCrash-- == 0) {
            throw new Crash();
        } else if (changesToFailure >= 0 && changesToFailure-- == 0) {
            throw new IOException("Input/output error");
        }
    }

    private void add(Path path, Node node) throws IOException {
        if (exists(path)) {
            throw new FileAlreadyExistsException(path.toString());
        }
        require(path.getParent())
                .change(entries -> entries.put(path.getFileName().toString(), node));
    }

    private Node find(Path path) {
        Node node = root;
        for (int i = 0; node != null && i < path.getNameCount(); i++) {
            node = node.entries.get(path.getName(i).toString());
        }
        return node;
    }

    private Node require(Path path) throws IOException {
        Node node = find(path);
        if (node == null) {
            throw new NoSuchFileException(path.toString());
        }
        return node;
    }

    private static void collect(Node directory, String ending, List<Node> files) {
        directory.entries.forEach((name, node) -> {
            if (node.entries != null) {
                collect(node, ending, files);
            } else if (name.endsWith(ending) && node.length > 0) {
                files.add(node);
            }
        });
    }
}
