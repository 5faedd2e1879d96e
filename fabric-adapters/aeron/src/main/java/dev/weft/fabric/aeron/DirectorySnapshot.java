package dev.weft.fabric.aeron;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The owner, group and mode of one directory, which decide who can reach a broker in or below it. */
record DirectorySnapshot(Path path, Object identity, int user, int group, int mode) {
    private static final int PERMISSION_BITS = 07777;

    /** Of a real path and all its parents, the outermost first. */
    static List<DirectorySnapshot> downTo(Path directory) throws IOException {
        var all = new ArrayList<DirectorySnapshot>();
        for (Path each = directory; each != null; each = each.getParent()) {
            all.add(0, of(each));
        }
        return all;
    }

    /**
     * Makes the directory again if it has gone, and gives one that this user has put in its place the same group and mode.
     *
     * @param mayBeInUse by another broker, whose choice of group must stand
     * @throws FabricException if a stranger has taken its place, who could read all traffic
     */
    void restore(int ownUser, boolean mayBeInUse) throws IOException {
        boolean isMissing = Files.notExists(path, NOFOLLOW_LINKS);
        if (isMissing) {
            Files.createDirectory(
                    path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        DirectorySnapshot now = of(path);
        if (!Files.isDirectory(path, NOFOLLOW_LINKS) || (now.user != user && now.user != ownUser)) {
            throw new FabricException(
                    Text.quoted(path.toString()) + " is now another user's, or no directory. Remove it.");
        }
        if (now.user == ownUser && !mayBeInUse && (isMissing || !now.identity.equals(identity))) {
            try {
                Files.setAttribute(path, "unix:gid", group, NOFOLLOW_LINKS);
            } catch (FileSystemException e) {
                Problems.log("Cannot give a directory its group again", e);
            }
            Files.setAttribute(path, "unix:mode", mode);
        }
    }

    private static DirectorySnapshot of(Path path) throws IOException {
        Map<String, Object> facts = Files.readAttributes(path, "unix:fileKey,uid,gid,mode", NOFOLLOW_LINKS);
        return new DirectorySnapshot(
                path,
                Objects.requireNonNull(facts.get("fileKey")),
                (int) Objects.requireNonNull(facts.get("uid")),
                (int) Objects.requireNonNull(facts.get("gid")),
                (int) Objects.requireNonNull(facts.get("mode")) & PERMISSION_BITS);
    }
}
