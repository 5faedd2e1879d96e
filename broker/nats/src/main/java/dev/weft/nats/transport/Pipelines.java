package dev.weft.nats.transport;

import dev.weft.protocol.tls.TlsServer;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Makes the transports that need TLS or WebSocket. They share one thread, so that no handshake holds up the broker's. */
public final class Pipelines implements AutoCloseable {
    /** A client may put all that it has to send into one frame, which is read whole. */
    private static final int ROOM_IN_A_FRAME = 16 << 20;

    private static final int MAX_REQUEST_BODY = 1024;

    /** The Java client speaks only TLS 1.2 unless it is told otherwise. These of its suites are as good as those of 1.3. */
    private static final Pattern SUITES =
            Pattern.compile("TLS_(ECDHE_(ECDSA|RSA)_WITH_)?(AES_\\d+_GCM|CHACHA20_POLY1305)_SHA\\d+");

    private final EventLoopGroup thread =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("weft-nats", true), NioIoHandler.newFactory());
    private final @Nullable TlsServer tls;
    private final boolean takesLogins;
    private final List<String> origins;
    private final WebSocketServerProtocolConfig webSocket;

    /** A client that can log in needs no certificate. */
    public Pipelines(@Nullable TlsServer tls, boolean takesLogins, List<String> origins, int maxPayload) {
        this.tls = tls;
        this.takesLogins = takesLogins;
        this.origins = origins;
        webSocket = WebSocketServerProtocolConfig.newBuilder()
                .maxFramePayloadLength(maxPayload + ROOM_IN_A_FRAME)
                .withUTF8Validator(false)
                .forceCloseTimeoutMillis(1000)
                .build();
    }

    /** On TCP the first write goes in the clear, and the client then begins TLS. The listener and the consumer must be safe from any thread. */
    public Transport open(SocketChannel socket, boolean isWebSocket, Runnable listener, Consumer<String> refusals)
            throws IOException {
        String remote = String.valueOf(socket.getRemoteAddress());
        var channel = new NioSocketChannel(socket);
        var transport = new NettyTransport(channel, isWebSocket, listener, cause -> {
            if (!(cause instanceof IOException)) {
                refusals.accept(
                        Objects.requireNonNullElse(cause.getCause(), cause).getMessage());
            }
        });
        if (tls != null) {
            var handler = new SslHandler(newEngine(tls, remote), !isWebSocket);
            // With TLS 1.2 a client could otherwise ask for one handshake after another.
            handler.handshakeFuture().addListener(done -> handler.engine().setEnabledCipherSuites(new String[0]));
            channel.pipeline().addLast(handler);
        }
        if (isWebSocket) {
            channel.pipeline()
                    .addLast(
                            new HttpServerCodec(),
                            new HttpObjectAggregator(MAX_REQUEST_BODY),
                            new OriginCheck(origins, refusals),
                            new WebSocketServerProtocolHandler(webSocket));
        }
        channel.pipeline().addLast(transport);
        thread.register(channel).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        return transport;
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }

    private SSLEngine newEngine(TlsServer server, String remote) throws IOException {
        try {
            SSLEngine engine = server.newEngine(remote);
            engine.setEnabledProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
            engine.setEnabledCipherSuites(Stream.of(engine.getSupportedCipherSuites())
                    .filter(SUITES.asMatchPredicate())
                    .toArray(String[]::new));
            if (takesLogins) {
                engine.setWantClientAuth(true);
            }
            return engine;
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }
}
