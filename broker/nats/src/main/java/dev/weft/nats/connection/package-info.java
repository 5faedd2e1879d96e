/** One NATS client, as a client of the broker. */
@NullMarked
package dev.weft.nats.connection;

import org.jspecify.annotations.NullMarked;
