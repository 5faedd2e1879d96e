/** Weft for Spring Boot: an auto-configured client, and {@link dev.weft.spring.WeftListener} methods. */
@NullMarked
package dev.weft.spring;

import org.jspecify.annotations.NullMarked;
