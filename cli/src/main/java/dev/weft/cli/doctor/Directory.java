package dev.weft.cli.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A broker's directory or, if that cannot be seen, the nearest thing above it that can.
 *
 * @param wanted the broker's directory
 * @param path what the other components describe
 * @param mode with the setgid and sticky bits
 * @param hasOtherUses whether it holds more than a broker's files, so that its mode is not for Weft to choose
 */
record Directory(Path wanted, Path path, Access access, int mode, Id owner, Id group, boolean hasOtherUses) {
    static final int SETGID = 02000;
    static final int STICKY = 01000;

    private static final int MODE_BITS = 07777;

    /** What this user can do there, as the kernel says, so that ACLs and capabilities count. */
    enum Access {
        NO_DIRECTORY,
        READ_ONLY_VOLUME,
        NONE,
        ENTER,
        WRITE
    }

    /** A user or a group. */
    record Id(String name, long number) {}

    static Directory of(Path wanted) throws IOException {
        Path path = nearestVisible(wanted);
        PosixFileAttributes names = Files.readAttributes(path, PosixFileAttributes.class);
        Map<String, Object> numbers = Files.readAttributes(path, "unix:mode,uid,gid");
        int mode = (int) number(numbers, "mode") & MODE_BITS;
        return new Directory(
                wanted,
                path,
                access(path),
                mode,
                new Id(names.owner().getName(), number(numbers, "uid")),
                new Id(names.group().getName(), number(numbers, "gid")),
                (mode & STICKY) != 0 || holdsOtherFiles(path));
    }

    static Path nearestVisible(Path wanted) {
        Path path = wanted;
        while (!Files.exists(path) && path.getParent() != null) {
            path = path.getParent();
        }
        return path;
    }

    boolean isTheWantedOne() {
        return path.equals(wanted);
    }

    String describe() {
        return "%s (%s:%s, mode %o)".formatted(path, owner.name(), group.name(), mode);
    }

    private static Access access(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return Access.NO_DIRECTORY;
        }
        if (!Files.isExecutable(path)) {
            return Access.NONE;
        }
        if (Files.isWritable(path)) {
            return Access.WRITE;
        }
        return Files.getFileStore(path).isReadOnly() ? Access.READ_ONLY_VOLUME : Access.ENTER;
    }

    private static boolean holdsOtherFiles(Path path) {
        try (Stream<Path> entries = Files.list(path)) {
            return entries.anyMatch(
                    entry -> !String.valueOf(entry.getFileName()).startsWith("weft"));
        } catch (IOException e) {
            return false;
        }
    }

    private static long number(Map<String, Object> attributes, String name) {
        return Integer.toUnsignedLong((Integer) Objects.requireNonNull(attributes.get(name)));
    }
}
