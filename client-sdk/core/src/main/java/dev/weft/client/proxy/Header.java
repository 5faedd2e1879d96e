package dev.weft.client.proxy;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A parameter of a client or a listener that stands for a header. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Header {
    /** The case-sensitive name. By default it is the parameter's, which needs {@code javac -parameters}. */
    String value() default "";

    /** If false, null stands for a message without this header. */
    boolean required() default true;
}
