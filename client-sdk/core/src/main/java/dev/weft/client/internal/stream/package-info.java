/** The client's side of durable streams, and the words that it shares with the store. Not for users. */
@NullMarked
package dev.weft.client.internal.stream;

import org.jspecify.annotations.NullMarked;
