package dev.weft.client.proxy;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A method of a {@linkplain WeftClients declarative client} that publishes one message. It returns {@code Mono<Void>}, or
 * is {@code void} and blocks until the message is on its way.
 *
 * <p>In a Spring Boot application, a call inside a transaction only notes the message, which is sent if and when that commits.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface WeftPublish {
    /** A subject, in which whole tokens may be {@linkplain Token variables}, like <code>orders.{region}</code>. */
    String value();

    /**
     * Whether the call ends only once a stream has stored the message, and fails if none captures the subject. Such a method may return the sequence
     * number, as a {@code long} or a {@code Mono<Long>}.
     */
    boolean durable() default false;

    /** Whether the message is sent at once, even inside a Spring transaction that may roll back, and never through an outbox. */
    boolean immediate() default false;
}
