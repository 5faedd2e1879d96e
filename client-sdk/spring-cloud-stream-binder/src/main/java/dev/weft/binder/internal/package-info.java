/** The Spring Cloud Stream binder. Applications meet it only through properties and headers. */
@NullMarked
package dev.weft.binder.internal;

import org.jspecify.annotations.NullMarked;
