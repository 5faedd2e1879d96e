/**
 * A real broker in this JVM: {@link dev.weft.test.EmbeddedBroker} by itself, {@link dev.weft.test.WeftExtension} for
 * JUnit, and {@link dev.weft.test.EmbeddedWeft} for Spring's tests.
 */
@NullMarked
package dev.weft.test;

import org.jspecify.annotations.NullMarked;
