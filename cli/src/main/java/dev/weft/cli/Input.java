package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * What a command sends: BODY, a file or standard input. It is left for the exit to close, since closing could wait for a
 * read that is still blocked.
 */
public final class Input {
    private final InputStream in;
    private final long knownBytes;

    private Input(InputStream in, long knownBytes) {
        this.in = in;
        this.knownBytes = knownBytes;
    }

    public static Input open(@Nullable String body, @Nullable File file) {
        Usage.notBoth(body != null && file != null, "BODY", "--file");
        if (file == null) {
            return new Input(body == null ? System.in : new ByteArrayInputStream(body.getBytes(UTF_8)), 0);
        }
        try {
            return new Input(new BufferedInputStream(new FileInputStream(file)), file.length());
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    public byte[] whole(int maxBytes) {
        try {
            if (knownBytes <= maxBytes) {
                byte[] bytes = in.readNBytes(maxBytes);
                if (bytes.length < maxBytes || in.read() < 0) {
                    return bytes;
                }
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        throw CommandException.failure("The message is larger than the broker's limit of " + maxBytes
                + " bytes. Send it in parts, or raise the broker's --max-message.");
    }

    Flux<byte[]> lines(int maxBytes) {
        var splitter = new LineSplitter(in, maxBytes);
        return Flux.generate(sink -> {
            try {
                byte[] line = splitter.next();
                if (line == null) {
                    sink.complete();
                } else {
                    sink.next(line);
                }
            } catch (UncheckedIOException e) {
                sink.error(unreadable(e.getCause() == null ? e : e.getCause()));
            }
        });
    }

    private static CommandException unreadable(Throwable cause) {
        return CommandException.failure(
                "Cannot read the input: " + cause.getMessage() + ". Give a readable file, or BODY.", cause);
    }
}
