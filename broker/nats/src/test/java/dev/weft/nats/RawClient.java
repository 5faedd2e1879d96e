package dev.weft.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;

/** Speaks NATS by hand. In its texts, {@code |} stands for CRLF. */
final class RawClient implements AutoCloseable {
    static final String CLOSED = "(closed)";

    final String info;

    private final Socket socket = new Socket();
    private final InputStream in;

    RawClient(String address) {
        try {
            socket.setReceiveBufferSize(64 * 1024);
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress("127.0.0.1", Integer.parseInt(address.replaceFirst(".*:", ""))));
            socket.setSoTimeout((int) Site.LIMIT.toMillis());
            in = new BufferedInputStream(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        info = next();
    }

    static String publish(String subjectAndReply, String payload) {
        return "PUB " + subjectAndReply + " " + payload.replace("|", "\r\n").length() + "|" + payload + "|";
    }

    static String publish(String subjectAndReply, String block, String payload) {
        int length = block.replace("|", "\r\n").length();
        return "HPUB " + subjectAndReply + " " + length + " " + (length + payload.length()) + "|" + block + payload
                + "|";
    }

    RawClient connect(String fields) {
        return send("CONNECT {\"verbose\":false,\"pedantic\":false,\"headers\":true,\"no_responders\":true"
                + (fields.isEmpty() ? "" : ",") + fields.replace('\'', '"') + "}|");
    }

    RawClient send(String text) {
        return send(text.replace("|", "\r\n").getBytes(ISO_8859_1));
    }

    RawClient send(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Pings, and returns all but INFO and PING that comes before the PONG, or before the end and with it. */
    List<String> flush() {
        send("PING|");
        return until("PONG");
    }

    List<String> until(String last) {
        var all = new ArrayList<String>();
        for (String next = next(); !next.equals(last); next = next()) {
            if (!next.startsWith("INFO ")) {
                all.add(next);
            }
            if (next.equals(CLOSED)) {
                break;
            }
        }
        return all;
    }

    /** The next line that is no PING, with its message if it has one. */
    String next() {
        String next = nextOrPing();
        return next.equals("PING") ? next() : next;
    }

    String nextOrPing() {
        try {
            var line = new StringBuilder();
            for (int next = in.read(); next != '\n'; next = in.read()) {
                if (next < 0) {
                    return CLOSED;
                }
                line.append((char) next);
            }
            String text = line.toString().stripTrailing();
            if (!text.startsWith("MSG ") && !text.startsWith("HMSG ")) {
                return text;
            }
            int length = Integer.parseInt(text.substring(text.lastIndexOf(' ') + 1));
            String body = new String(in.readNBytes(length + 2), ISO_8859_1);
            assertThat(body).endsWith("\r\n");
            return text + "|" + body.substring(0, length).replace("\r\n", "|");
        } catch (java.net.SocketException reset) {
            return CLOSED;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(socket);
    }
}
