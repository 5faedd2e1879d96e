package dev.weft.client.proxy;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A method of a {@linkplain WeftClients declarative client} that publishes one message. It returns {@code Mono<Void>}, or
 * is {@code void} and blocks until the message is on its way.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface WeftPublish {
    /** A subject, in which whole tokens may be {@linkplain Token variables}, like <code>orders.{region}</code>. */
    String value();
}
