package dev.weft.client.proxy;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A parameter of a client or a listener that stands for a variable of its subject, like <code>region</code> in <code>orders.{region}</code>. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Token {
    /** The name between the braces. By default it is the parameter's, which needs {@code javac -parameters}. */
    String value() default "";
}
