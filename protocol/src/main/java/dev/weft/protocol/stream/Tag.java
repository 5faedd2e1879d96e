package dev.weft.protocol.stream;

import java.lang.annotation.ElementType;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The byte that tells a record from the others of its sealed interface. It is stored, and so never changes. */
@java.lang.annotation.Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Tag {
    int value();
}
