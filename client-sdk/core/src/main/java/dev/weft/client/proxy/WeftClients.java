package dev.weft.client.proxy;

import dev.weft.client.Weft;
import dev.weft.client.codec.Codecs;
import dev.weft.fabric.Internal;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Makes clients from annotated interfaces. Each {@code with} method returns a changed copy.
 *
 * <pre>
 * interface Pricing {
 *     &#64;WeftRequest("price.{region}")
 *     Mono&lt;Price&gt; quote(&#64;Token("region") String region, Order order);
 * }
 *
 * Pricing pricing = WeftClients.of(weft).create(Pricing.class);
 * </pre>
 *
 * <p>Every abstract method has {@link WeftRequest} or {@link WeftPublish}. Its parameters are a {@link Token} for each
 * variable of the subject, any {@link Header}s, and at most one other, which is the payload. Tokens and headers are sent as
 * their {@code toString()}, or an enum's name. A {@code Payload} is sent as it is.
 */
public final class WeftClients {
    private final Weft weft;
    private final Codecs codecs;
    private final UnaryOperator<String> placeholders;
    private final Publication.Router router;

    private WeftClients(Weft weft, Codecs codecs, UnaryOperator<String> placeholders, Publication.Router router) {
        this.router = router;
        this.weft = Objects.requireNonNull(weft);
        this.codecs = Objects.requireNonNull(codecs);
        this.placeholders = Objects.requireNonNull(placeholders);
    }

    /** With the {@linkplain Codecs#defaults default codecs}. */
    public static WeftClients of(Weft weft) {
        return new WeftClients(weft, Codecs.defaults(), UnaryOperator.identity(), Publication::send);
    }

    /** Chooses how payloads and replies are encoded. */
    public WeftClients withCodecs(Codecs codecs) {
        return new WeftClients(weft, codecs, placeholders, router);
    }

    /** Passes the text of each subject through a function first, which can fill in settings. */
    public WeftClients withPlaceholders(UnaryOperator<String> resolver) {
        return new WeftClients(weft, codecs, resolver, router);
    }

    /** For those who make publications follow transactions. */
    @Internal
    public WeftClients withRouter(Publication.Router other) {
        return new WeftClients(weft, codecs, placeholders, other);
    }

    /**
     * A client that is safe from any thread.
     *
     * @throws IllegalArgumentException with the method's name and the remedy, if a method cannot work
     */
    public <T> T create(Class<T> type) {
        if (!type.isInterface()) {
            throw new IllegalArgumentException(
                    type.getName() + " is not an interface. Declare the client's methods in one.");
        }
        var handler = new ClientHandler(type, method -> new ClientMethod(method, weft, codecs, placeholders, router));
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
