package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.file.Path;

/** Says where a member's files are not what it wrote. The member then gives them up. */
final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    DamageException(Path file, long offset, String what) {
        super(file + " is damaged at byte " + offset + ": " + what);
    }
}
