package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** The file that is sent, read once from start to end. */
final class Original implements AutoCloseable {
    private final Path path;
    private final BasicFileAttributes atStart;
    private final InputStream in;
    private final Checksum checksum = new Checksum();

    Original(Path path) {
        this.path = path;
        if (!Files.isRegularFile(path)) {
            throw CommandException.failure(
                    Text.quoted(path.toString())
                            + " is missing, or is no regular file. Name one; a directory or a pipe has to be put in a file first.");
        }
        try {
            atStart = Files.readAttributes(path, BasicFileAttributes.class);
            in = new FileInputStream(path.toFile());
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    long size() {
        return atStart.size();
    }

    Checksum checksum() {
        return checksum;
    }

    /** The next bytes, or none at the end. */
    byte[] read(int maxBytes) {
        try {
            var piece = new byte[(int) Math.min(maxBytes, size() - checksum.bytes())];
            if (in.readNBytes(piece, 0, piece.length) < piece.length || (piece.length == 0 && hasChanged())) {
                throw CommandException.failure(Text.quoted(path.toString())
                        + " changed while it was read. Send it when nothing writes to it.");
            }
            checksum.add(piece);
            return piece;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public void close() {
        try {
            in.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private boolean hasChanged() throws IOException {
        return in.read() >= 0
                || Files.notExists(path)
                || !Files.getLastModifiedTime(path).equals(atStart.lastModifiedTime());
    }

    private CommandException unreadable(IOException e) {
        return CommandException.failure(
                "Cannot read " + Text.quoted(path.toString()) + ": " + FileErrors.cause(e) + ". Give a readable file.",
                e);
    }
}
