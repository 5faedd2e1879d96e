package dev.weft.client.proxy;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A method of a {@linkplain WeftClients declarative client} that makes a request.
 *
 * <p>It returns a {@code Mono} of the reply or a {@code Flux} of all replies. With any other type it blocks, and gives null
 * or an empty {@code Optional} if the responder completes without a reply. A {@code Message} is not decoded.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface WeftRequest {
    /** A subject, in which whole tokens may be {@linkplain Token variables}, like <code>orders.{region}</code>. */
    String value();

    /** How long to wait for a single reply. Zero stands for the client's request timeout. */
    long timeoutMillis() default 0;
}
