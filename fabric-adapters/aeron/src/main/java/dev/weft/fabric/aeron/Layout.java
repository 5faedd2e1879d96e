package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Text;
import io.aeron.CncFileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** The names in a broker's directory. Those that get deleted are ones that nobody else would choose. */
record Layout(Path root) {
    private static final int FILE_MODE = 0660;
    /** Elsewhere a file takes its directory's group anyway, and only a member of that group may set the setgid bit. */
    private static final int DIRECTORY_MODE = Platform.current() == Platform.LINUX ? 02770 : 0770;

    static Layout of(FabricUrl url) {
        if (Platform.current() == Platform.WINDOWS) {
            throw new FabricException(Text.quoted(url.toString()) + " cannot be used on Windows. Use TCP, like "
                    + Platform.WINDOWS.defaultUrl() + ".");
        }
        String problem =
                Text.quoted(url.toString()) + " names no absolute directory. Write it like ipc:///dev/shm/weft.";
        try {
            Path root = Path.of(url.address());
            if (!root.isAbsolute()) {
                throw new FabricException(problem);
            }
            return new Layout(root);
        } catch (InvalidPathException e) {
            throw new FabricException(problem, e);
        }
    }

    /** Lets the owner and the group use a file or directory, and nobody else, whatever the umask. */
    static void shareWithGroup(Path path) throws IOException {
        Files.setAttribute(path, "unix:mode", Files.isDirectory(path) ? DIRECTORY_MODE : FILE_MODE);
    }

    /** Tells a file from a later one of its name. Null if there is none that this user can reach. */
    static @Nullable Object identity(Path file) {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                    .fileKey();
        } catch (IOException e) {
            return null;
        }
    }

    Path lock() {
        return root.resolve("weft.lock");
    }

    Path socket() {
        return root.resolve("weft.sock");
    }

    Path driver() {
        return root.resolve("weft-driver");
    }

    Path controlFile() {
        return driver().resolve(CncFileDescriptor.CNC_FILE);
    }

    Path logs() {
        return driver().resolve("publications");
    }

    Path log(long registrationId) {
        return logs().resolve(registrationId + ".logbuffer");
    }

    Path region(long id) {
        return driver().resolve("lane-" + Long.toUnsignedString(id, Character.MAX_RADIX));
    }

    Path page(int linkId) {
        return driver().resolve(linkId + ".marks");
    }

    @Override
    public String toString() {
        return Text.printable(root.toString());
    }
}
