package dev.weft.fabric.aeron;

import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.attribute.UserPrincipal;
import jdk.net.ExtendedSocketOptions;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A link's Unix domain socket. During the handshake it carries lines of text, a word and its argument; after that each
 * byte is a ring of the doorbell. Its end is the end of the link, whether the other process meant it or died.
 *
 * <pre>
 * broker: welcome VERSION LINK DIRECTORY
 * client: hello AERON_CLIENT PID             and then asks the driver for its streams
 * client: asked
 * broker: ready                              or, at any point: refused REASON
 * </pre>
 */
final class ControlSocket implements AutoCloseable {
    static final String WELCOME = "welcome 1 ";
    static final String HELLO = "hello ";
    static final String ASKED = "asked";
    static final String READY = "ready";
    static final String REFUSED = "refused ";

    private static final int MAX_LINE_LENGTH = 8192;

    private final ByteBuffer input = ByteBuffer.allocate(MAX_LINE_LENGTH);
    private final ByteBuffer bell = ByteBuffer.allocateDirect(64);
    private final SocketChannel channel;
    private final SelectionKey key;
    private boolean readable = true;
    private boolean ended;

    /** Takes the channel over, and closes it on failure. */
    ControlSocket(SocketChannel channel, Poller poller) throws IOException {
        this.channel = channel;
        try {
            channel.configureBlocking(false);
            key = poller.register(channel, SelectionKey.OP_READ, ready -> readable = true);
        } catch (IOException e) {
            CloseHelper.quietClose(channel);
            throw e;
        }
    }

    /** Returns false if the other end has gone. The few lines of a handshake always fit the kernel's buffer. */
    boolean send(String line) {
        return write(StandardCharsets.UTF_8.encode(line + "\n"));
    }

    /** The next whole line, if there is one. */
    @Nullable
    String receive() throws ProtocolException {
        read(input);
        for (int i = 0; i < input.position(); i++) {
            if (input.get(i) == '\n') {
                byte[] line = new byte[i];
                input.flip().get(line).position(i + 1).compact();
                return new String(line, StandardCharsets.UTF_8);
            }
        }
        if (!input.hasRemaining()) {
            throw new ProtocolException("A line has over " + MAX_LINE_LENGTH + " bytes");
        }
        return null;
    }

    /** If the kernel's buffer is full, the bell is ringing already. */
    void ring() {
        write(bell.clear().limit(1));
    }

    /** Silences the doorbell, and returns whether the other end has gone. */
    boolean pollForEnd() {
        if (readable) {
            read(bell.clear());
        }
        return ended;
    }

    /** Whether a read has come upon the end. */
    boolean hasEnded() {
        return ended;
    }

    /** Who runs the other end, if the system tells. */
    @Nullable
    UserPrincipal user() {
        try {
            return channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
        } catch (IOException | UnsupportedOperationException e) {
            return null;
        }
    }

    void endOutput() {
        CloseHelper.quietClose(channel::shutdownOutput);
    }

    @Override
    public void close() {
        // The descriptor itself stays open until the selector next runs.
        endOutput();
        CloseHelper.quietClose(channel);
    }

    private boolean write(ByteBuffer bytes) {
        try {
            channel.write(bytes);
            return !bytes.hasRemaining();
        } catch (IOException e) {
            return false;
        }
    }

    private void read(ByteBuffer into) {
        if (readable && !ended) {
            try {
                ended = channel.read(into) < 0;
            } catch (IOException e) {
                ended = true;
            }
            if (ended) {
                key.cancel();
            }
        }
        readable = false;
    }
}
