package dev.weft.nats.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Keeps the pages of other sites from using a visitor's browser to reach the broker. A page may connect if it is listed, or comes from the host
 * that it connects to. A program sends no origin, and is let in.
 */
final class OriginCheck extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|.+\\.localhost|127\\.[.\\d]+|\\[::1]");

    private final List<String> origins;
    private final Consumer<String> refusals;

    OriginCheck(List<String> origins, Consumer<String> refusals) {
        this.origins = origins;
        this.refusals = refusals;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        String origin = request.headers().get(HttpHeaderNames.ORIGIN);
        if (request.decoderResult().isFailure()
                || !request.headers().contains(HttpHeaderNames.SEC_WEBSOCKET_VERSION, "13", false)) {
            refuse(
                    context,
                    HttpResponseStatus.BAD_REQUEST,
                    "This port speaks NATS over WebSocket. Connect with a NATS client.");
        } else if (origin == null
                || origins.contains("*")
                || origins.contains(origin.toLowerCase(Locale.ROOT))
                || isSameHost(origin, request, context)) {
            context.fireChannelRead(request.setUri("/").retain());
            context.pipeline().remove(this);
        } else {
            String why =
                    "A page from " + Text.quoted(origin) + " may not connect. If it should, add it to nats-origin.";
            refusals.accept(why);
            refuse(context, HttpResponseStatus.FORBIDDEN, why);
        }
    }

    /** Any site can point its own name at a loopback address, so that has to be called by its own. */
    private static boolean isSameHost(String origin, FullHttpRequest request, ChannelHandlerContext context) {
        String host = hostOf(origin);
        boolean isLoopback = ((InetSocketAddress) context.channel().localAddress())
                .getAddress()
                .isLoopbackAddress();
        return !host.isEmpty()
                && (isLoopback
                        ? LOOPBACK.matcher(host).matches()
                        : host.equals(hostOf("ws://" + request.headers().get(HttpHeaderNames.HOST, ""))));
    }

    private static String hostOf(String url) {
        try {
            return Objects.requireNonNullElse(new URI(url).getHost(), "").toLowerCase(Locale.ROOT);
        } catch (URISyntaxException e) {
            return "";
        }
    }

    private static void refuse(ChannelHandlerContext context, HttpResponseStatus status, String why) {
        var response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(why + "\n", UTF_8));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8");
        HttpUtil.setContentLength(response, response.content().readableBytes());
        context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }
}
