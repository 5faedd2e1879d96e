/** A Linux packet socket with a mapped receive ring and batched sends, through {@code java.lang.foreign}. */
@NullMarked
package dev.weft.fabric.openmx.internal.socket;

import org.jspecify.annotations.NullMarked;
