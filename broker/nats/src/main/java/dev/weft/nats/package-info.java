/** The gateway through which stock NATS clients use a broker. Not for users, who set it up with {@code weft broker --nats}. */
@NullMarked
package dev.weft.nats;

import org.jspecify.annotations.NullMarked;
