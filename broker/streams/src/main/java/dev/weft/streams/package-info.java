/** Durable streams for a broker. Start at {@link dev.weft.streams.StreamStore}. */
@NullMarked
package dev.weft.streams;

import org.jspecify.annotations.NullMarked;
