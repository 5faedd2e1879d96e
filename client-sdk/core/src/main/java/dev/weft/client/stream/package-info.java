/** Durable streams. Start at {@link dev.weft.client.Weft#streams}. */
@NullMarked
package dev.weft.client.stream;

import org.jspecify.annotations.NullMarked;
