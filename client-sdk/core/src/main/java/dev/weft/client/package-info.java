/** The reactive client. Start at {@link dev.weft.client.Weft}. */
@NullMarked
package dev.weft.client;

import org.jspecify.annotations.NullMarked;
