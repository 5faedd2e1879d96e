package dev.weft.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a method of a bean receive messages, or answer requests. It must say its {@link #group}, or {@link #broadcast},
 * or its {@link #stream} and {@link #consumer}.
 *
 * <pre>
 * &#64;WeftListener(value = "price.{region}", group = "pricing")
 * Price quote(&#64;Token String region, Order order) { ... }
 * </pre>
 *
 * <p>The parameters are at most one payload, which is decoded to its type, and any of the {@link dev.weft.client.Message},
 * {@link dev.weft.client.proxy.Token}s and {@link dev.weft.client.proxy.Header}s. Spring Messaging's {@code Payload}, {@code Header},
 * {@code Headers} and {@code Message<T>} work too, and so does validation. Or the only parameter is a {@code Flux} of payloads or of
 * messages, and the method returns the {@code Mono<Void>} that consumes it.
 *
 * <p>A method that returns {@code void} or {@code Mono<Void>} receives publications. Any other answers requests, with the
 * value, {@code Mono} or {@code Flux} that it returns. A method that returns no reactive type may block.
 *
 * <p>Failures go to the {@link WeftErrorHandler}, and the listener carries on. A requester reads only the text of a
 * {@link dev.weft.client.ReplyException}. The attributes that are text may have <code>${...}</code> placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface WeftListener {
    /** A pattern such as {@code orders.*}, in which whole tokens may be {@linkplain dev.weft.client.proxy.Token variables}. */
    String value();

    /** Its name in {@link WeftListeners}, health and errors. Listeners that share one are paused together. By default the class and the method, like {@code com.shop.Billing.onOrder}. */
    String id() default "";

    /** With {@code false} it begins paused, until it is {@linkplain WeftListeners#resume resumed}. */
    String autoStartup() default "true";

    /**
     * Each message goes to one of the listeners that have this pattern and group. All who answer requests to a pattern are
     * one group, whatever they call it.
     */
    String group() default "";

    /** Every instance of the service gets every message. Not for a method that replies. */
    boolean broadcast() default false;

    /**
     * Messages with the same key are handled one at a time and in order, whatever the concurrency. In a group they go to the same
     * instance. A stream's go to any, and a key whose message is slow or fails delays no other. Not for a method that replies.
     */
    boolean byKey() default false;

    /**
     * How many calls may be unfinished at once: 1 to 1,024, or to 65,536 for a reactive method, unless a group is {@link #byKey}. For
     * publications the default is 1, which keeps their order. For requests it is 16, or 1,024 for a reactive method. Not for a
     * method that takes a {@code Flux}.
     */
    String concurrency() default "";

    /**
     * The durable stream to take messages from, which the pattern then filters. A message is acknowledged when the method, or
     * its {@code Mono}, succeeds, and otherwise comes again. Not for a method that replies or takes a {@code Flux}.
     */
    String stream() default "";

    /** The stream's named consumer. Its members share the messages, and a new one begins with the oldest. */
    String consumer() default "";

    /** How long a stream's message waits after its first failure, from 1 ms to a day. Each further one doubles it. By default 1s. */
    String backoff() default "";

    /** The longest such wait. By default a minute, or the {@link #backoff} if that is longer. */
    String maxBackoff() default "";

    /** Where a stream's message goes after its last attempt: a subject that a stream captures. By default it is tried for ever. */
    String deadLetter() default "";

    /** How often a message is tried before it goes to the {@link #deadLetter} subject. By default 5 times. */
    String attempts() default "";

    /** How long after this instance has died the messages that it had go to another, from 1 s to a day. By default 30s. */
    String ackWait() default "";

    /**
     * Gives the method a stream's messages in lists of up to so many, from 1 to 8,192. Its only parameter is a {@code List} of payloads
     * or of messages. It never waits for a list to fill. If a call fails, each of its messages is tried in a list of its own.
     */
    String batch() default "";
}
