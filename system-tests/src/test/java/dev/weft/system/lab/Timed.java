package dev.weft.system.lab;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks tests that hold Weft to a time or a rate while other tests run. The {@link Lab} starts the processes of all
 * others at a third of their priority, so that three of those together take no more from such a test than one equal would.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Timed {}
