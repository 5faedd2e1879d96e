package dev.weft.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a method of a bean receive messages, or answer requests. It must say either its {@link #group} or {@link #broadcast}.
 *
 * <pre>
 * &#64;WeftListener(value = "price.{region}", group = "pricing")
 * Price quote(&#64;Token String region, Order order) { ... }
 * </pre>
 *
 * <p>The parameters are at most one payload, which is decoded to its type, and any of the {@link dev.weft.client.Message},
 * {@link dev.weft.client.proxy.Token}s and {@link dev.weft.client.proxy.Header}s. Or the only parameter is a {@code Flux} of
 * payloads or of messages, and the method returns the {@code Mono<Void>} that consumes it.
 *
 * <p>A method that returns {@code void} or {@code Mono<Void>} receives publications. Any other answers requests, with the
 * value, {@code Mono} or {@code Flux} that it returns. A method that returns no reactive type may block.
 *
 * <p>Failures go to the {@link WeftErrorHandler}, and the listener carries on. The attributes that are text may have
 * <code>${...}</code> placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface WeftListener {
    /** A pattern such as {@code orders.*}, or a {@linkplain dev.weft.client.proxy.SubjectTemplate template}. */
    String value();

    /**
     * Each message goes to one of the listeners that have this pattern and group. All who answer requests to a pattern are
     * one group, whatever they call it.
     */
    String group() default "";

    /** Every instance of the service gets every message. Not for a method that replies. */
    boolean broadcast() default false;

    /**
     * In a group, messages with the same key go to the same instance, and are handled one at a time and in order whatever the
     * concurrency. Not for a method that replies.
     */
    boolean byKey() default false;

    /**
     * How many calls may be unfinished at once: 1 to 1,024, or to 65,536 for a reactive method that is not {@link #byKey}. For
     * publications the default is 1, which keeps their order. For requests it is 16, or 1,024 for a reactive method. Not for a
     * method that takes a {@code Flux}.
     */
    String concurrency() default "";
}
