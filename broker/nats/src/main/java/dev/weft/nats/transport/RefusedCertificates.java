package dev.weft.nats.transport;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.protocol.tls.TlsServer;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Keeps a Netty channel from outliving its client's certificate. */
public final class RefusedCertificates {

    private RefusedCertificates() {}

    /** Closes the channel once a review of the server finds its certificate revoked, expired or untrusted, and tells the listener. */
    @SuppressWarnings("FutureReturnValueIgnored") // Netty closes it within seconds, whatever the client does
    public static void close(
            TlsServer server, Channel channel, SslHandler handler, BiConsumer<Event, String> listener) {
        String remote = String.valueOf(channel.remoteAddress());
        handler.handshakeFuture().addListener(handshake -> {
            try {
                Runnable forget = server.watch(handler.engine().getSession(), remote, (event, reason) -> {
                    listener.accept(event, reason);
                    channel.close();
                });
                channel.closeFuture().addListener(closed -> forget.run());
            } catch (SSLPeerUnverifiedException none) {
                // The handshake has failed, or the client is to log in.
            }
        });
    }
}
