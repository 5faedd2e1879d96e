package dev.weft.nats.transport;

import dev.weft.fabric.Certified;
import dev.weft.protocol.tls.TlsServer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.nio.ByteBuffer;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** The end of a Netty pipeline that does TLS or WebSocket on Netty's thread. It passes the plain bytes to and from the broker's. */
@SuppressWarnings("FutureReturnValueIgnored") // the connection closes it soon, whatever comes of these
final class NettyTransport extends ChannelInboundHandlerAdapter implements Transport {
    private static final int MAX_UNREAD = 256 * 1024;
    private static final int MAX_UNWRITTEN = 128 * 1024;
    private static final int MAX_WRITE = 64 * 1024;

    /** What a write costs beside its bytes. */
    private static final int WRITE_OVERHEAD = 256;

    /** Only the answers to a client that pings and does not read can add up to this. */
    private static final int MAX_PENDING = 1 << 20;

    private static final int HANDSHAKE_SECONDS = 10;

    private final Channel channel;
    private final boolean isWebSocket;
    private final Runnable listener;
    private final Consumer<Throwable> failures;
    private final Queue<ByteBuffer> input = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unread = new AtomicInteger();
    private final AtomicInteger unwritten = new AtomicInteger();
    private volatile boolean isOpen;
    private volatile boolean hasEnded;
    private volatile boolean hasFailedToWrite;
    private volatile @Nullable Certified certified;

    /** The listener and the consumer are called on Netty's thread. */
    NettyTransport(Channel channel, boolean isWebSocket, Runnable listener, Consumer<Throwable> failures) {
        this.channel = channel;
        this.isWebSocket = isWebSocket;
        this.listener = listener;
        this.failures = failures;
        isOpen = !isWebSocket;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        boolean hadEnded = hasEnded;
        int count = 0;
        for (ByteBuffer next = input.peek(); next != null && count < length; next = input.peek()) {
            int taken = Math.min(next.remaining(), length - count);
            next.get(into, offset + count, taken);
            count += taken;
            if (!next.hasRemaining()) {
                input.remove();
            }
        }
        int left = unread.addAndGet(-count);
        if (left < MAX_UNREAD && left + count >= MAX_UNREAD) {
            channel.eventLoop().execute(this::regulate);
        }
        if (count > 0 && hadEnded) {
            listener.run();
        }
        return count == 0 && hadEnded ? -1 : count;
    }

    @Override
    public int write(byte[] from, int offset, int length) {
        if (hasEnded || hasFailedToWrite) {
            return -1;
        } else if (!isOpen || unwritten.get() >= MAX_UNWRITTEN) {
            return 0;
        }
        int count = Math.min(length, MAX_WRITE);
        ByteBuf bytes = Unpooled.copiedBuffer(from, offset, count);
        unwritten.addAndGet(WRITE_OVERHEAD + count);
        // Not before Netty's thread has built the pipeline.
        channel.eventLoop()
                .execute(() -> channel.writeAndFlush(isWebSocket ? new BinaryWebSocketFrame(bytes) : bytes)
                        .addListener(written -> onWritten(WRITE_OVERHEAD + count, written.isSuccess())));
        return count;
    }

    @Override
    public void await(boolean forInput, boolean room) {}

    @Override
    public void endOutput() {
        channel.eventLoop().execute(() -> {
            SslHandler tls = channel.pipeline().get(SslHandler.class);
            if (isWebSocket && isOpen) {
                channel.writeAndFlush(new CloseWebSocketFrame(WebSocketCloseStatus.ENDPOINT_UNAVAILABLE));
            } else if (tls != null) {
                tls.closeOutbound();
            }
        });
    }

    @Override
    public void close() {
        channel.close();
    }

    @Override
    public @Nullable Certified certified() {
        return certified;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        // What a client has sent before it closed is still read after a write to it has failed.
        channel.config().setAutoClose(false).setWriteBufferHighWaterMark(MAX_PENDING);
        // Netty's decoders ask for more by themselves, as after each ping frame.
        channel.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void read(ChannelHandlerContext head) {
                if (channel.config().isAutoRead()) {
                    head.read();
                }
            }
        });
        if (isWebSocket) {
            context.executor().schedule(this::closeUnlessOpen, HANDSHAKE_SECONDS, TimeUnit.SECONDS);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.bytesBeforeWritable() > 0 && channel.bytesBeforeWritable() != Long.MAX_VALUE) {
            exceptionCaught(context, new IllegalStateException("it pings and does not read"));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        byte[] bytes =
                ByteBufUtil.getBytes(message instanceof WebSocketFrame frame ? frame.content() : (ByteBuf) message);
        ReferenceCountUtil.release(message);
        if (bytes.length > 0) {
            unread.addAndGet(bytes.length);
            input.add(ByteBuffer.wrap(bytes));
            regulate();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        listener.run();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws CertificateParsingException {
        if (event instanceof WebSocketServerProtocolHandler.HandshakeComplete) {
            String decoder =
                    channel.pipeline().context(WebSocketFrameDecoder.class).name();
            channel.pipeline().addBefore(decoder, null, new FrameCutter());
            isOpen = true;
            listener.run();
        } else if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess()) {
            try {
                certified = TlsServer.holder((X509Certificate) channel.pipeline()
                        .get(SslHandler.class)
                        .engine()
                        .getSession()
                        .getPeerCertificates()[0]);
            } catch (SSLPeerUnverifiedException none) {
                certified = null;
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        hasEnded = true;
        listener.run();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        failures.accept(cause);
        close();
    }

    private void onWritten(int cost, boolean isSuccess) {
        if (!isSuccess) {
            hasFailedToWrite = true;
        }
        if (unwritten.getAndAdd(-cost) >= MAX_UNWRITTEN || !isSuccess) {
            listener.run();
        }
    }

    private void closeUnlessOpen() {
        if (!isOpen) {
            close();
        }
    }

    private void regulate() {
        channel.config().setAutoRead(unread.get() < MAX_UNREAD);
    }
}
