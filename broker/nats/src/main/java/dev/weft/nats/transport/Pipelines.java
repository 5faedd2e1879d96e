package dev.weft.nats.transport;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Text;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsServer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import io.netty.handler.ssl.NotSslRecordException;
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
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Makes the transports that need TLS or WebSocket. They share one thread, so that no handshake holds up the broker's. */
public final class Pipelines implements AutoCloseable {
    private static final int MAX_REQUEST_BODY = 1024;

    /** The Java client speaks only TLS 1.2 unless it is told otherwise. These of its suites are as good as those of 1.3. */
    private static final Pattern SUITES =
            Pattern.compile("TLS_(ECDHE_(ECDSA|RSA)_WITH_)?(AES_\\d+_GCM|CHACHA20_POLY1305)_SHA\\d+");

    /** Browsers send all the cookies of the host. */
    private static final int MAX_REQUEST_HEADERS = 32 * 1024;

    private static final WebSocketServerProtocolConfig WEBSOCKET = WebSocketServerProtocolConfig.newBuilder()
            .maxFramePayloadLength(FrameCutter.FRAGMENT)
            .withUTF8Validator(false)
            .forceCloseTimeoutMillis(1000)
            .build();

    private final EventLoopGroup thread =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("weft-nats", true), NioIoHandler.newFactory());
    private final @Nullable TlsServer tls;
    private final boolean takesLogins;
    private final List<String> origins;
    private final FabricCounters counters;

    /** A client that can log in needs no certificate. */
    @SuppressWarnings("FutureReturnValueIgnored") // a review reports its own failure
    public Pipelines(@Nullable TlsServer tls, boolean takesLogins, List<String> origins, FabricCounters counters) {
        this.tls = tls;
        this.takesLogins = takesLogins;
        this.origins = origins;
        this.counters = counters;
        if (tls != null) {
            thread.scheduleWithFixedDelay(tls::review, 0, TlsDirectory.RELOAD_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** On TCP the first write goes in the clear, and the client then begins TLS. The listener and the consumer must be safe from any thread. */
    public Transport open(SocketChannel socket, boolean isWebSocket, Runnable listener, Consumer<String> refusals)
            throws IOException {
        String remote = String.valueOf(socket.getRemoteAddress());
        var channel = new NioSocketChannel(socket);
        var transport = new NettyTransport(channel, isWebSocket, listener, cause -> report(cause, refusals));
        // This runs on Netty's thread, since a new engine reads the certificates' files.
        channel.pipeline().addLast(new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel registered) throws GeneralSecurityException {
                ChannelPipeline pipeline = registered.pipeline();
                if (tls != null) {
                    SslHandler handler = newTlsHandler(tls, remote, isWebSocket);
                    pipeline.addLast(handler);
                    RefusedCertificates.close(tls, registered, handler, (event, reason) -> {
                        counters.increment(event);
                        refusals.accept("It is closed. " + reason);
                    });
                }
                if (isWebSocket) {
                    pipeline.addLast(
                            new HttpServerCodec(new HttpDecoderConfig().setMaxHeaderSize(MAX_REQUEST_HEADERS)),
                            new HttpObjectAggregator(MAX_REQUEST_BODY),
                            new OriginCheck(origins, refusals),
                            new WebSocketServerProtocolHandler(WEBSOCKET));
                }
                pipeline.addLast(transport);
            }
        });
        thread.register(channel).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        return transport;
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }

    private SslHandler newTlsHandler(TlsServer server, String remote, boolean isWebSocket)
            throws GeneralSecurityException {
        SSLEngine engine = server.newEngine(remote);
        engine.setEnabledProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
        engine.setEnabledCipherSuites(Stream.of(engine.getSupportedCipherSuites())
                .filter(SUITES.asMatchPredicate())
                .toArray(String[]::new));
        if (takesLogins) {
            // A browser gives a WebSocket up if it is asked for a certificate, even one that it need not show.
            engine.setWantClientAuth(!isWebSocket);
        }
        var handler = new SslHandler(engine, !isWebSocket);
        // With TLS 1.2 a client could otherwise ask for one handshake after another.
        handler.handshakeFuture().addListener(done -> engine.setEnabledCipherSuites(new String[0]));
        return handler;
    }

    private void report(Throwable failure, Consumer<String> refusals) {
        if (failure instanceof IOException) {
            return; // The client has merely gone.
        }
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        String detail = Text.quoted(String.valueOf(cause.getMessage()));
        if (cause instanceof NotSslRecordException) {
            counters.increment(Event.TLS_MISMATCH);
            refusals.accept("It is closed, because it does not use TLS. Give it a URL with tls:// or wss://.");
        } else if (cause.getCause() instanceof TlsServer.Refusal refusal) {
            counters.increment(refusal.event);
            refusals.accept(String.valueOf(refusal.getMessage()));
        } else if (cause instanceof SSLException) {
            counters.increment(Event.TLS_HANDSHAKE);
            refusals.accept(
                    "TLS has failed: " + detail
                            + ". It needs TLS 1.2 or 1.3, ca.crt, a host name that the broker's certificate has, and a certificate or a login.");
        } else {
            counters.increment(Event.MALFORMED);
            refusals.accept("It is closed: " + detail + ".");
        }
    }
}
