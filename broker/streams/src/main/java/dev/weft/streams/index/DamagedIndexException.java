package dev.weft.streams.index;

import java.io.IOException;
import java.nio.file.Path;

/** An index file was damaged, and has been deleted. Nothing is lost that the messages cannot give again. */
public final class DamagedIndexException extends IOException {
    private static final long serialVersionUID = 1L;

    DamagedIndexException(Path file) {
        super("the index file " + file + " was damaged, and is made anew");
    }
}
