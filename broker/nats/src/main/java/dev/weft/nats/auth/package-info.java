/** Who a NATS client is. */
@NullMarked
package dev.weft.nats.auth;

import org.jspecify.annotations.NullMarked;
