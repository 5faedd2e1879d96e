package dev.weft.spring;

import dev.weft.spring.internal.ClientRegistrar;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Import;

/** On a configuration class, makes beans of {@linkplain dev.weft.client.proxy.WeftClients declarative clients}. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Import(ClientRegistrar.class)
public @interface ImportWeftClients {
    /** The interfaces. Each bean has the full name of its interface. */
    Class<?>[] value();
}
