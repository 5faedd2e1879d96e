package dev.weft.test;

import dev.weft.test.internal.TestContexts;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.test.context.ContextCustomizerFactories;

/**
 * Gives the application context of a Spring test an {@link EmbeddedBroker}, as a bean, and sets {@code weft.url} to its
 * URL. The broker starts before the other beans and stops after them.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ContextCustomizerFactories(TestContexts.class)
public @interface EmbeddedWeft {
    /**
     * Whether the class gets a context and a broker of its own. Otherwise classes with the same configuration share both,
     * and hear each other's messages if they run at the same time.
     */
    boolean exclusive() default false;
}
