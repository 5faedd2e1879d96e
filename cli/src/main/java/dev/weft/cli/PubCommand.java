package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Weft;
import dev.weft.protocol.Subjects;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;

@Command(name = "pub", description = "Publish BODY, a file or standard input, as one message or one a line.")
final class PubCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Like orders.eu.")
    private String subject = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "BODY", description = "Put -- before one that begins with -.")
    private @Nullable String body;

    @Option(names = "--file", paramLabel = "FILE", description = "Read this file instead of standard input.")
    private @Nullable File file;

    @Option(names = "--lines", description = "Send each line as a message, without its LF.")
    private boolean lines;

    @Mixin
    private ClientOptions client = new ClientOptions();

    @Override
    public void run() {
        try {
            Subjects.requireSubject(subject);
        } catch (IllegalArgumentException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
        if (body != null && file != null) {
            throw CommandException.usage("Both BODY and --file were given. Give one of them.");
        }
        try {
            // The input is left for the exit to close: closing it could wait for a read that is still blocked.
            InputStream in = open();
            try (Weft weft = client.connect()) {
                if (lines) {
                    weft.publish(subject, lines(in, weft.maxMessageBytes())).block();
                } else {
                    weft.publish(subject, whole(in, weft.maxMessageBytes())).block();
                }
            }
        } catch (IOException e) {
            throw unreadable(e);
        } catch (UncheckedIOException e) {
            throw unreadable(e.getCause() == null ? e : e.getCause());
        }
    }

    private InputStream open() throws IOException {
        if (body != null) {
            return new ByteArrayInputStream(body.getBytes(UTF_8));
        }
        return file == null ? System.in : new BufferedInputStream(new FileInputStream(file));
    }

    private static Flux<byte[]> lines(InputStream in, int maxBytes) {
        var splitter = new LineSplitter(in, maxBytes);
        return Flux.generate(sink -> {
            byte[] line = splitter.next();
            if (line == null) {
                sink.complete();
            } else {
                sink.next(line);
            }
        });
    }

    private byte[] whole(InputStream in, int maxBytes) throws IOException {
        if (file == null || file.length() <= maxBytes) {
            byte[] bytes = in.readNBytes(maxBytes);
            if (bytes.length < maxBytes || in.read() < 0) {
                return bytes;
            }
        }
        throw CommandException.failure("The message is larger than the broker's limit of " + maxBytes
                + " bytes. Send it in parts or with --lines, or raise the broker's --max-message.");
    }

    private static CommandException unreadable(Throwable cause) {
        return CommandException.failure(
                "Cannot read the input: " + cause.getMessage() + ". Give a readable file, or BODY.", cause);
    }
}
