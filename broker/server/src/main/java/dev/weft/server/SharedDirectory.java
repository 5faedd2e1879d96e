package dev.weft.server;

import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.Optional;

/** Gets a directory ready for a broker, so that it and all that is later made in it belong to one Unix group. */
final class SharedDirectory {
    /** Elsewhere a file takes its directory's group without the setgid bit. */
    private static final int MODE = Platform.current() == Platform.LINUX ? 02770 : 0770;

    private static final int PARENT_MODE = 0755;
    private static final int PERMISSION_BITS = 07777;
    private static final String MODE_ATTRIBUTE = "unix:mode";

    private final Path directory;
    private final String quoted;

    private SharedDirectory(Path directory) {
        this.directory = directory;
        this.quoted = Text.quoted(directory.toString());
    }

    /** The directory outlasts the broker, since containers may have mounted it. One that exists is not changed. */
    static void prepare(Path directory, Optional<String> group) {
        var shared = new SharedDirectory(directory);
        try {
            shared.prepare(group);
        } catch (IOException e) {
            String cause = FileErrors.cause(e);
            throw ServerException.failure(
                    "Cannot use " + shared.quoted + ": " + cause + ". Choose a directory that this user may write.", e);
        }
    }

    private void prepare(Optional<String> group) throws IOException {
        boolean exists = Files.isDirectory(directory);
        if (exists && group.isPresent()) {
            check(group.get());
        } else if (!exists) {
            create(group);
        }
    }

    private void create(Optional<String> group) throws IOException {
        createParents(directory);
        Files.createDirectory(
                directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        try {
            if (group.isPresent()) {
                giveTo(group.get());
            }
            Files.setAttribute(directory, MODE_ATTRIBUTE, MODE);
            if (group.isPresent()) {
                requireMembership(group.get());
            }
        } catch (IOException | ServerException e) {
            Files.delete(directory);
            throw e;
        }
    }

    private void giveTo(String group) throws IOException {
        GroupPrincipal wanted = lookUp(group);
        try {
            Files.setAttribute(directory, "posix:group", wanted);
        } catch (FileSystemException e) {
            throw outsider(group);
        }
    }

    private void check(String group) throws IOException {
        GroupPrincipal present =
                Files.readAttributes(directory, PosixFileAttributes.class).group();
        if (!present.equals(lookUp(group))) {
            throw ServerException.failure(
                    "The directory " + quoted + " belongs to the group " + Text.quoted(present.getName()) + ", not "
                            + Text.quoted(group) + ". Remove it, or run: chgrp " + group + " " + quoted
                            + " && chmod 2770 " + quoted,
                    null);
        }
        if (!isShared(directory)) {
            throw ServerException.failure(
                    "The directory %s has mode %o, which does not give all in it to the group %s. Run: chmod 2770 %1$s"
                            .formatted(quoted, mode(directory), Text.quoted(group)),
                    null);
        }
        requireMembership(group);
    }

    /** The kernel silently drops the setgid bit that an outsider sets, and the files below would get the wrong group. */
    private void requireMembership(String group) throws IOException {
        Path trial;
        try {
            trial = Files.createTempDirectory(directory, "weft-trial");
        } catch (AccessDeniedException e) {
            throw outsider(group);
        }
        try {
            Files.setAttribute(trial, MODE_ATTRIBUTE, MODE);
            if (!isShared(trial)) {
                throw outsider(group);
            }
        } finally {
            Files.delete(trial);
        }
    }

    private GroupPrincipal lookUp(String group) throws IOException {
        try {
            return directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(group);
        } catch (UserPrincipalNotFoundException e) {
            throw ServerException.failure(
                    "There is no Unix group " + Text.quoted(group) + " for " + quoted
                            + ". Create it, or give its number.",
                    e);
        }
    }

    private ServerException outsider(String group) {
        return ServerException.failure(
                "This process is not in the group " + Text.quoted(group) + ", so it cannot share " + quoted
                        + " with it. Add the broker's user to that group (usermod -aG; in a pod, supplementalGroups).",
                null);
    }

    /** Under the launcher's umask they would keep out every group but the broker's own. */
    private static void createParents(Path path) throws IOException {
        Path parent = path.getParent();
        if (parent != null && !Files.isDirectory(parent)) {
            createParents(parent);
            Files.setAttribute(Files.createDirectories(parent), MODE_ATTRIBUTE, PARENT_MODE);
        }
    }

    private static boolean isShared(Path path) throws IOException {
        return (mode(path) & MODE) == MODE;
    }

    private static int mode(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, MODE_ATTRIBUTE) & PERMISSION_BITS;
    }
}
