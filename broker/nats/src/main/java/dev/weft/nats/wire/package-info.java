/** The bytes of the NATS protocol, and how its subjects and headers map to Weft's. */
@NullMarked
package dev.weft.nats.wire;

import org.jspecify.annotations.NullMarked;
