package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.cli.Figures;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** A file that is being received. It has a temporary name until it is whole, checked and on disk. */
final class Copy implements AutoCloseable {
    private final Path target;
    private final Path temporary;
    private final long size;
    private final boolean overwrite;
    private final FileChannel out;
    private final Checksum checksum = new Checksum();

    /** The file gets the sender's name in the directory of the temporary one, unless that is refused. */
    Copy(Path temporary, String name, long size, boolean overwrite) throws IOException {
        String fault = FileNames.fault(name);
        if (fault != null) {
            throw CommandException.failure(fault);
        }
        this.temporary = temporary;
        this.size = size;
        this.overwrite = overwrite;
        target = temporary.resolveSibling(name);
        if (Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)) {
            throw CommandException.failure(shown() + " is a directory. Move it, or send the file under another name.");
        }
        if (!overwrite && Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw exists();
        }
        FileStore disk = Files.getFileStore(directory());
        if (disk.getTotalSpace() > 0 && disk.getUsableSpace() < size) {
            throw CommandException.failure("%s needs %s, and its disk has %s free. Make room, or receive it elsewhere."
                    .formatted(shown(), Figures.bytes((double) size), Figures.bytes((double) disk.getUsableSpace())));
        }
        FileChannel.open(directory()).close(); // If it cannot be synced, fail before a file is replaced.
        out = FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    Path target() {
        return target;
    }

    /** Any thread may ask. */
    long bytes() {
        return checksum.bytes();
    }

    void append(long position, byte[] piece) throws IOException {
        requireAt(position);
        if (piece.length > size - position) {
            throw CommandException.failure("More came than the " + size + " bytes that were offered. Send it again.");
        }
        for (ByteBuffer rest = ByteBuffer.wrap(piece); rest.hasRemaining(); ) {
            out.write(rest);
        }
        checksum.add(piece);
    }

    /** Checks the file, and gives it its name. */
    void commit(String expected) throws IOException {
        requireAt(size);
        if (!checksum.finish().equals(expected)) {
            throw CommandException.failure("The checksum of " + shown() + " is not the sender's. Send it again.");
        }
        out.force(true);
        if (overwrite) {
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } else {
            moveUnlessTaken();
        }
        try (FileChannel directory = FileChannel.open(directory())) {
            directory.force(true);
        }
    }

    @Override
    public void close() throws IOException {
        try (out) {
            Files.deleteIfExists(temporary);
        }
    }

    /** A rename would replace a file that has appeared since the last look, which a link never does. */
    private void moveUnlessTaken() throws IOException {
        try {
            Files.createLink(target, temporary);
        } catch (FileAlreadyExistsException e) {
            throw exists();
        } catch (FileSystemException noHardLinks) {
            Files.move(temporary, target);
        }
        Files.deleteIfExists(temporary);
    }

    private void requireAt(long position) {
        if (position != bytes()) {
            throw CommandException.failure("Bytes of %s are missing: %d had come when the sender was at %d. %s"
                    .formatted(
                            shown(),
                            bytes(),
                            position,
                            "This receiver joined late, or a connection broke. Send it again."));
        }
    }

    private Path directory() {
        return temporary.resolveSibling(".");
    }

    private CommandException exists() {
        return CommandException.failure(shown() + " exists. Move it, or receive with --overwrite.");
    }

    private String shown() {
        return Text.quoted(target.toString());
    }
}
