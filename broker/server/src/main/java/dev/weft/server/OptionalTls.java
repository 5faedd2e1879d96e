package dev.weft.server;

import dev.weft.fabric.Text;
import dev.weft.nats.transport.RefusedCertificates;
import dev.weft.protocol.tls.TlsServer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import java.lang.System.Logger.Level;
import java.security.GeneralSecurityException;
import java.util.List;

/**
 * Lets one port serve both HTTP, for probes, and HTTPS, for callers with a certificate. Netty's OptionalSslHandler wants a
 * fixed context, which would miss a renewal.
 */
final class OptionalTls extends ByteToMessageDecoder {
    private static final System.Logger LOG = System.getLogger(OptionalTls.class.getName());
    private static final byte TLS_HANDSHAKE_RECORD = 22;

    private final TlsServer server;

    OptionalTls(TlsServer server) {
        this.server = server;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws GeneralSecurityException {
        if (in.getByte(in.readerIndex()) == TLS_HANDSHAKE_RECORD) {
            String remote = String.valueOf(context.channel().remoteAddress());
            var handler = new SslHandler(server.newEngine(remote));
            RefusedCertificates.close(
                    server,
                    context.channel(),
                    handler,
                    (_, reason) ->
                            LOG.log(Level.WARNING, () -> Text.printable("Closed an HTTPS connection: " + reason)));
            context.pipeline().replace(this, "tls", handler);
        } else {
            context.pipeline().remove(this);
        }
    }
}
