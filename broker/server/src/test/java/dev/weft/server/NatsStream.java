package dev.weft.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.Enumeration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.agrona.CloseHelper;

/** The text of one NATS connection, on the JDK's sockets or WebSocket. It reads no more than it is asked for. */
abstract class NatsStream implements AutoCloseable {
    private BufferedReader in;

    /** It has read INFO, and checked the broker's host name if there is TLS. */
    static NatsStream open(URI url, SSLContext tls) throws IOException {
        return url.getScheme().startsWith("ws") ? new OnWebSocket(url, tls, null) : new OnSocket(url, tls);
    }

    /** On WebSocket that is one frame. */
    abstract void send(String text);

    /** The next that is no PING, or null at the end. */
    String line() throws IOException {
        String line = in.readLine();
        return "PING".equals(line) ? line() : line;
    }

    void sync() throws IOException {
        send("PING\r\n");
        assertThat(line()).isEqualTo("PONG");
    }

    @Override
    public abstract void close();

    final void readFrom(InputStream bytes) {
        in = new BufferedReader(new InputStreamReader(bytes, ISO_8859_1));
    }

    private static final class OnSocket extends NatsStream {
        private final Socket plain = new Socket();
        private Socket socket = plain;

        OnSocket(URI url, SSLContext tls) throws IOException {
            plain.setReceiveBufferSize(64 * 1024);
            plain.setTcpNoDelay(true);
            plain.connect(new InetSocketAddress(url.getHost(), url.getPort()));
            readFrom(plain.getInputStream());
            assertThat(line()).startsWith("INFO ");
            if (url.getScheme().equals("tls")) {
                var secure = (SSLSocket) tls.getSocketFactory().createSocket(plain, url.getHost(), url.getPort(), true);
                SSLParameters parameters = secure.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                secure.setSSLParameters(parameters);
                secure.startHandshake();
                socket = secure;
                readFrom(secure.getInputStream());
            }
        }

        @Override
        void send(String text) {
            try {
                socket.getOutputStream().write(text.getBytes(ISO_8859_1));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() {
            CloseHelper.quietClose(plain);
        }
    }

    /** Sends its origin as a browser does, if it has one. */
    static final class OnWebSocket extends NatsStream implements WebSocket.Listener, Enumeration<InputStream> {
        final WebSocket socket;

        private final HttpClient http;
        private final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
        private boolean hasEnded;

        OnWebSocket(URI url, SSLContext tls, String origin) throws IOException {
            http = HttpClient.newBuilder().sslContext(tls).build();
            WebSocket.Builder builder = http.newWebSocketBuilder();
            socket = (origin == null ? builder : builder.header("Origin", origin))
                    .buildAsync(url.resolve("/any/path?a=1"), this)
                    .join();
            readFrom(new SequenceInputStream(this));
            assertThat(line()).startsWith("INFO ");
        }

        @Override
        void send(String text) {
            socket.sendBinary(ByteBuffer.wrap(text.getBytes(ISO_8859_1)), true).join();
        }

        @Override
        public void close() {
            socket.abort();
            http.shutdownNow();
        }

        @Override
        public void onOpen(WebSocket opened) {}

        @Override
        public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
            var bytes = new byte[data.remaining()];
            data.get(bytes);
            if (bytes.length == 0) {
                from.request(1);
            } else {
                frames.add(bytes);
            }
            return null;
        }

        @Override
        public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
            frames.add(new byte[0]);
            return null;
        }

        @Override
        public void onError(WebSocket from, Throwable error) {
            frames.add(new byte[0]);
        }

        @Override
        public boolean hasMoreElements() {
            return !hasEnded;
        }

        @Override
        public InputStream nextElement() {
            socket.request(1);
            try {
                byte[] frame = frames.take();
                hasEnded = frame.length == 0;
                return new ByteArrayInputStream(frame);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
